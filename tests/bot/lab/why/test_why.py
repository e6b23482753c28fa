import asyncio
from dataclasses import replace

import pytest

from tests.bot.lab.why.planted import lose_a_game
from tests.support.commands import arguments_of, run, run_json
from zeitnot import read_games
from zeitnot.bot.lab.why.lookup import find_recorded_game
from zeitnot.bot.lab.why.verdict import explain
from zeitnot.bot.storage.bot_queries import Incident, RecordedGame, StoredGame, StoredMove

CAUSES = ["lag", "connection", "budget", "agent", "rules", "bad_move"]


@pytest.mark.soak_only
async def test_planted_causes_are_named(tmp_path, size):
    """Under `make test`, those that a busy machine cannot turn into another."""
    cases = size([("connection", 0), ("agent", 0), ("rules", 0)], soak=[(c, v) for c in CAUSES for v in range(5)])
    games, wrong = [], []
    for batch in size([cases], soak=[[case] for case in cases]):
        games += await asyncio.gather(*(lose_a_game(*case, tmp_path) for case in batch))
    for case, recorded in zip(cases, games, strict=True):
        verdict = await explain(recorded)
        print(case, recorded.game.reason, verdict.cause, verdict.ply, verdict.summary, verdict.evidence)
        if verdict.cause != case[0]:
            wrong.append(case)
    print(f"{len(cases) - len(wrong)} of {len(cases)} causes were named")
    assert len(wrong) <= size(0, soak=2), wrong

    faulty = games[cases.index(("agent", 0))].game
    verdict = run_json("why", faulty.id[:6])
    assert (verdict["cause"], verdict["ply"]) == ("agent", 4 + faulty.seat)
    assert "ZeroDivisionError" in run(*arguments_of(verdict["replay"])).stderr


def lost_game(clock, thinking, transits, *, last_sent=False, incidents=(), reason="time"):
    """We have seat 0 in Connect Four, with one move for each of `transits`, a second apart."""
    moves, line = [], tuple("12345671234567"[: 2 * len(transits)])
    for number, transit in enumerate([*transits, None] if last_sent else transits):
        found = (None, 0.0, None, 5, 100, "", 1)
        moves.append(
            StoredMove(2 * number, "1", *found, clock, thinking, clock, thinking, 0, False, None, None, transit, number)
        )
        clock -= thinking + (transit or 0)
    who = ("ws://127.0.0.1", "ada", "m", "connect4", "connect4", str(moves[0].clock), 0, "bob", "default", "1", None)
    return RecordedGame(StoredGame(*who, "abc", line, 0, 9, -1, reason, "loss"), moves, incidents)


def cut(ply, at, back=None):
    lost = Incident(ply, "disconnect", "reset", at)
    return [lost, Incident(ply, "reconnect", "", back)] if back else [lost]


@pytest.mark.parametrize(
    ("lost", "cause"),
    [
        (lost_game(10, 1, [0.001] * 7, last_sent=True), "lag"),
        (lost_game(10, 1, [0.001] * 7), "lag"),
        (lost_game(2.1, 0.001, [0.298] * 7), "lag"),
        (lost_game(10, 1, [0.001] * 7, incidents=cut(2, 0.5, back=0.6)), "lag"),
        (lost_game(10, 1, [0.001] * 7, incidents=cut(13, 6.5)), "connection"),
        (lost_game(10, 1, [0.001] * 7, incidents=[Incident(14, "restart", "", 30)]), "connection"),
        (lost_game(10, 1, [0.001] * 7, incidents=[Incident(14, "stall", "2.9", 30)]), "connection"),
        (lost_game(10, 1, [0.001] * 7, incidents=[Incident(14, "stall", "0.6", 30)]), "lag"),
        (lost_game(5.08, 0.01, [0, 0, 5, 0, 0, 0, 0], incidents=cut(3, 1.5, back=1.9)), "connection"),
        (lost_game(0.03, 0.003, [0.001] * 7, last_sent=True), "budget"),
        (lost_game(7.5, 1, [0.001] * 7, last_sent=True), "budget"),
        (lost_game(60, 0.001, [0.001] * 7, reason="resign"), "budget"),
    ],
)
async def test_the_clock_is_accounted_for(lost, cause):
    verdict = await explain(lost)
    assert (verdict.cause, verdict.ply) == (cause, 14 if lost.game.reason == "time" else 0)


async def test_an_opponents_move_that_our_rules_forbid_is_a_mismatch():
    lost = lost_game(60, 1, [0] * 7, reason="rules")
    verdict = await explain(lost._replace(game=replace(lost.game, moves=("1", "2", "3", "8"))))
    assert (verdict.cause, verdict.ply, verdict.move) == ("rules", 3, "8")


@pytest.mark.parametrize(
    ("line", "cause", "ply"),
    [
        ("b2 a1 c3 a3 c1 a2", "bad_move", 4),
        ('b2 a1 # {"result": -1, "reason": "resign"}', "unknown", None),
        ('b2 a1 # {"result": -1, "reason": "crash"}', "agent", 2),
        ("b2 a1 c3 a3 a2 c2 b1 b3 c1", "none", None),
    ],
)
async def test_a_game_in_a_file_is_searched_again(tmp_path, line, cause, ply):
    (file := tmp_path / "games.txt").write_text(f"a1\n{line}\n")
    verdict = await explain(find_recorded_game(f"{file}#2", "tictactoe"), movetime=5)
    assert (verdict.cause, verdict.ply) == (cause, ply)
    if cause == "bad_move":
        assert verdict.summary == "Playing c1 was a mistake: a2 was better."
        assert " ".join(read_games(file, "tictactoe")[1].moves[:ply]) in arguments_of(verdict.replay)


@pytest.mark.parametrize(
    ("name", "cause"), [("last", "no lost game"), ("abc", "no recorded game"), ("x.pgn", "cannot")]
)
def test_a_game_that_is_not_there_is_refused(name, cause):
    with pytest.raises(ValueError, match=cause):
        find_recorded_game(name)
