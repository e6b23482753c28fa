# Constants and inline C for the compiled build. steps.py holds the Python twin of each, and its description.
from libc.stdint cimport uint64_t

cdef extern from *:
    const uint64_t BOARD "0x7FBFDFEFFULL"
    const uint64_t BLACK_HOME "0xFULL"
    const uint64_t WHITE_HOME "0x780000000ULL"

cdef inline int offset(int direction) noexcept nogil:
    return 4 + direction if direction < 2 else -2 - direction

cdef inline uint64_t stepped(uint64_t squares, int direction) noexcept nogil:
    return (squares << (4 + direction) if direction < 2 else squares >> (2 + direction)) & BOARD

cdef inline uint64_t neighbours(uint64_t squares) noexcept nogil:
    return (squares << 4 | squares << 5 | squares >> 4 | squares >> 5) & BOARD

cdef inline uint64_t movers(uint64_t own, uint64_t kings, int seat, int direction) noexcept nogil:
    return own if direction >> 1 == seat else own & kings

cdef inline uint64_t jumpers(uint64_t own, uint64_t other, uint64_t kings, int seat) noexcept nogil:
    cdef uint64_t empty = BOARD & ~(own | other)
    cdef uint64_t rising = (empty >> 4 & other) >> 4 | (empty >> 5 & other) >> 5
    cdef uint64_t falling = (empty << 4 & other) << 4 | (empty << 5 & other) << 5
    return own & (falling | rising & kings if seat else rising | falling & kings)

cdef inline uint64_t steppers(uint64_t own, uint64_t other, uint64_t kings, int seat) noexcept nogil:
    cdef uint64_t empty = BOARD & ~(own | other)
    cdef uint64_t rising = empty >> 4 | empty >> 5
    cdef uint64_t falling = empty << 4 | empty << 5
    return own & (falling | rising & kings if seat else rising | falling & kings)
