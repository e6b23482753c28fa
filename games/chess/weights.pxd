cimport cython

from zeitnot.games.chess.codes cimport PAWN, rank_for
from zeitnot.games.kit.intrinsics cimport Ints, Words
from zeitnot.games.kit.memory cimport Memory

cdef int CACHE_SLOTS, MATERIAL, PAWN_SQUARES

@cython.locals(file=int, rank=int)
cdef int square_term(int piece, int square) noexcept
cdef int material_term(int piece) noexcept


@cython.final
cdef class PackedWeights:
    cdef Memory _memory
    cdef Ints terms, placements
    cdef readonly bint is_filled
    cdef Words cache, structures
