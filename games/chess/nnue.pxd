cimport cython
from libc.stdint cimport int64_t, uint64_t

from zeitnot.games.chess.codes cimport EMPTY, KING, PAWN
from zeitnot.games.kit.intrinsics cimport Ints, Words, lowest_bit, popcount
from zeitnot.games.kit.memory cimport Memory
from zeitnot.games.networks.nnue cimport BUCKETS, NNUE_UNITS, NnueSums

cdef int VIEWS, BUCKET_PIECES


@cython.final
cdef class ChessNnue:
    cdef NnueSums _sums
    cdef Memory _memory
    cdef Words _pieces
    cdef Ints _squares

    @cython.locals(score=int)
    cdef inline int evaluate(self, ChessBoard board) noexcept
    @cython.locals(score=int, bucket=int, total=int64_t, size=int, scale=int)
    cdef int _compute(self, ChessBoard board) noexcept
    @cython.locals(
        mirrored=int, view=int, flip=int, changed=uint64_t, piece=int, added=int, removed=int, square=int, old=int,
        new=int,
    )
    cdef inline int _output(self, ChessBoard board, int side, int bucket) noexcept
