"""Evaluates checkers positions with an NNUE.

Nothing is done as moves are played. An evaluation brings the sums up to date by what has changed since the last one.
"""

import functools
from pathlib import Path

from zeitnot.games.checkers import notation
from zeitnot.games.checkers.bitboard import position_key
from zeitnot.games.kit.intrinsics import lowest_bit, popcount
from zeitnot.games.kit.memory import Memory
from zeitnot.games.kit.model import read_weights
from zeitnot.games.networks.nnue import NNUE_UNITS, NnueSums, NnueWeights
from zeitnot.games.networks.nnue_layout import CHECKERS_LAYOUT

BUCKET_PIECES = CHECKERS_LAYOUT.bucket_pieces


@functools.cache
def shipped_nnue() -> NnueWeights:
    return NnueWeights(read_weights(Path(notation.__file__).with_name("nnue.weights")), CHECKERS_LAYOUT)


def _row(kind: int, square: int, seat: int) -> int:
    """The offset of a piece's row in the seat's view. `square` is a bit's index."""
    return (32 * kind + ((square - square // 9) ^ 31 * seat)) * NNUE_UNITS


class CheckersNnue:
    """Serves one game at a time, as it is quickest where a position is much like the last."""

    def __init__(self, weights: NnueWeights) -> None:
        self._sums = NnueSums(weights, CHECKERS_LAYOUT, 2)
        self._memory = Memory()
        self._pieces = self._memory.words(2 * 4)  # by seat and then by kind: the board that the view's sums are for
        self._added = self._removed = 0  # how many rows are listed

    def evaluate(self, own: int, other: int, kings: int, seat: int) -> int:
        """In hundredths of a man, for the side to move."""
        key = position_key(own, other, kings, seat)
        if self._sums.cache.find(key):
            return self._sums.cache.score
        bucket = (popcount(own | other) - 1) // BUCKET_PIECES
        total = self._output(own, other, kings, seat, bucket, False)
        total += self._output(other, own, kings, seat ^ 1, bucket, True)
        score = self._sums.score(total, bucket)
        self._sums.cache.keep(key, score)
        return score

    def _output(self, own: int, other: int, kings: int, seat: int, bucket: int, is_waiting: bool) -> int:
        """Of the view of the seat that has the pieces `own`."""
        self._added = self._removed = 0
        self._list_changes(0, own & ~kings, seat)
        self._list_changes(1, other & ~kings, seat)
        self._list_changes(2, own & kings, seat)
        self._list_changes(3, other & kings, seat)
        return self._sums.output(seat, self._added, self._removed, bucket, is_waiting)

    def _list_changes(self, kind: int, pieces: int, seat: int) -> None:
        earlier = self._pieces[4 * seat + kind]
        self._pieces[4 * seat + kind] = pieces
        come, gone = pieces & ~earlier, earlier & ~pieces
        while come:
            self._sums.added[self._added] = _row(kind, lowest_bit(come), seat)
            self._added += 1
            come &= come - 1
        while gone:
            self._sums.removed[self._removed] = _row(kind, lowest_bit(gone), seat)
            self._removed += 1
            gone &= gone - 1
