cimport cython
from libc.stdint cimport int64_t, uint64_t

from zeitnot.games.kit.intrinsics cimport as_words, prefetch, wrap
from zeitnot.games.kit.memory cimport Memory

# Another process may write between two reads, so the compiler must keep to the reads that the source makes.
cdef extern from *:
    """typedef volatile uint64_t zn_shared_word;"""
    ctypedef uint64_t SharedWord "zn_shared_word"

cdef int LOWER, UPPER, HEURISTIC
cdef int64_t SCORE_OFFSET
cdef uint64_t SCRAMBLE, CLAIM_SLOTS


@cython.final
cdef class TranspositionTable:
    cdef Memory _memory
    cdef object _block
    cdef MoveCodes _codes
    cdef SharedWord* _words
    cdef uint64_t _mask, _salt, _claims
    cdef int _age
    cdef readonly bint is_shared
    cdef int move, depth, flags
    cdef int64_t score

    @cython.locals(index=Py_ssize_t)
    cpdef int warm(self) except -1
    @cython.locals(index=Py_ssize_t)
    cpdef int clear(self) except -1
    cdef inline void expect(self, uint64_t key) noexcept
    @cython.locals(slot=uint64_t, data=uint64_t, check=uint64_t)
    cdef bint probe(self, uint64_t key) noexcept
    @cython.locals(slot=uint64_t, data=uint64_t, check=uint64_t, packed=uint64_t)
    cdef void store(self, uint64_t key, int move, int64_t score, int depth, int flags) noexcept
    @cython.locals(detail=uint64_t)
    cdef inline uint64_t _mark(self, uint64_t key, int move, int depth) noexcept
    @cython.locals(mark=uint64_t)
    cdef bint claim(self, uint64_t key, int move, int depth) noexcept
    @cython.locals(mark=uint64_t)
    cdef void release(self, uint64_t key, int move, int depth) noexcept
