"""The sums of an NNUE, whose shape `nnue_layout.py` describes. Each game lists the rows by which they change.

All of it is in integers, so a score depends neither on the positions before it nor on the processor.
"""

import functools
import mmap
import struct
from operator import add, sub

from zeitnot.games.kit.intrinsics import IN_C, Ints, Shorts, as_shorts
from zeitnot.games.kit.memory import Memory
from zeitnot.games.kit.model import Weights
from zeitnot.games.kit.score_cache import ScoreCache
from zeitnot.games.networks import nnue_layout
from zeitnot.games.networks.nnue_layout import NnueLayout

NNUE_UNITS, BUCKETS, ROW_ONE = nnue_layout.UNITS, nnue_layout.BUCKETS, nnue_layout.ROW_ONE
OUTPUT_SCORE, OUTPUT_DIVISOR = nnue_layout.OUTPUT_SCORE, nnue_layout.OUTPUT_ONE * ROW_ONE**2
MAX_NNUE_SCORE = 0x7FFF
MAX_CHANGES = 64  # rows to add at once, and as many to remove
NNUE_VECTORS = True  # may be turned off, to compare the two ways

if not IN_C:  # nnue.h defines these for compiled code

    def nnue_has_avx2() -> bool:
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
        values = sums[start : start + NNUE_UNITS].tolist()
        for change, rows in ((add, added[:added_count]), (sub, removed[:removed_count])):
            for row in rows:
                values = list(map(change, values, weights[row : row + NNUE_UNITS]))
        struct.pack_into(f"{NNUE_UNITS}h", sums, 2 * start, *values)
        factors = weights[outputs : outputs + NNUE_UNITS]
        return sum(
            min(value, ROW_ONE) ** 2 * factor for value, factor in zip(values, factors, strict=True) if value > 0
        )


class NnueWeights:
    """The numbers of a file, once it is sure that no sum of them overflows."""

    def __init__(self, weights: Weights, layout: NnueLayout) -> None:
        weights.require(layout.name, 2 * layout.weight_count)
        self._block = memoryview(mmap.mmap(-1, len(weights.data)))  # so that each row starts at a cache line
        self._block[:] = weights.data
        self.numbers = as_shorts(self._block)
        self.outputs_start, self.biases_start = layout.outputs_start, layout.biases_start
        self._check(layout.game, 0, self.outputs_start, nnue_layout.MAX_ROW_WEIGHT)
        self._check(layout.game, self.outputs_start, self.biases_start, nnue_layout.MAX_OUTPUT_WEIGHT)
        self.cache = ScoreCache()
        self.layout = layout

    def _check(self, game: str, start: int, stop: int, most: int) -> int:
        for index in range(start, stop):
            if not -most <= self.numbers[index] <= most:
                raise ValueError(f"weight {index} of this {game} network must be within {most} of zero")
        return 0


@functools.lru_cache(maxsize=4)
def checked_nnue(weights: Weights, layout: NnueLayout) -> NnueWeights:
    return NnueWeights(weights, layout)


class NnueSums:
    """Those of some views, each of an empty board at first. `added` and `removed` take the offsets of rows."""

    def __init__(self, weights: NnueWeights, layout: NnueLayout, views: int) -> None:
        if not isinstance(weights, NnueWeights) or weights.layout is not layout:
            raise TypeError(f"an evaluator needs the NnueWeights of {layout.game}")
        self._weights = weights
        self.cache = self._weights.cache
        self._uses_avx2 = NNUE_VECTORS and nnue_has_avx2()
        self._memory = Memory()
        self._sums = self._memory.shorts(views * NNUE_UNITS)
        self.added, self.removed = self._memory.ints(MAX_CHANGES), self._memory.ints(MAX_CHANGES)
        self._start(views)

    def _start(self, views: int) -> None:
        common_row = self._weights.outputs_start - NNUE_UNITS
        for view in range(views):
            for unit in range(NNUE_UNITS):
                self._sums[view * NNUE_UNITS + unit] = self._weights.numbers[common_row + unit]

    def output(self, view: int, added: int, removed: int, bucket: int, is_waiting: bool) -> int:
        """Of a view, once that many rows are added and removed. `is_waiting` is for that of the side not to move."""
        outputs = self._weights.outputs_start + (2 * bucket + is_waiting) * NNUE_UNITS
        return change_and_weigh(
            self._uses_avx2,
            self._sums,
            view * NNUE_UNITS,
            self._weights.numbers,
            self.added,
            added,
            self.removed,
            removed,
            outputs,
        )

    def score(self, total: int, bucket: int) -> int:
        """In hundredths of a pawn or man, for the side to move. `total` is the sum of the two views' outputs."""
        score = total * OUTPUT_SCORE // OUTPUT_DIVISOR + self._weights.numbers[self._weights.biases_start + bucket]
        return max(-MAX_NNUE_SCORE, min(score, MAX_NNUE_SCORE))
