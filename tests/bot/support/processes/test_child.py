"""Workers under each kind of event loop, with what they start."""

import asyncio
import sys

import psutil
import pytest

import zeitnot
from tests.support.commands import has_ended, until, write
from zeitnot.bot.engine.budget import Budget
from zeitnot.bot.engine.engine import Engine
from zeitnot.bot.engine.turn import Turn
from zeitnot.bot.support.blocking import new_loop
from zeitnot.games.loading.position import Position

STARTS_A_CHILD_AND_HANGS = """
    import pathlib, re, subprocess, sys

    child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(100)"])
    pathlib.Path(__file__).with_name(f"{child.pid}.pid").touch()

    def choose(game, seconds):
        re.match("(a+)+b", "a" * 100)  # one C call, which keeps the interpreter lock
"""


class NotebookLoop(asyncio.SelectorEventLoop):
    """As on Windows, where a selector loop has no subprocesses."""

    async def subprocess_exec(self, *arguments, **options):
        raise NotImplementedError


@pytest.mark.parametrize("loop_factory", [new_loop, NotebookLoop])
def test_a_hung_worker_says_where_it_was_and_takes_its_child_with_it(loop_factory, tmp_path, caplog):
    async def hang():
        async with Engine(write(tmp_path, STARTS_A_CHILD_AND_HANGS), ["tictactoe"]) as engine:
            child = psutil.Process(int(next(tmp_path.glob("*.pid")).stem))
            await engine.decide(Turn(Position("tictactoe"), ["a1", "b2"], budget=Budget(0.3, 0.3)))
            await until(lambda: "did not stop" in caplog.text and has_ended(child))

    with asyncio.Runner(loop_factory=loop_factory) as runner:
        runner.run(hang())
    assert 'agent.py", line 8 in choose' in caplog.text
    assert "_read_orders" not in caplog.text


def test_a_notebooks_own_loop_can_serve_and_play():
    async def play():
        async with zeitnot.serve(port=0) as server:
            terms = {"game": "tictactoe", "agent": "random", "time": "600", "games": 1, "workers": 1}
            return await asyncio.gather(*(zeitnot.play(server.url, name=name, **terms) for name in ("ada", "bob")))

    with asyncio.Runner(loop_factory=NotebookLoop) as runner:
        ada, bob = runner.run(play())
    assert (ada.games, ada.wins) == (1, bob.losses)


def test_our_own_loop_runs_processes_whatever_the_default_is(monkeypatch):
    if sys.platform == "win32":
        monkeypatch.setattr(asyncio, "new_event_loop", NotebookLoop)

    async def run():
        return await (await asyncio.create_subprocess_exec(sys.executable, "-S", "-c", "raise SystemExit(7)")).wait()

    with asyncio.Runner(loop_factory=new_loop) as runner:
        assert runner.run(run()) == 7


def test_what_an_agent_prints_reaches_its_log_whatever_the_code_page(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    agent = write(tmp_path, "def choose(game, seconds):\n    print('é → ♞')\n    return game.legal_moves()[0]\n")
    zeitnot.match(agent, "random", "tictactoe", games=1, workers=1, log=tmp_path / "log")
    assert any("é → ♞" in path.read_text("utf-8") for path in (tmp_path / "log").iterdir())
