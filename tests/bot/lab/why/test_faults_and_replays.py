"""Losses that are easy to blame on the wrong thing, and replays that have to repeat them."""

import asyncio
import json
import logging
import shutil
from dataclasses import replace

import pytest
from click.testing import CliRunner

import zeitnot
from tests.release.plain_player import pick, plain_player
from tests.support.commands import SAMPLES, arguments_of, until, write
from tests.support.downloads import lay_out
from zeitnot.bot.cli.commands import analyse, why
from zeitnot.bot.cli.displays import progress
from zeitnot.bot.formats.files import write_games
from zeitnot.bot.formats.notes.model import FaultNote, GameNotes, SeatNote, TurnNote
from zeitnot.bot.formats.notes.text import with_notes
from zeitnot.bot.formats.record import GameRecord
from zeitnot.bot.lab.saved_games import as_recorded
from zeitnot.bot.lab.why.lookup import find_recorded_game
from zeitnot.bot.lab.why.verdict import explain
from zeitnot.bot.storage.bot_queries import GameFilter, list_games
from zeitnot.bot.support.tasks import cancel_and_wait
from zeitnot.games.loading.quoting import zeitnot_command

TALLY = SAMPLES / "tally.py"
SIXTH_CALL = """\
    class Agent:
        def __init__(self):
            self.calls = 0

        def choose(self, game, seconds):
            self.calls += 1
            if self.calls == 6:
                raise RuntimeError("the sixth call")
            return "resign" if self.calls == 7 else max(game.legal_moves())
"""


def replay(command, *more):
    """In this process. Returns what it prints, or its error."""
    name, *arguments = arguments_of(command)
    assert name == "analyse"
    result = CliRunner().invoke(analyse.command, [*arguments, *more])
    assert result.exit_code == 0 or isinstance(result.exception, ValueError), result.exception
    return str(result.exception or result.stdout)


def play_match(tmp_path, source, options="", plies=20, **more):
    """The agent has seat 0 against one that always takes, so it cannot win."""
    game, agent, file = f"{TALLY}:plies={plies}", write(tmp_path, source) + options, tmp_path / "games.txt"
    zeitnot.match(agent, "greedy", game=game, games=2, opening_plies=0, time="600", workers=1, save=file, **more)
    return f"{file}#1", agent


async def play_on_server(game, time, **options):
    """Against one that always makes the first legal move."""
    async with zeitnot.serve(port=0) as server, plain_player(server, "bob") as bob:
        await asyncio.gather(bob.play(game, time), zeitnot.play(server.url, game=game, time=time, games=1, **options))
    return find_recorded_game("last")


def test_an_evaluation_that_raises_after_a_shallower_answer_is_blamed(tmp_path):
    source = """\
        def evaluate(game):
            if len(game.played) % 6 == 2:
                raise KeyError("deep")
            return -game.evaluate()
    """
    name, agent = play_match(tmp_path, source, ":depth=2", plies=60)
    verdict = zeitnot.why(name, game=TALLY)
    assert pick(verdict, "cause ply") == ("agent", 0)
    assert [pick(fault, "ply line fallback") for fault in verdict.faults] == [
        (ply, 3, False) for ply in range(0, 60, 6)
    ]
    assert 'raise KeyError("deep")' in verdict.evidence[0]
    assert f"--agent {agent} " in verdict.replay
    assert "KeyError: 'deep'" in replay(verdict.replay)


def test_a_forfeit_is_replayed_by_the_agent_that_played_after_its_earlier_turns(tmp_path, caplog):
    name, agent = play_match(tmp_path, SIXTH_CALL, on_fault="forfeit")
    verdict = zeitnot.why(name, game=TALLY)
    assert f"after its earlier turns: {verdict.replay}" in caplog.text
    assert pick(verdict, "cause ply move") == ("agent", 10, None)
    assert verdict.evidence[0].endswith("RuntimeError: the sixth call")
    assert "RuntimeError: the sixth call" in replay(verdict.replay)
    assert f"never chooses code to run, so give the agent, such as the one that it names: --agent {agent}" in replay(
        zeitnot_command("analyse", "--game", TALLY, "--replay", f"{name}@10")
    )
    assert "cannot go with --depth" in replay(verdict.replay, "--depth", "2")
    assert "no record of a turn at ply 11" in replay(verdict.replay.replace("@10", "@11"))

    write(tmp_path, SIXTH_CALL.replace("== 6", "== 60"))
    assert "The agent has changed since" in zeitnot.why(name, game=TALLY).evidence[-1]
    assert replay(verdict.replay).endswith("and this time it did not.\n")


def test_a_submission_is_replayed_with_its_data_files(tmp_path):
    source = "words = open('words.txt').read()\ndef choose(game, seconds):\n    raise KeyError(words)"
    lay_out(tmp_path, {"ana/agent.py": source, "ana/words.txt": "from her file"})
    result = zeitnot.tournament(tmp_path / "ana", "tictactoe", submissions=True, against="random", games=1, workers=1)
    verdict = zeitnot.why(result.saved)
    assert "no sandbox" in verdict.evidence[-1]
    assert "KeyError: 'from her file'" in replay(verdict.replay)


async def test_a_recorded_fault_is_replayed_whatever_the_verdict(tmp_path):
    recorded = await play_on_server("go:size=9", "600", agent=write(tmp_path, SIXTH_CALL))
    verdict = await explain(recorded._replace(game=replace(recorded.game, result="win")))
    [fault] = verdict.faults
    assert (verdict.cause, fault.ply) == ("none", 10 + recorded.game.seat)
    assert verdict.evidence[0].endswith(f"at ply {fault.ply}: RuntimeError: the sixth call (agent.py, line 8)")
    assert "RuntimeError: the sixth call" in await asyncio.to_thread(replay, fault.replay)


async def test_a_choose_that_loops_for_ever_is_blamed_and_its_replay_shows_where(tmp_path, caplog):
    agent = write(tmp_path, "def choose(game, seconds):\n    while True:\n        pass\n")
    options = {"game": "tictactoe", "games": 2, "opening_plies": 0, "time": "0.5/move", "workers": 1, "seed": 3}
    result = await asyncio.to_thread(zeitnot.match, agent, "alphabeta:depth=9", **options)
    verdict = await explain(find_recorded_game(result.saved, player=agent))
    assert (verdict.cause, verdict.faults[0].kind) == ("agent", "late")
    caplog.clear()
    assert "gave no answer" in await asyncio.to_thread(replay, verdict.replay)
    assert "in choose" in caplog.text


async def test_a_bot_that_was_stopped_when_its_flag_fell_was_not_running():
    options = {"game": "connect4", "time": "4", "name": "ada", "agent": "random"}
    async with zeitnot.serve(port=0) as server, plain_player(server, "bob") as bob:
        bot = asyncio.create_task(zeitnot.play(server.url, **options))
        await bob.send("seek", game="connect4", time="4")
        state = await bob.turn()
        await until(lambda: list_games(GameFilter()))
        bot.cancel()
        await asyncio.sleep(0)
        await bob.move(state, "4")
        await cancel_and_wait([bot])
        assert (await bob.turn())["reason"] == "time"
        bot = asyncio.create_task(zeitnot.play(server.url, **options))
        await until(lambda: list_games(GameFilter(result="loss")))
        await cancel_and_wait([bot])
    verdict = await explain(find_recorded_game("last"))
    assert pick(verdict, "cause summary") == ("connection", "The flag fell while the bot was not running.")


async def test_a_game_whose_file_has_changed_is_not_blamed_on_the_server(tmp_path):
    game = shutil.copy(TALLY, tmp_path)
    agent = write(tmp_path, "def choose(game, seconds):\n    return 'skip'\n")
    async with zeitnot.serve(port=0, game=[game]) as server, plain_player(server, "bob") as bob:
        bot = zeitnot.play(server.url, game=game, agent=agent, time="600", games=1)
        await asyncio.gather(bob.play("tally", "600"), bot)
    for old, new in (('"skip"', '"wait"'), ("1 if self.lead() > 0 else -1", "0"), ("class Tally", "clas Tally")):
        write(tmp_path, TALLY.read_text().replace(old, new), "tally.py")
        verdict = await explain(find_recorded_game("last"))
        assert verdict.cause == "unknown"
        assert verdict.summary == f"The game's file has changed since this game was played: {game}"


def saved(moves, turns, reason="rules", time=None, agent="mine.py", game="tictactoe"):
    """A game of a match, which seat 0 lost."""
    record = GameRecord(game, moves.split(), players=("ada", "bob"), result=-1, reason=reason)
    notes = GameNotes(game, "", (SeatNote(agent, "1", time), SeatNote("random", "1", time)), turns, reason)
    return as_recorded(with_notes(record, notes, is_chess=False), "games.txt#1")


def turn(ply, seconds=0.1, fault=None, **more):
    limits = {"soft": 0.1, "hard": 0.3} | more
    return TurnNote(ply, 0, seconds, fault=fault and FaultNote(fault, "it went wrong"), **limits)


@pytest.mark.parametrize(
    ("faulty", "cause", "words"),
    [
        (4, "agent", "The agent crashed, so c1 was played at random."),
        (2, "bad_move", "a2 was better. The agent's faults spoilt 1 other move, at no cost that the judge finds."),
    ],
)
async def test_a_single_fault_is_blamed_if_it_did_harm(faulty, cause, words):
    turns = [turn(ply, fault="crash", fallback=True) if ply == faulty else turn(ply) for ply in (0, 2, 4)]
    verdict = await explain(saved("b2 a1 c3 a3 c1 a2", turns), judge="alphabeta:depth=9")
    assert pick(verdict, "cause ply") == (cause, 4)
    assert verdict.summary.endswith(words)
    assert [fault.ply for fault in verdict.faults] == [faulty]


SHORT = {"soft": 0.005, "hard": 0.01}
UNANSWERED = [turn(ply, 0.01, fallback=True, **SHORT) for ply in (2, 4, 6)]
LINE = "1 2 1 2 3 2 3 2"


@pytest.mark.parametrize(
    ("lost", "cause"),
    [
        (saved(LINE, [turn(0, 0.01, "late", fallback=True, **SHORT), *UNANSWERED], game="connect4"), "agent"),
        (saved(LINE, [turn(0, 0.01, **SHORT), *UNANSWERED], game="connect4"), "agent"),
        (
            saved(LINE, [turn(ply, 0.01, "late", fallback=True, **SHORT) for ply in (0, 2, 4)], game="connect4"),
            "budget",
        ),
        (saved("b2 a1", [turn(0), turn(2, 5, "late", played=False)], "time", "5"), "agent"),
        (saved("b2 a1", [turn(0, 4.99), turn(2, 0.01, "late", played=False, **SHORT)], "time", "5"), "agent"),
        (saved("", [turn(0, 5.01, played=False, soft=5.01, hard=5.01)], "time", "5", "uci:slow"), "agent"),
        (saved("", [turn(0, 0.012, played=False, **SHORT)], "time", "0.011"), "budget"),
        (saved("", [turn(0, 0.001, "late", played=False)], "time", "5")._replace(uses_cpu_clock=True), "agent"),
        (saved("", [turn(0, 5.1, played=False)], "time", "5")._replace(uses_cpu_clock=True), "agent"),
        (saved("", [turn(0, 5.1, played=False)], "time", "5"), "budget"),
    ],
    ids=["hung", "hung later", "short", "silent", "overran", "own clock", "no clock", "asleep", "threads", "busy"],
)
async def test_an_agent_that_wastes_its_time_is_told_from_one_that_has_none(lost, cause):
    assert (await explain(lost)).cause == cause


@pytest.mark.parametrize(
    ("judge", "error"), [("random", "random gives no scores, so it cannot be the judge"), ("deep", "unknown agent")]
)
async def test_a_judge_that_cannot_judge_is_refused(judge, error):
    with pytest.raises(ValueError, match=error):
        await explain(saved("b2 a1 c3 a3 c1 a2", [], "rules" if judge == "random" else "crash"), judge=judge)


def test_progress_is_shown_through_a_long_game(tmp_path, monkeypatch, caplog):
    record = GameRecord(f"{TALLY}:plies=400", ["take"] * 400)
    (file := tmp_path / "long.txt").write_text(write_games([record]))
    monkeypatch.setattr(progress, "FIRST_LOG_SECONDS", 0)
    monkeypatch.setattr(progress, "LOG_SECONDS", 0)
    with caplog.at_level(logging.INFO, progress.__name__):
        arguments = [str(file), "--game", str(TALLY), "--agent", "alphabeta:depth=1", "--json"]
        result = CliRunner().invoke(why.command, arguments, catch_exceptions=False)
    assert json.loads(result.stdout)["cause"] == "unknown"
    assert [line.strip() for line in caplog.messages] == [f"{done} of 200 moves searched again" for done in range(201)]


def test_a_game_of_a_result_is_explained_as_it_is():
    def broken(game, seconds):
        raise KeyError("no such square")

    (record,) = zeitnot.match(broken, "greedy", "othello", games=1, opening_plies=0, seed=1).records
    verdict = zeitnot.why(record, name=record.players[0], movetime=0.01)
    assert verdict.cause == "agent"
    assert "no such square" in replay(verdict.replay)
