"""A child process that speaks in lines, and that does not outlive us."""

import contextlib
import queue
import subprocess
import sys
import threading
import weakref
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, ClassVar

from zeitnot.bot.engine.faults import ProgramError
from zeitnot.bot.support.processes.group import OWN_GROUP, ProcessGroup

MAX_LINE = 1 << 16  # bytes; a longer line arrives in pieces
MAX_UNREAD_LINES = 10_000
LAST_LINES = 12  # that are kept for a report
QUIT_SECONDS = 0.5
# Waits for the end of a pipe that only we hold, and then kills its process group: the program, and what that started.
GUARD = ("/bin/sh", "-c", "read _; kill -s KILL 0")


class Program:
    """It ends with `close`, with this object or with this process, however that ends. Its standard error is ours."""

    # Gets every line of every program, from any thread, with the mark `>` if we said it and `<` if the program did.
    listener: ClassVar[Callable[[str, str], None] | None] = None

    def __init__(self, words: list[str], folder: Path | None = None) -> None:
        self.name = Path(words[0]).name
        processes: list[subprocess.Popen[bytes]] = []
        groups: list[ProcessGroup] = []
        self.close = weakref.finalize(self, _end, processes, groups)
        options: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": folder}
        try:
            if sys.platform == "win32":  # where a group ends with us by itself
                processes.append(subprocess.Popen(words, **options, **OWN_GROUP))
                groups.append(ProcessGroup(processes[0].pid))
            else:
                processes.append(subprocess.Popen(GUARD, stdin=subprocess.PIPE, process_group=0))
                processes.append(subprocess.Popen(words, **options, process_group=processes[0].pid))
        except OSError as error:
            self.close()
            raise ProgramError(f"cannot run {words[0]}: {error.strerror}") from None
        self._process = processes[-1]
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._recent: deque[str] = deque(maxlen=LAST_LINES)
        threading.Thread(target=_read, args=(self._process.stdout, self._lines, self._recent), daemon=True).start()

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def send(self, line: str) -> None:
        assert self._process.stdin
        _note(">", line, self._recent)
        with contextlib.suppress(OSError, ValueError):  # `receive` then says how it ended
            self._process.stdin.write(line.encode() + b"\n")
            self._process.stdin.flush()

    def receive(self, seconds: float) -> str | None:
        """The next line, or None if there is none in that time."""
        try:
            line = self._lines.get(timeout=seconds)
        except queue.Empty:
            return None
        if line is not None:
            return line
        self._lines.put(None)
        with contextlib.suppress(subprocess.TimeoutExpired):
            code = self._process.wait(0.05)
            raise self.error(f"exited with code {code}" if code >= 0 else f"got signal {-code}")
        raise self.error("closed its output")

    def error(self, what_it_did: str) -> ProgramError:
        return ProgramError(f"{self.name} {what_it_did}", self.last_lines())

    def last_lines(self) -> str:
        return "\n".join([f"The last lines to (>) and from (<) {self.name}:", *self._recent])

    def quit(self) -> None:
        """It gets a moment to end by itself, as it may have files to write. Both protocols have this command."""
        self.send("quit")
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            assert self._process.stdin
            self._process.stdin.close()
            self._process.wait(QUIT_SECONDS)
        self.close()


def _note(mark: str, line: str, recent: "deque[str]") -> None:
    if line:
        recent.append(f"{mark} {line:.300}")
        if Program.listener:
            Program.listener(mark, line)


def _read(output: IO[bytes], lines: "queue.SimpleQueue[str | None]", recent: "deque[str]") -> None:
    with output:
        while line := output.readline(MAX_LINE):
            if lines.qsize() > MAX_UNREAD_LINES:  # chatter between moves must not fill the memory
                with contextlib.suppress(queue.Empty):
                    lines.get_nowait()
            text = line.decode(errors="replace").rstrip().lstrip("\ufeff")
            _note("<", text, recent)
            lines.put(text)
    lines.put(None)


def _end(processes: "list[subprocess.Popen[bytes]]", groups: list[ProcessGroup]) -> None:
    for group in groups:
        group.kill()
    for process in reversed(processes):
        if process.args != GUARD:
            process.kill()
        with contextlib.suppress(OSError):
            assert process.stdin
            process.stdin.close()
        process.wait()
