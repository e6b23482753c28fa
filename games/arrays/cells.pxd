cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.fast_game cimport FastGame


@cython.final
cdef class CellReader:
    cdef readonly int count
    cdef readonly bint is_compiled
    cdef FastGame _source
    cdef object _game, _scale
    cdef bint _has_own_seat

    @cython.locals(index=int, numbers=list)
    cdef int fill(self, uint64_t* cells) except -1
