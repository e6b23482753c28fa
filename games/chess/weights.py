"""One set of weights for the chess evaluation, in the form that it reads fastest."""

import functools
from pathlib import Path

from zeitnot.games.chess.codes import PAWN, rank_for
from zeitnot.games.chess.terms import STARTS, UNTRAINED
from zeitnot.games.kit.memory import Memory
from zeitnot.games.kit.model import Weights, read_weights

LAYOUT = "chess-tapered-1"
MAX_WEIGHT = 2000  # so that no phase of a likely sum outgrows its 16 bits
CACHE_SLOTS = 1 << 15
MATERIAL, PAWN_SQUARES = STARTS["material"], STARTS["pawn_squares"]


def square_term(piece: int, square: int) -> int:
    file, rank = square & 7, rank_for(square, piece & 1)
    return PAWN_SQUARES + 32 * ((piece - PAWN) >> 1) + 4 * rank + min(file, 7 - file)


def material_term(piece: int) -> int:
    return MATERIAL + ((piece - PAWN) >> 1)


class PackedWeights:
    """A weight is one integer, the middlegame's plus 65,536 times the endgame's, so one addition serves both."""

    def __init__(self, weights: Weights) -> None:
        numbers = weights.integers(LAYOUT, len(UNTRAINED))
        if max(map(abs, numbers)) > MAX_WEIGHT:
            raise ValueError(f"a weight of chess must be within {MAX_WEIGHT / 100:g} pawns of zero")
        self._memory = Memory()
        self.terms = self._memory.ints(len(numbers) // 2)
        self.placements = self._memory.ints(14 * 64)  # by piece, then square: material and square together, for White
        self.cache = self._memory.words(CACHE_SLOTS)  # recent evaluations: 48 bits of a key, then 16 of its score
        self.structures = self._memory.words(CACHE_SLOTS // 4)  # 32 bits of a key, then a packed sum of pawn terms
        for term in range(len(numbers) // 2):
            self.terms[term] = numbers[2 * term] + 65536 * numbers[2 * term + 1]
        for piece in range(PAWN, 14):
            for square in range(64):
                weight = self.terms[material_term(piece)] + self.terms[square_term(piece, square)]
                self.placements[64 * piece + square] = -weight if piece & 1 else weight
        self.is_filled = True


@functools.lru_cache(maxsize=4)
def packed(weights: Weights) -> PackedWeights:
    return PackedWeights(weights)


SHIPPED = PackedWeights(read_weights(Path(__file__).with_name("default.weights")))
ROUGH = Weights.of_integers(LAYOUT, UNTRAINED)  # packed only if they are asked for
