"""The classical evaluation of checkers: the weighted features, plus a weight for each pattern that stands on the board.

Everything is seen from the side to move, as if it played up from squares 1-4. The main patterns are the ways in which
men fill each of nine overlapping windows of four rows by four columns.
"""

import array
import functools
from pathlib import Path

from zeitnot.games.checkers.bitboard import position_key
from zeitnot.games.checkers.features import FEATURE_COUNT, WEIGHTS, measure
from zeitnot.games.checkers.notation import squares
from zeitnot.games.checkers.steps import jumpers
from zeitnot.games.kit.intrinsics import Ints, as_ints, lowest_bit, popcount
from zeitnot.games.kit.memory import TABLES, Memory
from zeitnot.games.kit.model import Terms, Weights, read_weights
from zeitnot.games.kit.score_cache import ScoreCache

LAYOUT = "checkers-windows-1"
STAGES = 4
# Where each kind of weight starts, within a stage. The features come first.
PIECE_COUNTS = FEATURE_COUNT  # by the mover's, then the other's
KING_COUNTS = PIECE_COUNTS + 13 * 13  # the same, up to 3
THREATS = KING_COUNTS + 4 * 4  # by how many of the other's pieces could capture, up to 2
OPPOSITION = THREATS + 3  # between equal numbers, by who would have the last step were all to meet head on
KING_SQUARES = OPPOSITION + 2  # by bit, the mover's and then the other's
WINDOWS = KING_SQUARES + 2 * 35
STAGE_SIZE = WINDOWS + 9 * 3**8
UNTRAINED = [*WEIGHTS.values(), *[0] * (STAGE_SIZE - FEATURE_COUNT)]  # the weights of one stage
MOST_PATTERNS = 4 + 24 + 9
EVEN_ROWS = squares(*(number + 1 for number in range(32) if number // 4 % 2 == 0))

TERNARY = TABLES.ints(2 * 256)  # by seat, then by a folded window: its eight bits as digits in base 3
for _bits in range(256):
    for _bit, _place in enumerate((0, 1, 4, 5, 2, 3, 6, 7)):
        TERNARY[_bits] += (_bits >> _bit & 1) * int(3**_place)
        TERNARY[256 + _bits] += (_bits >> _bit & 1) * int(3 ** (7 - _place))


def _stage_of(pieces: int) -> int:
    return (pieces <= 18) + (pieces <= 12) + (pieces <= 7)


def _window(men: int, corner: int, seat: int) -> int:
    """The window whose lowest bit is `corner`, as a number in base 3."""
    bits = men >> corner & 0x6633
    return TERNARY[256 * seat + ((bits | bits >> 7) & 255)]


def _list_patterns(patterns: Ints, own: int, other: int, kings: int, seat: int) -> int:
    """Write the index of each pattern's weight, and return their count."""
    patterns[0] = PIECE_COUNTS + 13 * popcount(own) + popcount(other)
    patterns[1] = KING_COUNTS + 4 * min(popcount(own & kings), 3) + min(popcount(other & kings), 3)
    patterns[2] = THREATS + min(popcount(jumpers(other, own, kings, seat ^ 1)), 2)
    count = 3
    for row in range(3):
        for column in range(3):
            corner = 20 - 9 * row - column if seat else 9 * row + column
            filling = _window(own & ~kings, corner, seat) + 2 * _window(other & ~kings, corner, seat)
            patterns[count] = WINDOWS + 6561 * (3 * row + column) + filling
            count += 1
    if popcount(own) == popcount(other):
        patterns[count] = OPPOSITION + (popcount((own | other) & EVEN_ROWS) & 1)
        count += 1
    while kings:
        square = lowest_bit(kings)
        kings &= kings - 1
        patterns[count] = KING_SQUARES + (34 - square if seat else square) + (35 if other >> square & 1 else 0)
        count += 1
    return count


def terms_of(own: int, other: int, kings: int, seat: int, share: float) -> Terms:
    """What `CheckersEvaluator.evaluate` adds up, each taken `share` times."""
    memory = Memory()
    found = memory.ints(MOST_PATTERNS)
    measure(found, own, other, kings, seat)
    indices, factors = array.array("i"), array.array("f")
    for index in range(FEATURE_COUNT):
        if found[index]:
            indices.append(index)
            factors.append(share * found[index])
    for index in range(_list_patterns(found, own, other, kings, seat)):
        indices.append(found[index])
        factors.append(share)
    return _stage_of(popcount(own | other)), indices, factors


class CheckersEvaluator:
    """One set of weights, in thousandths of a man. Without any, it has the rough ones, and no patterns."""

    def __init__(self, weights: Weights | None) -> None:
        numbers = UNTRAINED * STAGES if weights is None else weights.integers(LAYOUT, STAGES * STAGE_SIZE)
        self._view = memoryview(array.array("i", numbers)).cast("B")
        self._weights = as_ints(self._view)
        self._cache = ScoreCache()

    def evaluate(self, found: Ints, own: int, other: int, kings: int, seat: int) -> int:
        """In hundredths of a man. `found` is room for `MOST_PATTERNS` numbers."""
        key = position_key(own, other, kings, seat)
        if self._cache.find(key):
            return self._cache.score
        start = STAGE_SIZE * _stage_of(popcount(own | other))
        measure(found, own, other, kings, seat)
        score = 0
        for index in range(FEATURE_COUNT):
            score += self._weights[start + index] * found[index]
        for index in range(_list_patterns(found, own, other, kings, seat)):
            score += self._weights[start + found[index]]
        score = (score + 5) // 10
        self._cache.keep(key, score)
        return score


@functools.lru_cache(maxsize=4)
def evaluator_for(weights: Weights | None) -> CheckersEvaluator:
    return CheckersEvaluator(weights)


SHIPPED = CheckersEvaluator(read_weights(Path(__file__).with_name("default.weights")))
