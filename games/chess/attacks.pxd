cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.chess.codes cimport BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, forward, sideways
from zeitnot.games.kit.intrinsics cimport IN_C, Words, bit, highest_bit, lowest_bit, popcount, random_bits, wrap
from zeitnot.games.kit.memory cimport TABLES, Memory

cdef Words KNIGHT_ATTACKS, KING_ATTACKS, PAWN_ATTACKS, SLIDER_REACH, REACH, BETWEEN, RAY_THROUGH, RAYS, LOOKUPS, SLIDES

cdef uint64_t rook_attacks(int square, uint64_t occupied) noexcept
cdef uint64_t bishop_attacks(int square, uint64_t occupied) noexcept
@cython.locals(slot=uint64_t)
cdef inline uint64_t _slide(int slider, uint64_t occupied) noexcept
@cython.locals(entry=Py_ssize_t)
cdef inline uint64_t _slot(int slider, uint64_t occupied) noexcept
@cython.locals(attacks=uint64_t, first=int, direction=int, ray=uint64_t, blocker=int)
cdef uint64_t _trace(int slider, uint64_t occupied) noexcept
@cython.locals(
    memory=Memory, state=Words, slots=Words, owners=Words, mask=uint64_t, shift=uint64_t, magic=uint64_t,
    blockers=uint64_t, slot=uint64_t, attacks=uint64_t,
)
cpdef uint64_t find_magic(int slider) except 0
@cython.locals(beside=uint64_t, two_aside=uint64_t, side=int)
cdef void _fill_steps(int square) noexcept
@cython.locals(direction=int, across=int, up=int, slider=int, file=int, rank=int, ray=uint64_t, target=int)
cdef _fill_lines(int square)
@cython.locals(side=int)
cdef void _fill_reach(int square) noexcept
@cython.locals(square=int, offset=uint64_t, slider=int, mask=uint64_t, blockers=uint64_t)
cdef _fill_tables()
