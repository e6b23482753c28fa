"""Othello's trained evaluation, after Buro's Logistello: a weight for every way to fill each of a few shapes.

A shape's squares are the digits of a number in base 3: 0 is empty, 1 the side to move and 2 its opponent.
"""

from __future__ import annotations

import array

from zeitnot.games.kit.intrinsics import as_bytes, as_ints, bit, popcount
from zeitnot.games.kit.memory import TABLES
from zeitnot.games.kit.model import Weights
from zeitnot.games.kit.score_cache import ScoreCache
from zeitnot.games.othello.bitboard import discs_key, legal_squares

LAYOUT = "othello patterns 1"
SHAPE_NAMES = (
    "a1 b1 c1 d1 e1 f1 g1 h1 b2 g2",
    "a1 b1 c1 a2 b2 c2 a3 b3 c3",
    "a2 b2 c2 d2 e2 f2 g2 h2",
    "a3 b3 c3 d3 e3 f3 g3 h3",
    "a4 b4 c4 d4 e4 f4 g4 h4",
    "a1 b2 c3 d4 e5 f6 g7 h8",
    "b1 c2 d3 e4 f5 g6 h7",
    "c1 d2 e3 f4 g5 h6",
    "d1 e2 f3 g4 h5",
    "e1 f2 g3 h4",
    "a1 b1 c1 d1 e1 a2 b2 c2 d2 e2",  # the one shape that is not its own mirror image
)
SHAPES = [["abcdefgh".index(name[0]) + 8 * int(name[1]) - 8 for name in names.split()] for names in SHAPE_NAMES]
MOST_MOVES = 20  # more count as this many
STAGES = 12
STEP = 16  # hundredths of a disc. A weight is a byte: 128 plus so many steps

# The weights of a stage: those of each shape, then by the moves of each side, then by the number of discs.
STARTS = [sum([int(3 ** len(shape)) for shape in SHAPES[:count]]) for count in range(len(SHAPES) + 1)]
OWN_MOVES = STARTS[len(SHAPES)]
OTHER_MOVES = OWN_MOVES + MOST_MOVES + 1
DISCS = OTHER_MOVES + MOST_MOVES + 1
STAGE_SIZE = DISCS + 65
TERMS = 12 * 4 + 3
_STAGES, _STAGE_SIZE, _STEP = STAGES, STAGE_SIZE, STEP  # as C integers, which Python cannot import

# One word holds the numbers of a shape's four rotations, in 16 bits each. The last shape's mirror image has a word too.
WORD_STARTS = TABLES.ints(12)
ROW_SHARES = TABLES.words(8 * 256 * 12)  # by row, its own discs and word: what they add to the word


def transposed(square: int) -> int:
    return 8 * (square % 8) + square // 8


def rotated(square: int) -> int:
    return transposed(square) ^ 7


def _fill_shares() -> None:
    for word, shape in enumerate([*SHAPES, [transposed(square) for square in SHAPES[10]]]):
        WORD_STARTS[word] = STARTS[min(word, 10)]
        shares = [0] * 64
        for lane in range(4):
            for digit, square in enumerate(shape):
                shares[square] += int(3**digit) * bit(16 * lane)
            shape = [rotated(square) for square in shape]
        for square in range(64):
            _add_share(square // 8, 1 << square % 8, word, shares[square])


def _add_share(row: int, column_bit: int, word: int, share: int) -> None:
    for discs in range(256 * row, 256 * row + column_bit):
        ROW_SHARES[12 * (discs + column_bit) + word] = ROW_SHARES[12 * discs + word] + share


_fill_shares()


def _stage_of(discs: int) -> int:
    return min(max(discs - 5, 0) // 5, _STAGES - 1)


def _shares(discs: int, word: int) -> int:
    """Written out, so that the compiler finds the rows once, and adds several words at a time."""
    return (
        ROW_SHARES[12 * (0x000 | discs >> 0 & 255) + word]
        + ROW_SHARES[12 * (0x100 | discs >> 8 & 255) + word]
        + ROW_SHARES[12 * (0x200 | discs >> 16 & 255) + word]
        + ROW_SHARES[12 * (0x300 | discs >> 24 & 255) + word]
        + ROW_SHARES[12 * (0x400 | discs >> 32 & 255) + word]
        + ROW_SHARES[12 * (0x500 | discs >> 40 & 255) + word]
        + ROW_SHARES[12 * (0x600 | discs >> 48 & 255) + word]
        + ROW_SHARES[12 * (0x700 | discs >> 56 & 255) + word]
    )


def _read_shapes(own: int, other: int, words: list[int]) -> None:
    for word in range(12):
        words[word] = _shares(own, word) + 2 * _shares(other, word)


def terms_of(own: int, other: int, shared: array.array[int]) -> tuple[int, array.array[int]]:
    """The stage, and the weights that `Patterns.evaluate` adds up. Each is given as its entry in `shared`."""
    words = [0] * 12
    _read_shapes(own, other, words)
    result = array.array("i", bytes(4 * TERMS))
    view = memoryview(result).cast("B")
    indices = as_ints(view)
    for index in range(48):
        indices[index] = WORD_STARTS[index >> 2] + (words[index >> 2] >> 16 * (index & 3) & 0xFFFF)
    indices[48] = OWN_MOVES + min(popcount(legal_squares(own, other)), MOST_MOVES)
    indices[49] = OTHER_MOVES + min(popcount(legal_squares(other, own)), MOST_MOVES)
    indices[50] = DISCS + popcount(own | other)
    for index in range(TERMS):
        indices[index] = shared[indices[index]]
    return _stage_of(popcount(own | other)), result


class Patterns:
    def __init__(self, weights: Weights) -> None:
        weights.require(LAYOUT, STAGES * STAGE_SIZE)
        self._view = memoryview(weights.data)
        self._weights = as_bytes(self._view)
        self._cache = ScoreCache()

    def recall(self, own: int, other: int, own_moves: int) -> int:
        """`evaluate`, for a position that is likely to be asked for again."""
        key = discs_key(own, other)
        if self._cache.find(key):
            return self._cache.score
        score = self.evaluate(own, other, own_moves)
        self._cache.keep(key, score)
        return score

    def evaluate(self, own: int, other: int, own_moves: int) -> int:
        """The final margin to expect, in hundredths of a disc."""
        words = [0] * 12
        _read_shapes(own, other, words)
        discs = popcount(own | other)
        stage = _stage_of(discs) * _STAGE_SIZE
        total = self._weights[stage + DISCS + discs]
        for word in range(12):
            start, numbers = stage + WORD_STARTS[word], words[word]
            total += self._weights[start + (numbers & 0xFFFF)] + self._weights[start + (numbers >> 16 & 0xFFFF)]
            total += self._weights[start + (numbers >> 32 & 0xFFFF)] + self._weights[start + (numbers >> 48)]
        total += self._weights[stage + OWN_MOVES + min(popcount(own_moves), MOST_MOVES)]
        total += self._weights[stage + OTHER_MOVES + min(popcount(legal_squares(other, own)), MOST_MOVES)]
        return _STEP * (total - 128 * TERMS)
