cimport cython
from libc.math cimport exp, log

from zeitnot.games.kit.fast_game cimport EXCLUDED, MoveList
from zeitnot.games.kit.memory cimport TABLES

cdef int* WEIGHTS
cdef double PLAYOUTS_PER_UNIT, AVERAGE_PRIOR


@cython.final
cdef class Priors:
    cdef GoBoard _board
    cdef Features _features

    @cython.locals(features=Features, open_points=int, index=int, total=int, place=int, odds=double, average=double)
    cdef int rank(self, MoveList moves, int count, int seat, int before, int last) except -1
    @cython.locals(count=int, place=int)
    cdef list features_of(self, int point, int seat, int before, int last)
    cdef bint _describe(self, int point, int seat, int before, int last) noexcept
