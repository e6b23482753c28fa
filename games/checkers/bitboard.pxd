cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.intrinsics cimport bit, lowest_bit, mix

cdef int ORIGIN_MASK, CAPTURE, ROUTE_SHIFT

cdef inline uint64_t position_key(uint64_t own, uint64_t other, uint64_t kings, int seat) noexcept
@cython.locals(count=int, direction=int, origins=uint64_t)
cdef int list_steps(int* items, uint64_t own, uint64_t kings, int seat, uint64_t targets) noexcept
@cython.locals(count=int, origins=uint64_t, origin=int, directions=int, empty=uint64_t)
cdef int list_captures(int* items, uint64_t own, uint64_t other, uint64_t kings, int seat) noexcept
@cython.locals(before=int, direction=int, jumped=uint64_t, landing=uint64_t, longer=int)
cdef int _follow(
    int* items, int count, int move, int shift, uint64_t piece, int directions, uint64_t prey, uint64_t empty
) noexcept
@cython.locals(square=int, route=int)
cdef int destination(int move) noexcept
@cython.locals(jumped=uint64_t, square=int, route=int)
cdef uint64_t captured(int move) noexcept
@cython.locals(square=int, route=int)
cdef list visited(int move)
@cython.locals(crowned=uint64_t)
cdef inline uint64_t kings_after(uint64_t kings, uint64_t origin, uint64_t target, uint64_t taken) noexcept
