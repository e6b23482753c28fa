"""What holds for an entrant with or without a sandbox."""

import asyncio
import sys
import tempfile
from dataclasses import replace

import psutil
import pytest

from tests.support.commands import SAMPLES, has_ended, until, write
from zeitnot.bot.engine.engine import Engine
from zeitnot.bot.engine.isolation import scratch
from zeitnot.bot.lab.check.entrant import check_entrant
from zeitnot.bot.lab.matches.driver import isolated, run_settings
from zeitnot.bot.lab.matches.models import ScheduledGame
from zeitnot.bot.lab.matches.openings import Opening
from zeitnot.bot.lab.matches.runner import LocalRunner
from zeitnot.games.loading.spec import parse_game

FIRST_MOVE = "def choose(game, seconds):\n    return game.legal_moves()[0]\n"
# A thread, a child, and a grandchild that has lost its parent and left the process group. It also overruns each move.
RESTLESS = """
import os, threading, time

def work():
    for _ in range(6000):
        time.sleep(0.01)
    os._exit(0)

if os.fork() == 0:
    work()
if (parent := os.fork()) == 0:
    os.setsid()
    os.fork() or work()
    os._exit(0)
os.waitpid(parent, 0)
threading.Thread(target=work).start()

def choose(game, seconds):
    yield game.legal_moves()[0]
    time.sleep(seconds + 0.12)
"""
# Its child adds to a file all the time, and it moves only once the file has grown.
COUNTING = """
import subprocess, sys, time
from pathlib import Path

count = Path(__file__).with_name("count")
count.touch()
COUNT = "import sys, time\\nwith open(sys.argv[1], 'ab', 0) as file:\\n    while file.write(b'.'): time.sleep(0.002)"
subprocess.Popen([sys.executable, "-S", "-c", COUNT, count])

def choose(game, seconds):
    before = count.stat().st_size
    while count.stat().st_size == before:
        time.sleep(0.002)
    return game.legal_moves()[0]
"""


def settings_for(game, *folders):
    settings = run_settings(parse_game(game), None, "forfeit")
    return settings.model_copy(update={"memory": 512, "own_folders": tuple(map(str, folders))})


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux finds a process that has left its group")
@pytest.mark.parametrize("isolate", [False, True])
async def test_nothing_of_an_entrant_runs_on_its_opponents_turn(isolate, tmp_path, monkeypatch, program):
    agent, settings = write(tmp_path, RESTLESS), settings_for("tictactoe")
    if isolate:
        program("bwrap", package="bubblewrap")
        settings = isolated(settings, [agent])
    decide, seen, earlier = Engine.decide, [], set(psutil.Process().children(recursive=True))

    def family():
        processes = set(psutil.Process().children(recursive=True)) - earlier
        return [each for each in processes if each.name() != "bwrap" and "agent.py" in " ".join(each.cmdline())]

    async def decide_once_it_is_still(engine, turn):
        if engine.agent == "random":
            seen.append(family())
            await until(lambda: {each.status() for each in seen[-1]} == {psutil.STATUS_STOPPED}, seconds=5)
            turn = replace(turn, arrived=engine.now())
        return await decide(engine, turn)

    monkeypatch.setattr(Engine, "decide", decide_once_it_is_still)
    async with LocalRunner(settings.model_copy(update={"max_plies": 4}), 1) as runner:
        game = await runner.play(ScheduledGame(number=0, agents=(agent, "random"), opening=Opening(None, ()), seed=0))
    assert (len(game.moves), [len(processes) for processes in seen]) == (4, [3, 3])
    await until(lambda: all(map(has_ended, seen[-1])))


async def test_an_entrants_child_is_suspended_and_resumed_with_it_on_every_system(tmp_path, monkeypatch):
    agent, decide, growth = write(tmp_path, COUNTING), Engine.decide, []

    async def decide_after_a_while(engine, turn):
        if engine.agent == "random":
            await asyncio.sleep(0.05)  # for the suspension to reach a child that is in the middle of a write
            before = (tmp_path / "count").stat().st_size
            await asyncio.sleep(0.05)
            growth.append((tmp_path / "count").stat().st_size - before)
            turn = replace(turn, arrived=engine.now())
        return await decide(engine, turn)

    monkeypatch.setattr(Engine, "decide", decide_after_a_while)
    async with LocalRunner(settings_for("tictactoe").model_copy(update={"max_plies": 4}), 1) as runner:
        game = await runner.play(ScheduledGame(number=0, agents=(agent, "random"), opening=Opening(None, ()), seed=0))
    assert (len(game.moves), growth) == (4, [0, 0])


async def test_an_entrant_runs_in_a_copy_of_its_folder_and_imports_nothing_else(tmp_path, monkeypatch):
    course, temporary = tmp_path / "course", tmp_path / "temporary"
    for folder in (course / "alice/bot", course / "bob", temporary):
        folder.mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.syspath_prepend(course)
    game = write(course, (SAMPLES / "nim.py").read_text(), "nim.py")
    write(course / "alice/bot", "first", "data.txt")
    write(course / "alice/bot", FIRST_MOVE, "helpers.py")
    alice = write(course / "alice/bot", "import nim\nfrom helpers import choose\nopen('data.txt', 'r+').write('other')")
    bob = write(course / "bob", "\nfrom alice.bot.helpers import choose\n")
    settings = settings_for(game, course / "alice", course / "bob")

    async with LocalRunner(settings, 1) as runner:
        played = await runner.play(ScheduledGame(number=0, agents=(alice, alice), opening=Opening(None, ()), seed=0))
        fault = await runner.check_loads(bob)
    assert (played.reason, played.seats[0].faults) == ("rules", [])
    assert fault.summary == "cannot load agent.py, line 2: ModuleNotFoundError: No module named 'alice'"
    with pytest.raises(ValueError, match="No module named 'alice'"):
        await check_entrant(bob, settings)
    assert (course / "alice/bot/data.txt").read_text() == "first"
    assert list(temporary.iterdir()) == []


async def test_a_folder_past_the_limit_cannot_be_loaded(tmp_path):
    agent = write(tmp_path, FIRST_MOVE)
    with (tmp_path / "weights").open("wb") as file:
        file.truncate(scratch.MAX_BYTES)
    async with LocalRunner(settings_for("tictactoe", tmp_path), 1) as runner:
        assert "at most 10,000 files and 512 MB" in (await runner.check_loads(agent)).summary
