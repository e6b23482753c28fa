cimport cython
from libc.stdint cimport int64_t, uint64_t

cdef int CACHED_SCORES
cdef int64_t SCORE_BASE


@cython.final
cdef class ScoreCache:
    cdef Memory _memory
    cdef uint64_t* _words
    cdef int score

    @cython.locals(slot=uint64_t)
    cdef bint find(self, uint64_t key) noexcept
    @cython.locals(slot=uint64_t)
    cdef void keep(self, uint64_t key, int score) noexcept
