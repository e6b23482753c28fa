"""Learns the priors of Go, with large patterns, from the moves of recorded games.

A move's odds are the exponential of the sum of its weights. The fit makes the moves that were played likely.
"""

import array
import contextlib
import itertools
import logging
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from zeitnot.bot.formats import source
from zeitnot.bot.formats.collection import Skipper
from zeitnot.bot.formats.files import open_games
from zeitnot.bot.formats.record import GameRecord
from zeitnot.bot.lab.training.train import Fit, require_suffix
from zeitnot.bot.support.output_files import write_file
from zeitnot.games.go.priors import MOST_NUMBERS, PATTERN_SLOTS, PATTERN_WEIGHTS, PATTERNS_LAYOUT, check_of, slot_of
from zeitnot.games.go.rules import Go
from zeitnot.games.kit.model import SUFFIX, Weights

logger = logging.getLogger(__name__)

COLLECTING_SHARE = 0.35  # of the games, which only choose the patterns. Fitted too, a rare pattern would look certain
HELD_OUT_SHARE = 0.02
LEAST_GAMES = 3  # one for each of those purposes, and one to fit
LEAST_COUNT = 2  # how often a pattern must have been played
STEP = 0.25  # of AdaGrad
CAUTION = 2.0  # the squared slopes that each weight starts with, so that one move cannot take it far
PROGRESS_GAMES = 1000


def fit_patterns(records: Path, out: Path, most_games: int, seed: int) -> Fit:
    """Writes the weights to `out`. The error is the share of the moves that were not the priors' first choice."""
    require_suffix(out, SUFFIX)
    games = _read(records, most_games, seed)
    if len(games) < LEAST_GAMES:
        raise ValueError(f"training needs {LEAST_GAMES} games of Go with moves, and has {len(games)} from {records}")
    collecting = max(1, int(COLLECTING_SHARE * len(games)))
    held_out = max(1, int(HELD_OUT_SHARE * len(games)))
    checks = choose_patterns(games[:collecting])
    unfitted = _export(np.zeros(PATTERN_WEIGHTS), checks)
    weights, squares = np.zeros(PATTERN_WEIGHTS, np.float32), np.full(PATTERN_WEIGHTS, CAUTION, "f")
    positions = 0
    for number, record in enumerate(games[collecting:-held_out], 1):
        choices = RecordedChoices(record, unfitted)
        slope = choices.slope(weights)
        squares += slope * slope
        weights -= STEP * slope / np.sqrt(squares)
        positions += len(choices.played)
        if number % PROGRESS_GAMES == 0:
            logger.info("Fitted %s of %s games", f"{number:,}", f"{len(games) - collecting - held_out:,}")
    fitted = _export(weights, checks)
    write_file(out, fitted.to_bytes())
    error = _error(games[-held_out:], unfitted, weights)
    return Fit(len(games), positions, training_error=None, held_out_error=error, baseline_error=None, solved_error=None)


def choose_patterns(games: list[GameRecord]) -> Any:
    """The check of each slot of the table. The patterns that were played most get the first pick."""
    keys = array.array("Q")
    for record in games:
        for game, move in _positions(record):
            keys.extend(game._pattern_keys(move))
    found, counts = np.unique(np.asarray(keys), return_counts=True)
    order = np.argsort(-counts, kind="stable")[: min(int((counts >= LEAST_COUNT).sum()), PATTERN_SLOTS)]
    checks = [0] * PATTERN_SLOTS
    for key in found[order].tolist():
        if free := [slot for slot in (slot_of(key), slot_of(key) ^ 1) if not checks[slot]]:
            checks[free[0]] = check_of(key)
    logger.info("Chose %s patterns from %s games", f"{PATTERN_SLOTS - checks.count(0):,}", f"{len(games):,}")
    return np.array(checks)


class RecordedChoices:
    """One game's positions, as a row of features for each move that the search might try."""

    def __init__(self, record: GameRecord, priors: Weights) -> None:
        blocks, played, starts = [np.zeros((0, MOST_NUMBERS), np.int32)], [], [0]
        for game, move in _positions(record, priors):
            data, row = game._feature_rows(move)
            block = np.frombuffer(data, np.int32).reshape(-1, MOST_NUMBERS)
            if row >= 0 and block[row, 0]:  # a row of zeros fills an eye
                is_open = block[:, 0] != 0
                played.append(starts[-1] + int(is_open[:row].sum()))
                blocks.append(block[is_open])
                starts.append(starts[-1] + len(blocks[-1]))
        numbers = np.concatenate(blocks)
        is_used = numbers != 0
        ends = np.concatenate([[0], np.cumsum(is_used.sum(axis=1))])
        entries = (np.ones(ends[-1], np.float32), numbers[is_used], ends)
        self.rows = sparse.csr_matrix(entries, shape=(len(numbers), PATTERN_WEIGHTS))
        self.played = np.array(played, int)  # for each position, the row of its move
        self._starts, self._counts = np.array(starts[:-1], int), np.diff(starts)

    def slope(self, weights: Any) -> Any:
        """Of the loss, which is minus the logarithm of the chance of the played moves."""
        odds = np.exp(self.rows @ weights)
        chances = odds / np.repeat(np.add.reduceat(odds, self._starts), self._counts)
        chances[self.played] -= 1
        return self.rows.T @ chances

    def misses(self, weights: Any) -> int:
        """The positions in which another move has greater odds than the played one."""
        sums = self.rows @ weights
        return int((np.maximum.reduceat(sums, self._starts) > sums[self.played]).sum())


def _positions(record: GameRecord, priors: Weights | None = None) -> Iterator[tuple[Go, str]]:
    """One game object, before each move that is no pass."""
    game = record.replay(0)
    assert isinstance(game, Go)
    game.use_priors(priors)
    for move in record.moves:
        if move != "pass":
            yield game, move
        game.play(move)


def _error(games: list[GameRecord], priors: Weights, weights: Any) -> float:
    choices = (RecordedChoices(record, priors) for record in games)
    misses, positions = np.sum([(each.misses(weights), len(each.played)) for each in choices], axis=0)
    return float(misses / max(positions, 1))


def _export(weights: Any, checks: Any) -> Weights:
    return Weights(PATTERNS_LAYOUT, np.concatenate([np.round(100 * weights), checks]).astype("<i2").tobytes())


def _read(records: Path, most_games: int, seed: int) -> list[GameRecord]:
    """In random order. A file or a game that cannot be read is left out with a warning."""
    rng = random.Random(seed)
    files = sorted((path for path in records.rglob("*") if path.suffix.lower() == ".sgf"), key=Path.as_posix)
    rng.shuffle(files)
    found = _games_in(files) if records.is_dir() else _good_games(records)
    with _without_notices():
        games = list(itertools.islice((game for game in found if set(game.moves) - {"pass"}), most_games))
    rng.shuffle(games)
    return games


@contextlib.contextmanager
def _without_notices() -> Iterator[None]:
    """A large collection has thousands, such as that of a missing komi, and none bears on the moves."""
    was_disabled, source.logger.disabled = source.logger.disabled, True
    try:
        yield
    finally:
        source.logger.disabled = was_disabled


def _games_in(files: list[Path]) -> Iterator[GameRecord]:
    for number, file in enumerate(files, 1):
        try:
            yield from _good_games(file)
        except ValueError as error:
            logger.warning("Left out: %s", error)
        if number % PROGRESS_GAMES == 0:
            logger.info("Read %s files", f"{number:,}")


def _good_games(file: Path) -> Iterator[GameRecord]:
    collection = open_games(file, "go")
    return Skipper(collection).good(collection.read)
