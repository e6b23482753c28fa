"""Evaluates chess positions with an NNUE.

Nothing is done as moves are played. An evaluation brings the sums of a view up to date by the squares that have changed
since that view was last used.
"""

import functools
from pathlib import Path

from zeitnot.games import chess
from zeitnot.games.chess.board import ChessBoard
from zeitnot.games.chess.codes import EMPTY, KING, PAWN
from zeitnot.games.chess.endgames import DRAWISH_SCALE, FULL_SCALE, faded, mating_lead, winning_scale
from zeitnot.games.kit.intrinsics import lowest_bit, popcount
from zeitnot.games.kit.memory import Memory
from zeitnot.games.kit.model import read_weights
from zeitnot.games.networks.nnue import BUCKETS, NNUE_UNITS, NnueSums, NnueWeights
from zeitnot.games.networks.nnue_layout import CHESS_LAYOUT

VIEWS = 4  # each side's, as it is and mirrored
BUCKET_PIECES = CHESS_LAYOUT.bucket_pieces


@functools.cache
def shipped_nnue() -> NnueWeights:
    return NnueWeights(read_weights(Path(chess.__file__).with_name("nnue.weights")), CHESS_LAYOUT)


class ChessNnue:
    """Serves one game at a time, as it is quickest where a position is much like the last."""

    def __init__(self, weights: NnueWeights) -> None:
        self._sums = NnueSums(weights, CHESS_LAYOUT, VIEWS)
        self._memory = Memory()
        # For each view, the board that its sums are for, as `ChessBoard` holds one.
        self._pieces, self._squares = self._memory.words(VIEWS * 14), self._memory.ints(VIEWS * 64)

    def evaluate(self, board: ChessBoard) -> int:
        """In hundredths of a pawn, for the side to move."""
        if self._sums.cache.find(board.key):
            return faded(board, self._sums.cache.score)
        score = self._compute(board)
        self._sums.cache.keep(board.key, score)
        return faded(board, score)

    def _compute(self, board: ChessBoard) -> int:
        """The evaluation before it fades."""
        if score := mating_lead(board):
            return score
        bucket = min((popcount(board.pieces[0] | board.pieces[1]) - 1) // BUCKET_PIECES, BUCKETS - 1)
        total = self._output(board, board.side, bucket)
        total += self._output(board, board.side ^ 1, bucket)
        score = self._sums.score(total, bucket)
        size = abs(score)
        scale = winning_scale(board, board.side if score > 0 else board.side ^ 1)
        if scale <= DRAWISH_SCALE:  # the network has learnt the milder cases
            size = size * scale // FULL_SCALE
        return size if score > 0 else -size

    def _output(self, board: ChessBoard, side: int, bucket: int) -> int:
        """Of the side's view."""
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
            self._sums.removed[removed] = (64 * ((old ^ side) - PAWN) + (square ^ flip)) * NNUE_UNITS
            removed += old != EMPTY
            self._sums.added[added] = (64 * ((new ^ side) - PAWN) + (square ^ flip)) * NNUE_UNITS
            added += new != EMPTY
        return self._sums.output(view, added, removed, bucket, side != board.side)
