"""Outside engines on a ladder: pondering, their own view of the dead stones, and resigning."""

import asyncio
import re
import shlex
import sys
from collections import Counter

import pytest

from tests.bot.ladders.test_go_ladders import DEAD, PASSES, WALLS
from tests.support.commands import write
from tests.support.standins import stand_in

PASSER = """
    import sys
    answers = {"list_commands": sys.argv[1], "genmove": "pass", "final_status_list": sys.argv[2]}
    print("started", file=sys.stderr, flush=True)
    for line in sys.stdin:
        print("=", answers.get(line.split()[0], ""), end="\\n\\n", flush=True)
"""


def had_choice(board):
    """In the last move. A forced one is played without asking the engine."""
    before = board.copy(stack=1)
    before.pop()
    return before.legal_moves.count() > 1


def searches_in(said, heard):
    """What a UCI engine was asked, paired with its answers: the position, how it was begun, and the moves it named."""
    asked, moves = [], ()
    for word, *rest in (line.split() for line in said.read_text().splitlines()):
        if word == "position":
            moves = tuple(rest[2:])
        elif word == "go":
            asked.append([moves, "missed" if "ponder" in rest else "searched"])
        elif word == "ponderhit":
            asked[-1][1] = "hit"
    answers = re.findall(r"(.*?^bestmove \w+)", heard.read_text(), re.DOTALL | re.MULTILINE)
    named = [set(re.findall(r"(?: pv|bestmove) (\w+)", answer)) for answer in answers]
    return [(*question, answer) for question, answer in zip(asked, named, strict=False)]


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("clock", ["game", "move"])
async def test_stockfish_ponders_through_cuts_and_takebacks(clock, size, program, tmp_path):
    """No stale move: the engine gave each for the very position in which it was played, once that had come about."""
    games, time, plies = size((1, "600", 12), soak=(50, "6+0.05", 24))
    played, faults = [], Counter()
    # Each process has logs of its own. On a busy machine, the bot may start a spare.
    engine = f"sh -c 'tee $$.said | {program('stockfish', package='stockfish')} | tee $$.heard';dir={tmp_path}"
    async with stand_in("lichess", time=time, games=games, resign_at=plies, think=0.06, king_takes_rook=False) as site:

        def play_the_foreseen_move(table):
            heard = max(tmp_path.glob("*.heard"), key=lambda path: path.stat().st_mtime_ns)
            foreseen = re.findall(r"^bestmove \w+ ponder (\w+)", heard.read_text()[-2000:], re.MULTILINE)
            is_possible = foreseen and table.board.turn != table.seat and table.board.is_legal(foreseen[-1])
            table.terms["script"] = {len(table.board.moves): foreseen[-1]} if is_possible else {}

        def inject(table, fault):
            faults[fault] += 1
            if fault == "cut":
                site.wire.cut(but=b"GET /api/stream/event")  # which may be opened only so often
            elif not table.reason and len(table.board.moves) > 4:
                site.offer(table, "takeback")

        def on_move(table):
            later, table.terms["script"] = asyncio.get_running_loop().call_later, {}
            if table.board.turn != table.seat:
                played.append((tuple(table.board.moves[:-1]), table.board.moves[-1], had_choice(table.board.board)))
                if site.rng.random() < 0.7:
                    later(0.03, play_the_foreseen_move, table)
            if site.rng.random() < 0.25:
                later(site.rng.uniform(0, 0.12), inject, table, site.rng.choice(["cut", "takeback"]))

        site.on_move = on_move
        (config := tmp_path / "bot.toml").write_text("[policy]\ntakebacks = 3\n[chat]\ngreeting = ''\ngoodbye = ''")
        agent = f"uci:{engine};ponder=on;clock={clock};Hash=1"
        summary = await site.play(agent=agent, games=games, config=config, max_think=size(0.02, soak=None))
    searches = [each for said in tmp_path.glob("*.said") for each in searches_in(said, said.with_suffix(".heard"))]
    found = {(position, move) for position, how, moves in searches if how != "missed" for move in moves}
    stale = [(position, move) for position, move, was_chosen in played if was_chosen and (position, move) not in found]
    print(
        f"\n{summary}\n{Counter(how for _, how, _ in searches)}, {faults}, {len(site.paths('takeback/yes'))} takebacks"
    )
    assert (stale, site.illegal_moves, site.forfeits) == ([], [], [])
    assert (summary.games, summary.time_losses, summary.fallback_moves) == (games, 0, 0)
    assert sum(how != "searched" for _, how, _ in searches) >= games


@pytest.mark.parametrize(
    ("commands", "listed", "marked"),
    [("final_status_list", "j1", {(8, 8)}), ("genmove", "j1", DEAD), ("final_status_list", "a9", DEAD)],
    ids=["its own view", "it has none", "it lists an empty point"],
)
async def test_a_go_engines_dead_stones_are_marked_and_counted(commands, listed, marked, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr("zeitnot.bot.ladders.ogs.removal.SCORING_SECONDS", 0)
    agent = f"gtp:{shlex.join([sys.executable, '-S', write(tmp_path, PASSER)])} {commands} {listed}"
    async with stand_in("ogs", games=1, stones=WALLS, script=PASSES, komi=0.5, by_agreement=True) as site:
        site.on_move = lambda table: setattr(site, "table", table)
        await site.play(agent=agent, games=1)
    lead = site.table.terms["lead"]
    assert site.agreed == [marked]
    assert capfd.readouterr().err.count("started") == 1, "the engine that was warmed plays, whatever the komi"
    assert site.said("player")[-1] == f"My estimate of the score is {'BW'[lead < 0]}+{abs(lead):g}."


async def test_an_agent_may_resign(tmp_path):
    async with stand_in("lichess", games=0) as site:
        site.challenge(seat=0)
        agent = write(tmp_path, "def choose(game, seconds): return 'resign' if game.history() else 'e2e4'")
        assert (await site.play(agent=agent, games=1)).losses == 1
    assert (site.finished[0].reason, len(site.finished[0].moves)) == ("resign", 2)
