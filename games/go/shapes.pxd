cimport cython
from libc.stdint cimport uint8_t

from zeitnot.games.kit.memory cimport TABLES

cdef uint8_t* VERDICTS

@cython.locals(places=int, place=int, seen=int)
cdef int good_shape_places(GoBoard board, int stone, int seat) noexcept
@cython.locals(own=int, enemy=int)
cdef inline int _colour(int seen, int place) noexcept
cdef inline int _corner(int seen, int side, int turn) noexcept
@cython.locals(side=int, turn=int)
cdef bint _has_shape(int seen) noexcept
@cython.locals(
    front=int, near=int, back=int, far=int, front_near=int, front_far=int, back_near=int, enemy=int, is_own=bint
)
cdef bint _fits(int seen, int side, int turn) noexcept
