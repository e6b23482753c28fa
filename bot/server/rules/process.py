"""The event loop's end of one rules process."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from zeitnot.bot.engine.workers.process import ONE_THREAD
from zeitnot.bot.server.rules.jobs import JOBS, REPLIES, Reply, RulesJob
from zeitnot.bot.support.processes.child import ChildProcess

# It takes over our import path only once its own modules are loaded, as a user's folder may hold a `random.py`.
BOOTSTRAP = """
import json, sys
home, path, settings = json.loads(sys.argv[1])
sys.path.insert(0, home)
import zeitnot
del sys.path[0]
from zeitnot.bot.server.rules.worker import main
sys.path += [folder for folder in path if folder not in sys.path]
main(*settings)
"""
MAX_REPLY_BYTES = 8 << 20
MAX_STACK_LINES = 12


class RulesError(ValueError):
    """A job has no answer. The message is fit for a client, and `detail` is for the log."""

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail


class RulesProcess(ChildProcess):
    def __init__(
        self, on_reply: Callable[["RulesProcess", Reply], None], on_exit: Callable[["RulesProcess"], None]
    ) -> None:
        super().__init__()
        self._on_reply, self._on_exit = on_reply, on_exit
        self._unread = bytearray()  # a part of a reply, or what it wrote as it died
        self._has_overflowed = False

    async def start(self, settings: Sequence[object]) -> None:
        """`settings` are the arguments of the worker's `main`."""
        home = str(Path(sys.modules["zeitnot"].__path__[0]).parent)
        arguments = json.dumps([home, [str(entry) for entry in sys.path], settings])
        environment = {"PYTHONHASHSEED": "0"} | ONE_THREAD | dict(os.environ)  # so that they all agree on a set's order
        await self._spawn([sys.executable, "-P", "-c", BOOTSTRAP, arguments], {"env": environment})

    def send(self, job: RulesJob) -> None:
        self._write(JOBS.dump_json(job) + b"\n")

    def cause_of_exit(self, seconds: float) -> RulesError:
        """`seconds` is the limit that it was under."""
        if self._has_overflowed:
            return RulesError(f"the game's rules gave an answer of more than {MAX_REPLY_BYTES >> 20} MB")
        lines = self._unread.decode(errors="replace").splitlines()
        stack = "\n".join([line for line in lines if line.strip()][1 : 1 + MAX_STACK_LINES])
        if self._unread.startswith(b"Timeout"):
            return RulesError(f"the game's rules gave no answer within {seconds:g} s", stack)
        code = self._transport and self._transport.get_returncode()
        return RulesError(f"the process that ran the game's rules ended with code {code}", stack)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._unread += data
        if len(self._unread) > MAX_REPLY_BYTES:
            self._has_overflowed = True
            self.kill()
        elif self._unread.startswith(b"{") and self._unread.endswith(b"}\n"):
            line, self._unread = self._unread, bytearray()
            self._on_reply(self, REPLIES.validate_json(line))

    def _finish(self) -> None:
        self._on_exit(self)
