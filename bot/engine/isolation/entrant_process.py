"""The worker of an entrant, which runs only while it has a job."""

import asyncio
import contextlib
import os
import signal
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from zeitnot.bot.engine.isolation.family import children_of, family_of, send_signal
from zeitnot.bot.engine.isolation.grants import Grants
from zeitnot.bot.engine.isolation.launch import EntrantSetup, Launch
from zeitnot.bot.engine.workers.messages import Done, Forget, LoadFailed, Mute, Order, Ponder, Prepare, Reply, Traits
from zeitnot.bot.engine.workers.process import WORKER_MODULE, WorkerProcess


class EntrantProcess(WorkerProcess):
    """Between jobs it is suspended, with its threads and all that it has started, unless its word lets it ponder."""

    def __init__(
        self,
        setup: EntrantSetup,
        on_reply: Callable[[WorkerProcess, Reply], None],
        on_exit: Callable[[WorkerProcess], None],
    ) -> None:
        super().__init__(on_reply, on_exit)
        self._setup, self._grants = setup, Grants.of_word(setup.agent)
        self._launch: Launch | None = None
        self._suspended: list[int] = []  # process ids

    def send(self, order: Order) -> None:
        if isinstance(order, Prepare) and self._launch:
            order = replace(order, game_copies={self._setup.game: self._launch.copy.game})
        super().send(order)
        if self._suspended and not isinstance(order, Forget | Mute | Ponder):  # these can wait for the next job
            self._resume()

    def kill(self, *, with_stack: bool = False) -> None:
        if sys.platform != "win32" and self._transport and not with_stack:
            send_signal(self._suspended + (family_of(self.pid) if self._is_running() else []), signal.SIGKILL)
            self._suspended = []
        super().kill(with_stack=with_stack)

    async def _launch_worker(self, agent: str, folder: Path, inherited: Sequence[int]) -> None:
        if not self._setup.is_copied:
            await super()._launch_worker(agent, folder, inherited)
            return
        self._launch = launch = await asyncio.to_thread(Launch, self._setup)
        try:
            await self._spawn(launch.command(WORKER_MODULE, launch.copy.agent), launch.options(inherited))
        except BaseException:
            launch.close()
            raise
        launch.note_started()

    def _take_reply(self, reply: Reply) -> None:
        if isinstance(reply, Traits | Done) and not self._grants.ponders:
            self._suspend()
        super()._take_reply(self._with_short_paths(reply))

    def _with_short_paths(self, reply: Reply) -> Reply:
        if self._launch:
            shorten = self._launch.copy.shorten
            if isinstance(reply, LoadFailed):
                return LoadFailed(shorten(reply.message), shorten(reply.summary))
            if isinstance(reply, Done) and (fault := reply.fault):
                return replace(reply, fault=replace(fault, summary=shorten(fault.summary), trace=shorten(fault.trace)))
        return reply

    def _suspend(self) -> None:
        """The process group stops at once. Any that have left the group are then found through their parents."""
        if self._suspended or not self._group or not self._is_running():
            return
        self._suspended.append(self.pid)
        if sys.platform == "win32":  # where none can leave
            self._group.suspend()
        else:
            self._signal_group(signal.SIGSTOP)
            for pid in [] if self._setup.is_one_process_group else self._suspended:
                send_signal(children := children_of(pid), signal.SIGSTOP)
                self._suspended += children

    def _resume(self) -> None:
        if sys.platform == "win32":
            assert self._group
            self._group.resume()
        else:
            self._signal_group(signal.SIGCONT)
            send_signal(self._suspended, signal.SIGCONT)
        self._suspended = []

    def _is_running(self) -> bool:
        return self._transport is not None and self._transport.get_returncode() is None

    def _signal_group(self, number: int) -> None:
        assert sys.platform != "win32"
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, number)

    def _finish(self) -> None:
        if self._launch:
            self.stack_dump[:] = map(self._launch.copy.shorten, self.stack_dump)
            self._launch.close()
        super()._finish()
