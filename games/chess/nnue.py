"""Evaluates chess positions with a network, whose shape `nnue_layout.py` describes.

Nothing is done as moves are played. An evaluation brings the sums of a view up to date by the squares that have changed
since that view was last used. All of it is in integers, so a score depends neither on the positions before it nor on
the processor.
"""

import functools
import mmap
import struct
from operator import add, sub
from pathlib import Path

from zeitnot.games.chess import nnue_layout
from zeitnot.games.chess.board import ChessBoard
from zeitnot.games.chess.codes import EMPTY, KING, PAWN
from zeitnot.games.chess.endgames import DRAWISH_SCALE, FULL_SCALE, faded, mating_lead, winning_scale
from zeitnot.games.kit.intrinsics import IN_C, Ints, Shorts, as_shorts, lowest_bit, popcount
from zeitnot.games.kit.memory import Memory
from zeitnot.games.kit.model import Weights, read_weights
from zeitnot.games.kit.score_cache import ScoreCache

UNITS, BIAS_ROW, BUCKETS, ROW_ONE = nnue_layout.UNITS, nnue_layout.BIAS_ROW, nnue_layout.BUCKETS, nnue_layout.ROW_ONE
OUTPUTS_START, BIASES_START = nnue_layout.OUTPUTS_START, nnue_layout.BIASES_START
OUTPUT_SCORE, OUTPUT_DIVISOR = nnue_layout.OUTPUT_SCORE, nnue_layout.OUTPUT_ONE * ROW_ONE**2
VIEWS = 4  # each side's, as it is and mirrored
MAX_NNUE_SCORE = 0x7FFF
NNUE_VECTORS = True  # may be turned off, to compare the two ways

if not IN_C:  # nnue.h defines these for compiled code

    def has_avx2() -> bool:
        return False

    def change_and_weigh(
        uses_avx2: bool,
        sums: Shorts,
        start: int,
        weights: Shorts,
        added: Ints,
        added_count: int,
        removed: Ints,
        removed_count: int,
        outputs: int,
    ) -> int:
        """Changes the sums from `start` on by some rows, and returns their output. Rows and `outputs` are offsets."""
        values = sums[start : start + UNITS].tolist()
        for change, rows in ((add, added[:added_count]), (sub, removed[:removed_count])):
            for row in rows:
                values = list(map(change, values, weights[row : row + UNITS]))
        struct.pack_into(f"{UNITS}h", sums, 2 * start, *values)
        factors = weights[outputs : outputs + UNITS]
        return sum(
            min(value, ROW_ONE) ** 2 * factor for value, factor in zip(values, factors, strict=True) if value > 0
        )


class NnueWeights:
    """The numbers of a file, once it is sure that no sum of them overflows."""

    def __init__(self, weights: Weights) -> None:
        weights.require(nnue_layout.NNUE_LAYOUT, 2 * nnue_layout.WEIGHT_COUNT)
        self._block = memoryview(mmap.mmap(-1, len(weights.data)))  # so that each row starts at a cache line
        self._block[:] = weights.data
        self.numbers = as_shorts(self._block)
        self._check(0, OUTPUTS_START, nnue_layout.MAX_ROW_WEIGHT)
        self._check(OUTPUTS_START, BIASES_START, nnue_layout.MAX_OUTPUT_WEIGHT)
        self.cache = ScoreCache()
        self.is_filled = True

    def _check(self, start: int, stop: int, most: int) -> int:
        for index in range(start, stop):
            if not -most <= self.numbers[index] <= most:
                raise ValueError(f"weight {index} of this chess network must be within {most} of zero")
        return 0


@functools.lru_cache(maxsize=4)
def checked_nnue(weights: Weights) -> NnueWeights:
    return NnueWeights(weights)


@functools.cache
def shipped_nnue() -> NnueWeights:
    return NnueWeights(read_weights(Path(nnue_layout.__file__).with_name("nnue.weights")))


class NnueEvaluator:
    """Serves one game at a time, as it is quickest where a position is much like the last."""

    def __init__(self, weights: NnueWeights) -> None:
        if not isinstance(weights, NnueWeights) or not weights.is_filled:
            raise TypeError("an evaluator needs NnueWeights")
        self.weights = weights
        self._uses_avx2 = NNUE_VECTORS and has_avx2()
        self._memory = Memory()
        self._block = memoryview(bytearray(2 * VIEWS * UNITS))
        self._sums = as_shorts(self._block)
        # For each view, the board that its sums are for, as `ChessBoard` holds one. At first that is empty.
        self._pieces, self._squares = self._memory.words(VIEWS * 14), self._memory.ints(VIEWS * 64)
        self._added, self._removed = self._memory.ints(64), self._memory.ints(64)
        for index in range(VIEWS * UNITS):
            self._sums[index] = self.weights.numbers[BIAS_ROW * UNITS + index % UNITS]

    def evaluate(self, board: ChessBoard) -> int:
        """In hundredths of a pawn, for the side to move."""
        if self.weights.cache.find(board.key):
            return faded(board, self.weights.cache.score)
        score = self._compute(board)
        self.weights.cache.keep(board.key, score)
        return faded(board, score)

    def _compute(self, board: ChessBoard) -> int:
        """The evaluation before it fades."""
        if score := mating_lead(board):
            return score
        bucket = min((popcount(board.pieces[0] | board.pieces[1]) - 1) >> 2, BUCKETS - 1)
        outputs = OUTPUTS_START + 2 * bucket * UNITS
        total = self._output(board, board.side, outputs)
        total += self._output(board, board.side ^ 1, outputs + UNITS)
        score = total * OUTPUT_SCORE // OUTPUT_DIVISOR + self.weights.numbers[BIASES_START + bucket]
        size = min(abs(score), MAX_NNUE_SCORE)
        scale = winning_scale(board, board.side if score > 0 else board.side ^ 1)
        if scale <= DRAWISH_SCALE:  # the network has learnt the milder cases
            size = size * scale // FULL_SCALE
        return size if score > 0 else -size

    def _output(self, board: ChessBoard, side: int, outputs: int) -> int:
        """Of the side's view, by the output weights that start at `outputs`."""
        mirrored = lowest_bit(board.pieces[KING + side]) >> 2 & 1
        view, flip = 2 * side + mirrored, 56 * side | 7 * mirrored
        changed = 0
        for piece in range(PAWN, 14):
            changed |= board.pieces[piece] ^ self._pieces[14 * view + piece]
            self._pieces[14 * view + piece] = board.pieces[piece]
        added = removed = 0
        while changed:
            square = lowest_bit(changed)
            changed &= changed - 1
            old, new = self._squares[64 * view + square], board.squares[square]
            self._squares[64 * view + square] = new
            # The row of an empty square is written and then overwritten, which is quicker than a branch.
            self._removed[removed] = (64 * ((old ^ side) - PAWN) + (square ^ flip)) * UNITS
            removed += old != EMPTY
            self._added[added] = (64 * ((new ^ side) - PAWN) + (square ^ flip)) * UNITS
            added += new != EMPTY
        return change_and_weigh(
            self._uses_avx2,
            self._sums,
            view * UNITS,
            self.weights.numbers,
            self._added,
            added,
            self._removed,
            removed,
            outputs,
        )
