cimport cython

from zeitnot.games.kit.control cimport Control
from zeitnot.games.kit.memory cimport Memory
from zeitnot.games.kit.playout cimport Playout

cdef int STYLES


@cython.final
cdef class Ownership:
    cdef int playouts, black_wins
    cdef GoBoard _board, _spare
    cdef PlayoutPolicy _policy
    cdef Playout _playout
    cdef Memory _memory
    cdef int* _totals
    cdef int _styles
    cdef double _komi

    @cython.locals(point=int, style=int, ko=int, _=int)
    cdef int sample(self, int playouts) except -1
    @cython.locals(
        first=int, total=double, bold=int, black_cautious=int, white_cautious=int, both_cautious=int, black_secures=int,
        white_concedes=int,
    )
    cdef double share(self, int point, int seat) noexcept
    @cython.locals(point=int, count=int)
    cdef int disputed_points(self) noexcept
    cdef bint is_disputed(self, int point) noexcept
    @cython.locals(board=GoBoard, total=double, stone=int, _=int)
    cdef bint is_dead(self, int point) noexcept
    cdef list dead_points(self)
    @cython.locals(point=int)
    cdef int area_without_dead(self) noexcept
    cdef int counted_owner(self, int point) noexcept
