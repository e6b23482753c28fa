"""Whole games on real clocks. Only under `make soak` are they short enough to lose on, which needs a quiet machine.

Otherwise these show that every pairing plays a game out without a fault. `test_deadline.py` checks when moves leave.
"""

import asyncio

import pytest

from tests.support.commands import last_json, running
from tests.support.raw_client import server_process
from tests.support.timed_play import PAIRINGS, Pairing, play_through_python_chess, play_through_server


def quickened(pairing):
    agent = "default:nodes=100" if pairing.game.startswith(("go", "leduc")) else "default:depth=2"
    opponent = "uci:stockfish;Hash=1;depth=2" if "stockfish" in pairing.opponent else pairing.opponent
    game = pairing.game.replace("size=7", "size=5")
    return Pairing(game, "600", opponent if pairing.program else agent, agent=agent)


@pytest.mark.parametrize("name", PAIRINGS)
async def test_every_pairing_plays_its_games_out(name, size, program):
    pairing = PAIRINGS[name]
    if pairing.program:
        program(*pairing.program)
    games = size(1, soak=20)
    for summary in await play_through_server(size(quickened(pairing), soak=pairing), games):
        assert (summary.games, summary.time_losses, summary.illegal_moves) == (games, 0, 0)
        assert summary.fallback_moves <= size(0, soak=summary.moves / 20)


@pytest.mark.soak_only
async def test_fifty_games_at_ten_milliseconds_a_move_between_three_processes():
    terms = ["--game", "othello", "--time", "0.5+0.01", "--games", 50, "--workers", 1]
    async with (
        server_process() as (_, url),
        running("--quiet", "play", url, "--name", "ada", *terms) as ada,
        running("--quiet", "play", url, "--name", "bob", *terms) as bob,
    ):
        summaries = await asyncio.gather(last_json(ada), last_json(bob))
    print("", *summaries, sep="\n")
    for summary in summaries:
        assert (summary["games"], summary["time_losses"], summary["illegal_moves"]) == (50, 0, 0)
        assert summary["fallback_moves"] <= summary["moves"] / 20


def test_python_chess_drives_our_engine_past_the_weakest_stockfish(size, program):
    pytest.importorskip("chess")
    two_rooks_up = "8/8/8/3k4/8/8/8/R3K2R w - - 0 1"
    games, least_wins, limits = size((1, 1, (600, 0, 8, two_rooks_up)), soak=(20, 18, (1, 0.02)))
    results = play_through_python_chess(program("stockfish", "stockfish"), games, *limits)
    assert results["time_losses"] == 0
    assert results["wins"] >= least_wins
