cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.intrinsics cimport popcount, wrap

cdef uint64_t EDGES_BETWEEN_CORNERS, X_SQUARES, C_SQUARES

cdef inline int _lead(uint64_t own, uint64_t other, uint64_t squares) noexcept
cdef int by_discs(uint64_t own, uint64_t other) noexcept
cdef int by_squares(uint64_t own, uint64_t other) noexcept
@cython.locals(empty=uint64_t, exposed=uint64_t, own_count=int, other_count=int, score=int)
cdef int by_features(uint64_t own, uint64_t other, uint64_t own_moves) noexcept
