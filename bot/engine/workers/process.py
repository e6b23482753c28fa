"""The event loop's end of one worker process."""

import asyncio
import contextlib
import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zeitnot.bot.engine.faults import FaultKind
from zeitnot.bot.engine.workers.agent_log import PRINTED, AgentLog
from zeitnot.bot.engine.workers.messages import Dialogue, Mute, Order, Reply, decode, encode
from zeitnot.bot.engine.workers.stack_dump import MAX_DUMP_LINES, one_stack
from zeitnot.bot.support.processes.child import ChildProcess

# The worker is a fresh interpreter that never imports the user's main script, so that needs no `__main__` guard.
# It takes over our import path only once its own modules are loaded, as a user's folder may hold a `random.py`.
BOOTSTRAP = """
import importlib, json, sys
home, module, argument, path = json.loads(sys.argv[1])
sys.path.insert(0, home)
import zeitnot
del sys.path[0]
main = importlib.import_module(module).main
sys.path += [folder for folder in path if folder not in sys.path]
main(argument)
"""
WORKER_MODULE = "zeitnot.bot.engine.workers.worker"
# For a hung worker to write its stack. On Windows that is slower, but the worker ends as soon as it has.
STACK_DUMP_SECONDS = 3.0 if sys.platform == "win32" else 0.05
FLOOD_BYTES = 1 << 20
MAX_PRINTED_LINE = 1 << 16  # bytes. The log gets a longer one in pieces
# A numerical library would otherwise take every core, and memory for each.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
FIRST_EXCEPTION_CODE = 0xC0000000  # on Windows, exit codes from here on are those of a crash


@dataclass
class Confinement:
    """For an agent that is someone else's work: a limit on its memory, and what it prints is not shown."""

    memory: int  # MB
    flooded: bool = False  # set once a worker has printed more than `FLOOD_BYTES`
    new_process: Callable[..., "WorkerProcess"] | None = None  # in place of `WorkerProcess`


class WorkerProcess(ChildProcess):
    """Has a pipe of its own and shares no lock, so that killing it harms no other."""

    def __init__(
        self, on_reply: Callable[["WorkerProcess", Reply], None], on_exit: Callable[["WorkerProcess"], None]
    ) -> None:
        super().__init__()
        self.stack_dump: list[str] = []  # what it wrote on crashing or being killed
        self.exit_fault_kind: FaultKind = "crash"  # should it end during a job
        self._on_reply = on_reply
        self._on_exit = on_exit
        self._was_asked_for_stack = False
        self._partial_line = b""
        self._confinement: Confinement | None = None
        self._log: AgentLog | None = None
        self._printed = 0
        self._printed_part = b""  # of a line

    async def start(
        self, agent: str, folder: Path, confinement: Confinement | None, inherited: Sequence[int], log: AgentLog | None
    ) -> None:
        """`inherited` are file descriptors for it to keep."""
        self._confinement, self._log = confinement, log
        await self._launch_worker(agent, folder, inherited)

    @property
    def pid(self) -> int:
        assert self._transport is not None
        return self._transport.get_pid()

    def send(self, order: Order) -> None:
        self._write(encode(order))

    def kill(self, *, with_stack: bool = False) -> None:
        """End it and its children. With `with_stack`, it first gets a moment to say where it is."""
        if not with_stack:
            super().kill()
        elif self._group and not self.exited.is_set():
            asyncio.get_running_loop().call_later(STACK_DUMP_SECONDS, self.kill)
            self._was_asked_for_stack = True
            self._ask_for_stack()

    def pin(self, cores: Collection[int]) -> None:
        if sys.platform == "linux" and self._transport and not self.exited.is_set():
            with contextlib.suppress(OSError):
                os.sched_setaffinity(self._transport.get_pid(), cores)

    def describe_exit(self) -> str:
        code = self._transport.get_returncode() if self._transport else None
        if code is not None and code < 0:
            return f"was ended by signal {-code} ({signal.strsignal(-code)})"
        if code is not None and code >= FIRST_EXCEPTION_CODE:
            return f"was ended by exception 0x{code:X}"
        return f"exited with code {code}"

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self._take_printed(data)
            return
        *lines, self._partial_line = (self._partial_line + data).split(b"\n")
        for line in lines:
            if isinstance(reply := decode(line), Reply):
                self._take_reply(reply)
            elif line.strip() and len(self.stack_dump) < MAX_DUMP_LINES:
                self.stack_dump.append(line.decode(errors="replace"))

    async def _launch_worker(self, agent: str, folder: Path, inherited: Sequence[int]) -> None:
        environment = worker_environment() | (ONE_THREAD if self._confinement else {})
        options = {"cwd": folder, "env": environment, "pass_fds": inherited}
        await self._spawn(python_command(WORKER_MODULE, agent, sys.path), options)

    async def _spawn(self, command: Sequence[str], options: dict[str, Any]) -> None:
        if self._confinement or self._log:  # we read what it prints, and Windows would give a pipe its code page
            options = options | {"stderr": subprocess.PIPE, "env": options["env"] | {"PYTHONIOENCODING": "utf-8"}}
        await super()._spawn(command, options)

    def _ask_for_stack(self) -> None:
        assert self._group
        self._group.ask_for_stack()

    def _take_reply(self, reply: Reply) -> None:
        if not isinstance(reply, Dialogue):
            self._on_reply(self, reply)
        elif self._log:
            self._log.add(reply.mark, reply.line, reply.at)

    def _take_printed(self, data: bytes) -> None:
        self._printed += len(data)
        if self._confinement and self._printed - len(data) <= FLOOD_BYTES < self._printed:
            self._confinement.flooded = True
            self.send(Mute())  # reading a flood would delay other games
        if self._log:
            text = self._printed_part + data
            end = len(text) if len(text) > MAX_PRINTED_LINE else text.rfind(b"\n") + 1
            self._log.add(PRINTED, text[:end].decode(errors="replace"))
            self._printed_part = text[end:]

    def _finish(self) -> None:
        self.stack_dump[:] = one_stack(self.stack_dump, self._was_asked_for_stack)
        if self._log:
            self._log.add(PRINTED, "\n".join([self._printed_part.decode(errors="replace"), *self.stack_dump]).strip())
            self._log.flush()
        self._on_exit(self)


def python_command(module: str, argument: str, import_path: Sequence[str]) -> list[str]:
    """A fresh interpreter that calls `main` in one of our modules."""
    home = str(Path(sys.modules["zeitnot"].__path__[0]).parent)
    return [sys.executable, "-P", "-c", BOOTSTRAP, json.dumps([home, module, argument, list(map(str, import_path))])]


def worker_environment() -> dict[str, str]:
    """Without the ladders' secrets. A fixed hash seed makes a game that lists its moves from a set repeatable."""
    endings = ("_TOKEN", "_KEY", "_PASSWORD")
    secrets = {name for name in os.environ if name.startswith("ZEITNOT_") and name.endswith(endings)}
    return {name: value for name, value in os.environ.items() if name not in secrets} | {"PYTHONHASHSEED": "0"}
