cimport cython
from libc.stdint cimport int64_t

from zeitnot.games.kit.intrinsics cimport Ints, as_shorts
from zeitnot.games.kit.memory cimport Memory
from zeitnot.games.kit.score_cache cimport ScoreCache

cdef extern from "zeitnot/games/networks/nnue.h":
    bint nnue_has_avx2 "has_avx2" () noexcept
    int change_and_weigh(
        bint uses_avx2, short* sums, int start, short* weights, int* added, int added_count, int* removed,
        int removed_count, int outputs,
    ) noexcept

cdef int NNUE_UNITS, BUCKETS, ROW_ONE, OUTPUT_SCORE, OUTPUT_DIVISOR, MAX_NNUE_SCORE, MAX_CHANGES


@cython.final
cdef class NnueWeights:
    cdef object _block
    cdef short* numbers
    cdef int outputs_start, biases_start
    cdef ScoreCache cache
    cdef readonly object layout

    @cython.locals(index=int)
    cdef int _check(self, str game, int start, int stop, int most) except -1


@cython.final
cdef class NnueSums:
    cdef NnueWeights _weights
    cdef ScoreCache cache
    cdef bint _uses_avx2
    cdef short* _sums
    cdef Memory _memory
    cdef Ints added, removed

    @cython.locals(common_row=int, view=int, unit=int)
    cdef void _start(self, int views) noexcept
    @cython.locals(outputs=int)
    cdef int output(self, int view, int added, int removed, int bucket, bint is_waiting) noexcept
    @cython.locals(score=int)
    cdef int score(self, int64_t total, int bucket) noexcept
