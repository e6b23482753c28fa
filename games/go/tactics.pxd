cimport cython

from zeitnot.games.kit.intrinsics cimport lowest_bit, popcount

@cython.locals(index=int)
cdef inline int _add(int* found, int count, int point) noexcept
@cython.locals(most=int)
cdef int largest_chain(GoBoard board, int point, int sides) noexcept
@cython.locals(free=int, liberties=int, foes=int, stones=int, other=int)
cdef bint is_wasteful(GoBoard board, int point, int seat) noexcept
@cython.locals(takes=int)
cdef bint is_sacrifice(GoBoard board, int point, int seat) noexcept
@cython.locals(count=int, index=int, side=int, beside=int, links=int, most=int, degree=int)
cdef bint _makes_dead_shape(GoBoard board, int point, int seat) noexcept
@cython.locals(stone=int, enemy=int, prey=int, _=int)
cdef int counter_capture(GoBoard board, int chain) noexcept
@cython.locals(count=int, index=int, free=int, degree=int, best=int, most=int)
cdef int vital_point(GoBoard board, int point, int seat) noexcept
@cython.locals(seat=int, escape=int, count=int, first=int, second=int, _=int)
cdef bint is_caught(GoBoard board, GoBoard spare, int stone, int atari) noexcept
