cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.intrinsics cimport popcount

cdef int FEATURE_COUNT, EARLY_PIECES, ENDING_PIECES
cdef int MEN, KINGS, HOME_MEN, BRIDGE, CENTRE_MEN, SIDE_MEN, EARLY_ADVANCE, LATE_ADVANCE
cdef int RUNAWAYS, SAFE_STEPS, CENTRE_KINGS, TRAPPED_KINGS, LEAD_SHARE, CHASE, REFUGE
cdef uint64_t CENTRE, SIDES, DOUBLE_CORNERS, BLACK_BRIDGE, WHITE_BRIDGE, ROW_BIT_0, ROW_BIT_1, ROW_BIT_2

@cython.locals(index=int)
cdef void measure(int* features, uint64_t own, uint64_t other, uint64_t kings, int seat) noexcept
@cython.locals(men=uint64_t, own_kings=uint64_t, pieces=int, lead=int, bridge=uint64_t)
cdef void _add_side(int* features, int sign, uint64_t own, uint64_t other, uint64_t kings, int seat) noexcept
@cython.locals(empty=uint64_t, attacked=uint64_t, free=uint64_t, facing=uint64_t, origins=uint64_t, direction=int)
cdef void _add_mobility(int* features, int sign, uint64_t own, uint64_t other, uint64_t kings, int seat) noexcept
@cython.locals(rows=int)
cdef int _rows_advanced(uint64_t men, int seat) noexcept
@cython.locals(back=int, clear=uint64_t, path=uint64_t, _=int)
cdef uint64_t _runaways(uint64_t men, uint64_t own, uint64_t other, uint64_t kings, int seat) noexcept
@cython.locals(steps=int)
cdef int _distances(uint64_t chasers, uint64_t targets) noexcept
