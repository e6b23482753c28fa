"""Runs one of our own programs on an entrant's files, just as its workers would be run."""

import asyncio
import contextlib
import json
import signal
import subprocess
import sys
from typing import Any

from zeitnot.bot.engine.isolation.family import family_of, send_signal
from zeitnot.bot.engine.isolation.launch import EntrantSetup, Launch
from zeitnot.bot.engine.isolation.scratch import ScratchCopy
from zeitnot.bot.engine.isolation.watch import WATCH_SECONDS, find_excess
from zeitnot.bot.support.clock import now
from zeitnot.bot.support.processes.group import OWN_GROUP, ProcessGroup
from zeitnot.bot.support.text import abridged

MAX_OUTPUT_BYTES = 1 << 18
END_SECONDS = 5.0


async def run_one_off(setup: EntrantSetup, module: str, options: dict[str, object], seconds: float) -> Any:
    """The line of JSON that the module's `main` prints, which the entrant may have written. Raises ValueError.

    `main` gets JSON: the options, with `agent` and `game` as the words of the copies, and `memory`.
    """
    with contextlib.closing(await asyncio.to_thread(Launch, setup)) as launch:
        words = {"agent": launch.copy.agent, "game": launch.copy.game, "memory": setup.memory}
        process = await asyncio.create_subprocess_exec(
            *launch.command(module, json.dumps(options | words)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            limit=MAX_OUTPUT_BYTES,
            **launch.options() | OWN_GROUP,
        )
        group = ProcessGroup(process.pid)
        try:
            return _cleaned(json.loads(await _first_line(process, setup, seconds)), launch.copy)
        except (json.JSONDecodeError, RecursionError):
            raise ValueError("its answer cannot be read") from None
        finally:
            await _end(process, group)


async def _first_line(process: asyncio.subprocess.Process, setup: EntrantSetup, seconds: float) -> str:
    assert process.stdout
    deadline = now() + seconds
    while now() < deadline:
        try:
            line = await asyncio.wait_for(process.stdout.readuntil(), WATCH_SECONDS)
        except TimeoutError:
            if setup.isolate and (excess := find_excess(process.pid, setup.memory)):
                raise ValueError(excess.summary) from None
        except asyncio.IncompleteReadError:
            raise ValueError("its process ended without an answer") from None
        except asyncio.LimitOverrunError:
            raise ValueError(f"its answer has more than {MAX_OUTPUT_BYTES >> 10} kB") from None
        else:
            return line.decode(errors="replace")
    raise ValueError(f"it had not finished after {seconds:g} s")


async def _end(process: asyncio.subprocess.Process, group: ProcessGroup) -> None:
    if sys.platform != "win32" and process.returncode is None:
        send_signal(family_of(process.pid), signal.SIGKILL)
    group.kill()
    with contextlib.suppress(TimeoutError):  # a process that has got away may hold the pipe open
        await asyncio.wait_for(process.communicate(), END_SECONDS)


def _cleaned(value: object, copy: ScratchCopy) -> object:
    """With every text fit to show."""
    if isinstance(value, dict):
        return {name: _cleaned(part, copy) for name, part in value.items()}
    if isinstance(value, list):
        return [_cleaned(part, copy) for part in value]
    return abridged(copy.shorten(value)) if isinstance(value, str) else value
