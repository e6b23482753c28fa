"""What a move promises before any playout has tried it, as a number of playouts won, or if negative, lost.

A weight is in hundredths. The sum of a move's weights is the logarithm of its odds of being the right choice.
"""

import functools
from math import exp, log
from pathlib import Path

from zeitnot.games.go.board import GoBoard
from zeitnot.games.go.features import FEATURES, FEATURES_WITH_RACES, Features
from zeitnot.games.go.patterns import PATTERN_KEYS, SIZES, LargePatterns
from zeitnot.games.go.surroundings import is_eye
from zeitnot.games.kit.fast_game import EXCLUDED, MoveList
from zeitnot.games.kit.intrinsics import as_ints, as_shorts, copy_ints
from zeitnot.games.kit.memory import Memory
from zeitnot.games.kit.model import Weights, read_weights

LAYOUT = "go priors 1"  # the weights of the features
# The same with races, then a weight for each slot of a table of large patterns, and then each slot's check.
PATTERNS_LAYOUT = "go patterns 1"
PATTERN_SLOTS = 1 << 18
LARGE_BOARD = 9  # from this size on, the default weights are those with large patterns
SMALL_BOARD_FILE = Path(__file__).with_name("priors.weights")
LARGE_BOARD_FILE = Path(__file__).with_name("patterns.weights")
PLAYOUTS_PER_UNIT = 6.0  # of the logarithm
AVERAGE_PRIOR = -2.0  # of a move with the mean odds
# Large patterns tell good moves far more surely. So they count for more, and an unlikely move is not searched at all.
PLAYOUTS_PER_PATTERN_UNIT = 12.0
LEAST_CHANCE = 0.005
MOST_NUMBERS = 32  # of one move
PATTERN_WEIGHTS = FEATURES_WITH_RACES + PATTERN_SLOTS  # in a file of that layout, before the checks
# As C integers, which Python cannot import.
_FIRST_SLOT, _PATTERN_SLOTS, _MOST_NUMBERS = FEATURES_WITH_RACES, PATTERN_SLOTS, MOST_NUMBERS


def slot_of(key: int) -> int:
    """A pattern is kept there, or in the slot beside it: the one with the lowest bit flipped."""
    return key & (_PATTERN_SLOTS - 1)


def check_of(key: int) -> int:
    """Never 0, which marks a free slot."""
    return key >> 49 | 1


class PriorWeights:
    def __init__(self, weights: Weights) -> None:
        self.has_patterns = weights.layout != LAYOUT
        layout, count = (PATTERNS_LAYOUT, PATTERN_WEIGHTS + PATTERN_SLOTS) if self.has_patterns else (LAYOUT, FEATURES)
        weights.require(layout, 2 * count)
        self._view = memoryview(weights.data)
        self.numbers = as_shorts(self._view)

    def find(self, key: int) -> int:
        """The index of a large pattern's weight, or 0 if it has none."""
        for probe in range(2):
            index = _FIRST_SLOT + (slot_of(key) ^ probe)
            if self.numbers[index + _PATTERN_SLOTS] == check_of(key):
                return index
        return 0


@functools.lru_cache(maxsize=4)
def prior_weights(weights: Weights) -> PriorWeights:
    return PriorWeights(weights)


@functools.cache
def shipped_priors(is_large_board: bool) -> PriorWeights:
    """Read when a search first needs them, so that a referee never does."""
    return PriorWeights(read_weights(LARGE_BOARD_FILE if is_large_board else SMALL_BOARD_FILE))


class Priors:
    """The board must not be stale. `last` is the opponent's last move, and `before` the seat's own."""

    def __init__(self, board: GoBoard, spare: GoBoard) -> None:
        self._board, self._features, self._patterns = board, Features(board, spare), LargePatterns(board)
        self.weights: PriorWeights | None = None  # for the shipped ones
        self._memory = Memory()
        self._numbers = self._memory.ints(MOST_NUMBERS)

    def begin(self, seat: int) -> PriorWeights:
        """Look at the position anew. Returns the weights in use."""
        if self.weights is None:
            self.weights = shipped_priors(self._board.size >= LARGE_BOARD)
        if self.weights.has_patterns:
            self._patterns.survey(seat)
            self._features.survey_races()
        return self.weights

    def rank(self, moves: MoveList, count: int, seat: int, before: int, last: int) -> int:
        """Give priors to the first `count` moves, which are points. Returns how many are neither eyes nor suicide."""
        weights = self.begin(seat)
        open_points, odds, best = 0, 0.0, EXCLUDED
        for index in range(count):
            total = EXCLUDED
            numbers = self._describe(weights, moves.items[index], seat, before, last)
            if numbers:
                total = 0
                for place in range(numbers):
                    total += weights.numbers[self._numbers[place]]
                total = min(max(total, -5000), 5000)  # a user's weights may be anything
                open_points += 1
                odds += exp(0.01 * total)
                best = max(best, total)
            moves.ranks[index] = total
        if not open_points:
            return 0
        average = log(odds / open_points)
        scale = PLAYOUTS_PER_PATTERN_UNIT if weights.has_patterns else PLAYOUTS_PER_UNIT
        least = min(int(100 * log(LEAST_CHANCE * odds)), best) if weights.has_patterns else EXCLUDED + 1
        for index in range(count):
            total = moves.ranks[index]
            moves.ranks[index] = int(AVERAGE_PRIOR + scale * (0.01 * total - average)) if total >= least else EXCLUDED
        return open_points

    def features_of(self, point: int, seat: int, before: int, last: int) -> list[int]:
        """After `begin`. Empty for a move that fills an eye, or is suicide."""
        count = self._describe(self.weights, point, seat, before, last) if self.weights else 0
        return [self._numbers[place] for place in range(count)]

    def feature_rows(self, moves: MoveList, count: int, seat: int, before: int, last: int) -> bytes:
        """The same for many moves: `MOST_NUMBERS` integers for each, filled up with 0."""
        weights, rows = self.begin(seat), bytearray(4 * MOST_NUMBERS * count)
        view = memoryview(rows)
        numbers = as_ints(view)
        for index in range(count):
            for place in range(self._describe(weights, moves.items[index], seat, before, last)):
                numbers[_MOST_NUMBERS * index + place] = self._numbers[place]
        return bytes(rows)

    def pattern_keys(self, point: int, seat: int, last: int) -> list[int]:
        self._patterns.survey(seat)
        self._patterns.read(point, last)
        return [self._patterns.keys[size] for size in range(PATTERN_KEYS) if self._patterns.keys[size]]

    def _describe(self, weights: PriorWeights, point: int, seat: int, before: int, last: int) -> int:
        """Write the indices of the move's weights to `_numbers`, and return their count."""
        if is_eye(self._board.surroundings[point], seat) or self._board.is_suicide(point, seat):
            return 0
        self._features.describe(point, seat, before, last)
        if weights.has_patterns:
            self._features.describe_races(point, seat)
        count = self._features.count
        copy_ints(self._numbers, self._features.numbers, count)
        if weights.has_patterns:
            self._patterns.read(point, last)
            count = self._add_patterns(weights, 0, SIZES, count)
            count = self._add_patterns(weights, SIZES, PATTERN_KEYS, count)
        return count

    def _add_patterns(self, weights: PriorWeights, first: int, end: int, count: int) -> int:
        """From small to large. Where one is unknown, so are all that contain it."""
        for size in range(first, end):
            self._numbers[count] = weights.find(self._patterns.keys[size]) if self._patterns.keys[size] else 0
            if not self._numbers[count]:
                break
            count += 1
        return count
