cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.intrinsics cimport prefetch

cdef int UNBOUNDED, NO_MOVE


@cython.final
cdef class Bounds:
    cdef Memory _memory
    cdef uint64_t* _words
    cdef uint64_t _buckets, _max_buckets, _mask, _entries
    cdef int lower, upper, move

    @cython.locals(index=uint64_t)
    cdef inline uint64_t _bucket(self, uint64_t key) noexcept
    cdef void expect(self, uint64_t key) noexcept
    @cython.locals(first=uint64_t, data=uint64_t, place=int)
    cdef void probe(self, uint64_t key) noexcept
    @cython.locals(first=uint64_t, slot=uint64_t, data=uint64_t, place=int)
    cdef void store(self, uint64_t key, int lower, int upper, int move, int effort) noexcept
    @cython.locals(half=uint64_t, old=uint64_t, added=uint64_t, key=uint64_t, data=uint64_t, leaves=uint64_t, place=int)
    cdef void _split(self) noexcept
