cimport cython

from zeitnot.games.kit.control cimport Control
from zeitnot.games.kit.fast_game cimport FastGame


@cython.final
cdef class CycleProbe:
    cdef FastGame _game
    cdef bint _has_key
    cdef int _plies
    cdef Outcomes _moves
    cdef object _random

    @cython.locals(count=int, index=int)
    cdef list _legal_moves(self)
    cdef object _position(self)
    @cython.locals(start=int, played=int)
    cdef bint _repeats(self, list loop, Control control) except -1
