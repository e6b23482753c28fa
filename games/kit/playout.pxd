cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.intrinsics cimport random_below


cdef class Playout:
    cdef Control control
    cdef uint64_t* random
    cdef bint informed
    cdef int* trace
    cdef int length, room
    cdef Memory _memory

    cdef void note(self, int move, int seat) noexcept
    @cython.locals(total=int, index=int)
    cdef int draw(self, int* weights, int count) noexcept
