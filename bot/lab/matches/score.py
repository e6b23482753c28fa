"""The running score of a match between A and B. A has seat 0 in the first game of each pair."""

import functools
import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from zeitnot.bot.formats.notes.thinking import Thinking, ThinkingTotals
from zeitnot.bot.formats.record import GameRecord, GameRecords
from zeitnot.bot.lab.elo import Hypothesis, Sprt, Z, estimate
from zeitnot.bot.lab.matches.adjudication import ADJUDICATION
from zeitnot.bot.lab.matches.models import FinishedGame
from zeitnot.bot.lab.matches.records import RecordMaker
from zeitnot.bot.support.markup.results import match_html
from zeitnot.bot.support.result import Result
from zeitnot.bot.support.summary import Summary

MAX_REPEATS = 50  # pairs in a row that were all seen before, after which a sequential test gives up


class ResultWithRecords(Result):
    """`records` is no key, so the result stays what `--json` prints."""

    @property
    def records(self) -> list[GameRecord]:
        """The games, in the order of their numbers."""
        if "records" not in vars(self):
            vars(self)["records"] = GameRecords(vars(self).pop("make_records", list)())
        return vars(self)["records"]  # type: ignore[no-any-return]

    def keep_games(self, games: Sequence[FinishedGame], maker: RecordMaker) -> None:
        """Their records are made only if they are asked for, as their comments take much memory."""
        vars(self)["make_records"] = functools.partial(maker.records, games)


class MatchResult(Summary, ResultWithRecords):
    """For A. What is infinite or unknown is None."""

    crashes: int
    late_moves: int
    opponent: dict[str, int]  # B's faults, by the same names
    mean_payoff: float | None
    payoff_error: float | None
    distinct_games: int
    pairs: list[int]  # how many scored 0, 1/2, 1, 3/2 and 2 points
    distinct_pairs: int
    model: str
    score: float | None
    elo: float | None
    elo_low: float | None
    elo_high: float | None
    nelo: float | None
    nelo_error: float | None
    los: float | None
    sprt: Hypothesis | None
    sprt_bounds: list[float] | None
    sprt_model: str | None
    llr: float | None
    llr_bounds: list[float] | None
    adjudicated: int
    thinking: Thinking
    opponent_thinking: Thinking
    seed: int
    resumed: int
    saved: str | None

    def _repr_html_(self) -> str:
        return match_html(self)


class MatchScore:
    """Games count in the order of their numbers, so a test stops at the same game however many are played at once.

    Unless `has_luck`, a pair that repeats an earlier one move for move is no new evidence.
    """

    def __init__(self, sprt: Sprt | None, has_luck: bool) -> None:
        self.games: list[FinishedGame] = []
        self._sprt, self._has_luck = sprt, has_luck
        self._early: dict[int, FinishedGame] = {}
        self._sides = Counter[str](), Counter[str]()
        self._lines: dict[tuple[str | None, ...], int] = {}  # numbers the distinct games
        self._last_line = 0
        self._pairs = [0] * 5
        self._distinct_pairs: set[tuple[int, int]] = set()
        self._pair_payoffs: list[float] = []
        self._repeats = 0
        self._llr = 0.0
        self._adjudicated = 0
        self._thinking = [ThinkingTotals(), ThinkingTotals()]

    @property
    def is_settled(self) -> bool:
        return self._sprt is not None and (self._sprt.verdict(self._llr) is not None or self._repeats >= MAX_REPEATS)

    def add(self, game: FinishedGame) -> None:
        self._early[game.number] = game
        while len(self.games) in self._early and not self.is_settled:
            self._count(self._early.pop(len(self.games)))

    def result(self) -> MatchResult:
        ours, theirs = self._sides
        result = MatchResult()
        result.update({name: ours[name] for name in ("games", "wins", "draws", "losses", "moves")}, **_faults(ours))
        payoffs = self._pair_payoffs
        total = 2 * sum(payoffs) + (self.games[-1].payoff if len(self.games) % 2 else 0)
        result.update(
            opponent=_faults(theirs),
            mean_payoff=total / len(self.games) if self.games else None,
            payoff_error=Z * statistics.stdev(payoffs) / math.sqrt(sum(self._evidence())) if len(payoffs) > 1 else None,
            distinct_games=len(self._lines),
            pairs=list(self._pairs),
            distinct_pairs=len(self._distinct_pairs),
            model="pentanomial, logistic Elo",
            **asdict(estimate(self._evidence())),
            sprt=self._sprt and self._sprt.verdict(self._llr),
            sprt_bounds=self._sprt and [self._sprt.low, self._sprt.high],
            sprt_model=self._sprt and self._sprt.model,
            llr=self._sprt and self._llr,
            llr_bounds=self._sprt and list(self._sprt.llr_bounds),
            adjudicated=self._adjudicated,
            thinking=self._thinking[0].means(),
            opponent_thinking=self._thinking[1].means(),
        )
        return result

    def _count(self, game: FinishedGame) -> None:
        for side, counts in enumerate(self._sides):
            count_game(counts, game, seat := (game.number + side) % 2)
            self._thinking[side] += game.seats[seat].thinking
        self._adjudicated += game.reason == ADJUDICATION
        line = self._lines.setdefault((game.start, *game.moves), len(self._lines))
        if game.number % 2:
            first, pair = self.games[-1], (self._last_line, line)
            self._pairs[round(2 * (first.points_of(0) + game.points_of(1)))] += 1
            self._pair_payoffs.append((first.payoff_of(0) + game.payoff_of(1)) / 2)
            self._repeats = self._repeats + 1 if pair in self._distinct_pairs and not self._has_luck else 0
            self._distinct_pairs.add(pair)
            if self._sprt and not self._repeats:
                self._llr = self._sprt.llr(self._evidence())
        self._last_line = line
        self.games.append(game)

    def _evidence(self) -> list[float]:
        """The counts of pairs, scaled down to as many as were independent."""
        share = 1 if self._has_luck else len(self._distinct_pairs) / max(1, sum(self._pairs))
        return [count * share for count in self._pairs]


def count_game(counts: Counter[str], game: FinishedGame, seat: int) -> None:
    """Add one seat's result, moves, and faults by their kind."""
    report, points = game.seats[seat], game.points_of(seat)
    counts.update(["games", ("losses", "draws", "wins")[round(2 * points)]])
    counts.update(moves=report.moves, fallback_moves=report.fallback_moves)
    counts["time_losses"] += game.ran_out_of_time(seat)
    counts.update({fault.kind: fault.count for fault in report.faults})


def _faults(counts: Counter[str]) -> dict[str, Any]:
    return {
        "time_losses": counts["time_losses"],
        "illegal_moves": counts["illegal"],
        "crashes": counts["crash"] + counts["memory"] + counts["broken"],
        "late_moves": counts["late"],
        "fallback_moves": counts["fallback_moves"],
    }
