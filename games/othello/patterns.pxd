cimport cython
from libc.stdint cimport uint8_t, uint64_t

from zeitnot.games.kit.intrinsics cimport Ints, as_bytes, as_ints, bit, popcount
from zeitnot.games.kit.memory cimport TABLES
from zeitnot.games.kit.score_cache cimport ScoreCache

ctypedef uint64_t[12] Shapes

cdef int MOST_MOVES, OWN_MOVES, OTHER_MOVES, DISCS, TERMS, _STAGES, _STAGE_SIZE, _STEP
cdef int* WORD_STARTS
cdef uint64_t* ROW_SHARES

@cython.locals(discs=int)
cdef void _add_share(int row, int column_bit, int word, uint64_t share) noexcept
cdef inline int _stage_of(int discs) noexcept
cdef inline uint64_t _shares(uint64_t discs, Py_ssize_t word) noexcept
@cython.locals(word=Py_ssize_t)
cdef inline void _read_shapes(uint64_t own, uint64_t other, uint64_t* words) noexcept
@cython.locals(words=Shapes, indices=Ints, index=int)
cdef tuple terms_of(uint64_t own, uint64_t other, object shared)


@cython.final
cdef class Patterns:
    cdef object _view
    cdef uint8_t* _weights
    cdef ScoreCache _cache

    @cython.locals(key=uint64_t, score=int)
    cdef int recall(self, uint64_t own, uint64_t other, uint64_t own_moves) noexcept
    @cython.locals(words=Shapes, discs=int, stage=Py_ssize_t, total=int, word=int, start=Py_ssize_t, numbers=uint64_t)
    cdef int evaluate(self, uint64_t own, uint64_t other, uint64_t own_moves) noexcept
