"""The worker of an entrant in a sandbox. Nothing that comes from it is trusted."""

import asyncio
import contextlib
import os
import signal
import sys
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from zeitnot.bot.engine.faults import Fault
from zeitnot.bot.engine.isolation.entrant_process import EntrantProcess
from zeitnot.bot.engine.isolation.family import children_of, family_of, send_signal, threads_of
from zeitnot.bot.engine.isolation.replies import read_reply
from zeitnot.bot.engine.isolation.watch import WATCH_SECONDS, find_excess
from zeitnot.bot.engine.workers.messages import BestSoFar, Dialogue, Job, Order, Ponder, Prepare
from zeitnot.bot.engine.workers.process import FLOOD_BYTES
from zeitnot.bot.engine.workers.stack_dump import MAX_STACK_LINES
from zeitnot.bot.support.text import one_line

MAX_LINE_BYTES = 1 << 18
MAX_STRAY_LINES = 200  # in one job, that are neither a best move so far nor dialogue. A stack has about a hundred
MAX_DIALOGUE_LINES = 20_000  # in one job. The rest is not logged
MAX_STACK_LINE = 300  # characters
BEST_SO_FAR, DIALOGUE = b'{"$class": "BestSoFar"', b'{"$class": "Dialogue"'  # how their lines begin
SIGNAL_EXIT = 128  # bubblewrap reports a signal as this much more than its number


class IsolatedProcess(EntrantProcess):
    """Our child is bubblewrap. Its child is the sandbox's first process, whose oldest child is the worker."""

    _first_process: int | None = None  # known once the worker has loaded
    _excess: Fault | None = None  # what it was killed for
    _watch_timer: asyncio.Handle | None = None
    _stray_lines = _dialogue_lines = 0

    @property
    def pid(self) -> int:
        return self._first_process or super().pid

    def send(self, order: Order) -> None:
        if isinstance(order, Prepare) and self._grants.cores == 1:
            order = replace(order, shared_memory=None)
        elif isinstance(order, Job | Ponder):
            self._stray_lines = self._dialogue_lines = 0
        super().send(order)

    def pin(self, cores: Collection[int]) -> None:
        assert sys.platform == "linux"
        for pid in family_of(self.pid) if self._is_running() else []:
            for thread in threads_of(pid):
                with contextlib.suppress(OSError):
                    os.sched_setaffinity(thread, cores)

    def describe_exit(self) -> str:
        code = self._transport.get_returncode() if self._transport else None
        if self._excess:
            return f"was ended because {self._excess.summary}"
        if code and (number := code - SIGNAL_EXIT) in signal.valid_signals():
            return f"was ended by signal {number} ({signal.strsignal(number)})"
        return super().describe_exit()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if self._excess:
            return
        if fd == 2:
            if self._printed <= FLOOD_BYTES:  # it need not obey `Mute`
                self._take_printed(data)
            return
        *lines, self._partial_line = (self._partial_line + data).split(b"\n")
        if max(map(len, [*lines, self._partial_line])) > MAX_LINE_BYTES:
            self._end(Fault("crash", f"it sent a message of more than {MAX_LINE_BYTES >> 10} kB"))
        for line, following in zip(lines, [*lines[1:], b""], strict=False):
            if self._excess:
                return
            # Only the last of several best moves is read, so that a stream of them cannot hold up other games.
            if not (line.startswith(BEST_SO_FAR) and following.startswith(BEST_SO_FAR)):
                self._take_line(line)

    async def _launch_worker(self, agent: str, folder: Path, inherited: Sequence[int]) -> None:
        await super()._launch_worker(agent, folder, inherited if self._grants.cores > 1 else [])
        self._watch_timer = asyncio.get_running_loop().call_later(WATCH_SECONDS, self._watch)

    def _take_line(self, line: bytes) -> None:
        if line.startswith(DIALOGUE) and self._grants.is_outside_engine:
            self._dialogue_lines += 1
            if self._dialogue_lines > MAX_DIALOGUE_LINES:
                return
        reply = read_reply(line, self._grants)
        if reply is None or not line.startswith((BEST_SO_FAR, DIALOGUE)) or not isinstance(reply, BestSoFar | Dialogue):
            self._stray_lines += 1
        if self._stray_lines > MAX_STRAY_LINES:
            self._end(Fault("crash", "it wrote to the pipe that zeitnot's own messages use"))
        elif reply is not None:
            self._take_reply(reply)
        elif line.strip() and len(self.stack_dump) < MAX_STACK_LINES:
            self.stack_dump.append(one_line(line[:MAX_STACK_LINE].decode(errors="replace")))

    def _suspend(self) -> None:
        self._first_process = self._first_process or next(iter(children_of(super().pid)), None)
        super()._suspend()

    def _resume(self) -> None:
        super()._resume()
        self._watch_timer = self._watch_timer or asyncio.get_running_loop().call_soon(self._watch)

    def _watch(self) -> None:
        """A look that falls due while it is suspended is put off until it has a job, which a fault can then cost."""
        self._watch_timer = None
        if self._suspended or not self._is_running():
            return
        if excess := find_excess(super().pid, self._setup.memory):
            self._end(excess)
        else:
            self._watch_timer = asyncio.get_running_loop().call_later(WATCH_SECONDS, self._watch)

    def _end(self, excess: Fault) -> None:
        self._excess, self.exit_fault_kind = excess, excess.kind
        self.kill()

    def _ask_for_stack(self) -> None:
        assert sys.platform == "linux"
        for first_process in children_of(super().pid):
            send_signal(children_of(first_process)[:1], signal.SIGUSR1)
