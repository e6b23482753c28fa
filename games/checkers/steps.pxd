cimport cython
from libc.stdint cimport uint64_t

cdef uint64_t BOARD, BLACK_HOME, WHITE_HOME

cdef inline int offset(int direction) noexcept
cdef inline uint64_t stepped(uint64_t squares, int direction) noexcept
cdef inline uint64_t neighbours(uint64_t squares) noexcept
cdef inline uint64_t movers(uint64_t own, uint64_t kings, int seat, int direction) noexcept
@cython.locals(empty=uint64_t, rising=uint64_t, falling=uint64_t)
cdef inline uint64_t jumpers(uint64_t own, uint64_t other, uint64_t kings, int seat) noexcept
@cython.locals(empty=uint64_t, rising=uint64_t, falling=uint64_t)
cdef inline uint64_t steppers(uint64_t own, uint64_t other, uint64_t kings, int seat) noexcept
