cimport cython
from libc.stdint cimport uint8_t, uint64_t

from zeitnot.games.kit.intrinsics cimport bit, highest_bit, lowest_bit, mix, popcount, wrap
from zeitnot.games.kit.memory cimport TABLES

cdef extern from "zeitnot/games/othello/avx2.h":
    bint has_avx2() noexcept
    uint64_t avx2_legal_squares(uint64_t own, uint64_t other) noexcept
    uint64_t avx2_flips(uint64_t own, uint64_t other, uint64_t* rays, int square) noexcept

cdef extern from *:
    """
    #if defined(__POPCNT__) || defined(_M_X64) || defined(_M_IX86)
    #define zn_has_popcnt() 1
    #else
    #define zn_has_popcnt() 0
    #endif
    """
    bint has_popcnt "zn_has_popcnt" () noexcept

cdef bint _vectors
cdef uint64_t* RAYS
cdef uint8_t* LINE_FLIPS
cdef uint64_t FILE_A, FILE_TO_ROW, NOT_FILE_A, NOT_FILE_H, INNER_FILES, SIDE_FILES, END_ROWS, EDGES, CORNERS

cdef inline uint64_t discs_key(uint64_t own, uint64_t other) noexcept
@cython.locals(upward=uint64_t, downward=uint64_t, pairs=uint64_t)
cdef inline uint64_t _run_ends(uint64_t own, uint64_t jumpable, int step) noexcept
@cython.locals(inner=uint64_t, ends=uint64_t)
cdef uint64_t legal_squares(uint64_t own, uint64_t other) noexcept
@cython.locals(flipped=uint64_t, ray=uint64_t, ends=uint64_t, end=uint64_t, direction=int)
cdef uint64_t flips(uint64_t own, uint64_t other, int square) noexcept
@cython.locals(column=int, row=int, rising=uint64_t, falling=uint64_t, across=uint64_t, down=uint64_t, straight=int)
cdef int last_flips(uint64_t own, int square) noexcept
@cython.locals(row=uint64_t)
cdef uint64_t neighbours(uint64_t discs) noexcept
@cython.locals(upward=uint64_t, downward=uint64_t, _=int)
cdef inline uint64_t _full_lines(uint64_t empty, int step, uint64_t up_mask, uint64_t down_mask) noexcept
@cython.locals(
    empty=uint64_t, across=uint64_t, down=uint64_t, rising=uint64_t, falling=uint64_t, stable=uint64_t, found=uint64_t,
    straight=uint64_t, diagonal=uint64_t,
)
cdef uint64_t stable_discs(uint64_t own, uint64_t other) noexcept
@cython.locals(mine=int, theirs=int)
cdef int final_margin(uint64_t own, uint64_t other) noexcept
