"""Runs `zeitnot` as a user would, in a process of its own."""

import asyncio
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.support.processes import INTERRUPTIBLE, IS_WINDOWS, IS_WINE
from zeitnot.games.loading.quoting import ESCAPED, unescape

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests" / "support" / "samples"
ZEITNOT = [sys.executable, "-P", "-m", "zeitnot"]


def run(*arguments, env=None, cwd=None):
    command = [*ZEITNOT, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}), cwd=cwd)


def run_on_full_disk(*arguments, room=0):
    """No file can grow past `room` bytes."""
    if IS_WINDOWS:
        pytest.skip("Windows has no limit on the size of a process's files")
    limit = f"import os, resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    command = [sys.executable, "-S", "-c", f"{limit}; os.execv(sys.argv[1], sys.argv[1:])", *ZEITNOT]
    return subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True)


def run_json(*arguments, **options):
    done = run(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@asynccontextmanager
async def running(*arguments, env=None, stderr=None):
    options = {"stdout": subprocess.PIPE, "stderr": stderr, "env": os.environ | (env or {})} | INTERRUPTIBLE
    process = await asyncio.create_subprocess_exec(*ZEITNOT, *map(str, arguments), "--json", **options)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        if IS_WINE:  # where a console may outlive its killed processes, and hold their pipes open
            process._transport.close()
        await process.wait()


async def last_json(process):
    output, _ = await process.communicate()
    assert process.returncode == 0
    return json.loads(output.splitlines()[-1])


async def until(condition, seconds=30):
    async with asyncio.timeout(seconds):
        while not (value := condition()):
            await asyncio.sleep(0.01)
    return value


def workers():
    """The live workers of this process, whatever other children earlier tests have left it."""
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if "zeitnot.bot.engine.workers.worker" in " ".join(child.cmdline()):
                found.append(child)
    return found


def has_ended(process):
    """Of a `psutil.Process`, which nobody may be left to wait for."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def write(folder, source, name="agent.py"):
    path = folder / name
    path.write_text(textwrap.dedent(source), encoding="utf-8")
    return str(path)


def uncompiled_copy(folder):
    """Lay the package out in `folder` as it is installed without a compiler. Returns the environment that uses it."""
    compiled = shutil.ignore_patterns("*.so", "*.pyd", "__pycache__")
    shutil.copytree(ROOT / "zeitnot", folder / "zeitnot", ignore=compiled)
    for part in ("bot", "games", "protocol"):
        shutil.copytree(ROOT / part, folder / "zeitnot" / part, ignore=compiled)
    return {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)])}


def arguments_of(command):
    """What a printed command gives to `zeitnot`, in this system's shell."""
    if not IS_WINDOWS:
        name, *words = shlex.split(command)
    else:  # no word there has a quote of its own
        name, *words = (word.strip('"') for word in re.findall(r'"[^"]*"|\S+', command))
    assert name == "zeitnot"
    return list(map(unescape, words[1:])) if words[0] == ESCAPED else words
