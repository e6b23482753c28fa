"""The event loop's end of a process that we speak to through pipes."""

import asyncio
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from zeitnot.bot.support.processes.group import OWN_GROUP, ProcessGroup
from zeitnot.bot.support.processes.threaded_transport import ThreadedTransport

LAST_LINES_SECONDS = 0.05  # after its exit, for its pipes to close. A process that has got away may hold them open


class ChildProcess(asyncio.SubprocessProtocol, ABC):
    """What it has started ends with it."""

    def __init__(self) -> None:
        self.exited = asyncio.Event()
        self._transport: asyncio.SubprocessTransport | None = None
        self._group: ProcessGroup | None = None

    def kill(self) -> None:
        if self._group and not self.exited.is_set():
            self._group.kill()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self._transport = transport
        if transport.is_closing():  # its start was cancelled, which has killed it
            return
        try:
            self._group = ProcessGroup(transport.get_pid())
        except OSError:
            transport.close()  # or it would wait for ever to begin
            raise

    def process_exited(self) -> None:
        self.kill()  # what it started
        asyncio.get_running_loop().call_later(LAST_LINES_SECONDS, self.connection_lost, None)

    def connection_lost(self, exc: Exception | None) -> None:
        if self._transport and not self.exited.is_set():
            self._transport.close()
            self.exited.set()
            self._finish()

    async def _spawn(self, command: Sequence[str], options: dict[str, Any]) -> None:
        """`options` are for `Popen`. Standard error is ours, unless they say otherwise."""
        stderr = None if sys.__stderr__ else subprocess.DEVNULL  # IDLE on Windows has none, and a print would fail
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr} | options | OWN_GROUP
        try:
            await asyncio.get_running_loop().subprocess_exec(lambda: self, *command, **options)
        except NotImplementedError:  # as in a notebook on Windows
            ThreadedTransport(self, subprocess.Popen(command, bufsize=0, **options))

    def _write(self, data: bytes) -> None:
        pipe = self._transport and self._transport.get_pipe_transport(0)
        if isinstance(pipe, asyncio.WriteTransport) and not pipe.is_closing():
            pipe.write(data)

    @abstractmethod
    def _finish(self) -> None:
        """Called once, when it has exited and its last lines are read."""
