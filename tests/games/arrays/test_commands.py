"""One unchanged file in every command. The page and Dask have theirs beside their other tests."""

import asyncio

import pytest

import zeitnot
from tests.support.array_games import NOUGHTS, write_nim
from tests.support.commands import last_json, run, run_json, running, write
from tests.support.raw_client import Peer
from zeitnot.bot.lab.check.run import check_file
from zeitnot.bot.support.cores import usable_cores

pytest.importorskip("numba")

GAME = ("--game", NOUGHTS)


@pytest.fixture(autouse=True)
def one_cache(home, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("ZEITNOT_HOME", str(tmp_path_factory.getbasetemp() / "noughts-home"))


def test_questions_about_a_position():
    assert check_file(NOUGHTS, seconds=0.03).ok
    assert run_json("perft", *GAME, "--depth", 5)["nodes"] == 15_120
    solved = run_json("solve", *GAME, "--position", "0 2 0 0 1 0 0 0 0 0")
    assert (solved["score"], solved["move"] != "b3") == (1, True)
    assert run_json("tree", *GAME, "--depth", 2)["move"] == "b2"
    assert run_json("tree", *GAME, "--agent", "mcts", "--moves", "a1 a2 b1 b2")["move"] == "c1"


@pytest.mark.parametrize("search", ["alphabeta", "mcts"])
@pytest.mark.soak_only
def test_two_cores_search_one_move(search):
    agent = f"{search}:cores={min(2, usable_cores())}"
    found = run_json("analyse", *GAME, "--agent", agent, "--moves", "b2 b1", "--movetime", 5)
    assert (found["proven"], found["compiled"]) == ("win", True)


@pytest.mark.soak_only
def test_matches_and_tournaments(tmp_path):
    saved = tmp_path / "games.txt"
    result = zeitnot.match("default", "random", NOUGHTS, games=4, time="5+0.1", opening_plies=1, save=saved, workers=1)
    assert (result.games, result.losses, result.fallback_moves) == (4, 0, 0)
    records = zeitnot.read_games(saved, NOUGHTS)
    assert [record.replay().result() for record in records] == [record.result for record in records]
    mine = write(tmp_path, "def estimate(state):\n    return state[4]\n", "mine.py")
    table = zeitnot.tournament([mine, "random"], NOUGHTS, time="5+0.1", opening_plies=0, workers=1)
    assert [row["name"] for row in table.standings] == ["mine.py", "random"]


@pytest.mark.soak_only
async def test_a_server_a_bot_and_why_it_lost():
    async with zeitnot.serve(port=0, game=NOUGHTS) as server:
        bots = [
            ("play", server.url, *GAME, "--agent", agent, "--name", agent, "--games", 6, "--time", "5+0.1", "--seed", 1)
            for agent in ("default", "random")
        ]
        async with running(*bots[0]) as strong, running(*bots[1]) as weak:
            won, lost = await asyncio.gather(last_json(strong), last_json(weak))
    assert (won["games"], won["losses"], won["fallback_moves"], lost["time_losses"]) == (6, 0, 0, 0)
    assert run_json("why", "--name", "random", "--movetime", 0.2)["cause"] == "bad_move"


@pytest.mark.soak_only
async def test_the_built_in_opponents_compile_before_any_clock_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("ZEITNOT_HOME", str(tmp_path))
    async with zeitnot.serve(port=0, game=write_nim(tmp_path, name="fresh.py")) as server:
        assert len(list(tmp_path.glob("compiled/*/outcome.json"))) == 1
        visitor = await Peer.connect(server.url, "pat")
        await visitor.send("seek", game="fresh", time="600", opponent="house:strong", seat=1)
        while not (state := await visitor.receive("state"))["legal"]:
            pass
    assert state["moves"] == ["1"]


def test_a_file_that_cannot_be_compiled_says_so_once_for_all_workers(tmp_path):
    path = write_nim(tmp_path, "SEATS = {0: 0, 1: 1}", seat="return SEATS[state[1]]")
    done = run("match", "default", "mcts", "--game", path, "--games", 2, "--time", "0.05/move")
    assert (done.returncode, done.stderr.count("SEATS is a dict")) == (0, 1)
