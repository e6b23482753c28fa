"""Timed games of Go through `zeitnot.match`, in which GNU Go has all the time that its level takes."""

import random
import shlex
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

import zeitnot
from tests.benchmarks.support.odds import RIVAL_TIME, noted_referees
from tests.benchmarks.support.sparring import FAULTS
from zeitnot.bot.engine.engine import Engine
from zeitnot.bot.formats.files import write_games
from zeitnot.bot.formats.record import GameRecord
from zeitnot.bot.ladders.policy import Policy
from zeitnot.bot.player.resign_and_draw import ResignAndDraw
from zeitnot.games.go.notation import COLUMNS

# Every stone counts as alive, so it must capture dead ones. It must not resign, as that would be played as a pass.
RULES = "--mode gtp --chinese-rules --positional-superko --capture-all-dead --never-resign"
LEVEL = "--level 10 --min-level 10 --max-level 10"  # told of a clock, it would choose its own level


def write_openings(path, size, count, seed):
    """A random stone for each side, on the third line or further in. One nearer the edge would decide the pair."""
    rng = random.Random(seed)
    points = [f"{COLUMNS[column]}{row + 1}" for column in range(2, size - 2) for row in range(2, size - 2)]
    path.write_text(write_games(GameRecord(f"go:size={size}", rng.sample(points, 2)) for _ in range(count)))


def play_pairs(program, size, time, pairs, seed, save=None):
    """Counts, which add up over several calls. Our own seat is held to `time`."""
    turns, decide = {}, Engine.decide

    async def noted_decide(engine, turn):
        decision = await decide(engine, turn)
        turns.setdefault(turn.player, []).append((turn, decision.choice))
        return decision

    with (
        tempfile.TemporaryDirectory() as folder,
        noted_referees() as matches,
        mock.patch.object(Engine, "decide", noted_decide),
    ):
        write_openings(openings := Path(folder, "openings.sgf"), size, pairs, seed)
        rival = f"gtp:{shlex.quote(program)} {RULES} {LEVEL} --seed {seed}"
        options = {"openings": openings, "seed": seed, "save": save, "workers": 1, "fresh": True, "clock": "cpu"}
        result = zeitnot.match(
            "default", rival, f"go:size={size}", time=time, time_b=RIVAL_TIME, games=2 * pairs, **options
        )

    counts = Counter({key: result[key] for key in ("games", "wins", *FAULTS)})
    counts.update({f"their {key}": result.opponent[key] for key in FAULTS})
    counts.update({f"pairs {halves}": count for halves, count in enumerate(result.pairs)})
    for match in matches:
        seat = match.players.index("default")
        _count_game(counts, match, seat, turns[f"{match.id}/{seat}"])
    return counts


def _count_game(counts, match, seat, turns):
    for ply in match.plies:
        if ply.used_ms is not None:
            side = "our" if ply.seat == seat else "their"
            counts.update({f"{side} moves": 1, f"{side} ms": ply.used_ms})
    counts["simulations"] += sum(choice.nodes or 0 for _, choice in turns)
    conduct = ResignAndDraw(Policy(resign_score="auto"))
    if any(conduct.resigns_after(choice, turn) for turn, choice in turns):
        counts["rightly resigned" if match.outcome.winner == 1 - seat else "wrongly resigned"] += 1
