cimport cython
from libc.stdint cimport int64_t, uint64_t

from zeitnot.games.chess.codes cimport EMPTY, KING, PAWN
from zeitnot.games.kit.intrinsics cimport Ints, Words, as_shorts, lowest_bit, popcount
from zeitnot.games.kit.memory cimport Memory
from zeitnot.games.kit.score_cache cimport ScoreCache

cdef extern from "zeitnot/games/chess/nnue.h":
    bint has_avx2() noexcept
    int change_and_weigh(
        bint uses_avx2, short* sums, int start, short* weights, int* added, int added_count, int* removed,
        int removed_count, int outputs,
    ) noexcept

cdef int UNITS, BIAS_ROW, BUCKETS, ROW_ONE, OUTPUTS_START, BIASES_START, OUTPUT_SCORE, OUTPUT_DIVISOR, VIEWS
cdef int MAX_NNUE_SCORE


@cython.final
cdef class NnueWeights:
    cdef object _block
    cdef short* numbers
    cdef ScoreCache cache
    cdef readonly bint is_filled

    @cython.locals(index=int)
    cdef int _check(self, int start, int stop, int most) except -1


@cython.final
cdef class NnueEvaluator:
    cdef NnueWeights weights
    cdef bint _uses_avx2
    cdef Memory _memory
    cdef object _block
    cdef short* _sums
    cdef Words _pieces
    cdef Ints _squares, _added, _removed

    @cython.locals(score=int)
    cdef inline int evaluate(self, ChessBoard board) noexcept
    @cython.locals(score=int, bucket=int, outputs=int, total=int64_t, size=int, scale=int)
    cdef int _compute(self, ChessBoard board) noexcept
    @cython.locals(
        mirrored=int, view=int, flip=int, changed=uint64_t, piece=int, added=int, removed=int, square=int, old=int,
        new=int,
    )
    cdef inline int _output(self, ChessBoard board, int side, int outputs) noexcept
