cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.chess.attacks cimport PAWN_ATTACKS
from zeitnot.games.chess.board cimport Board
from zeitnot.games.chess.codes cimport EMPTY, KIND, KING, PAWN, QUEEN, promotion_of, source_of, target_of
from zeitnot.games.intrinsics cimport Ints, bit, lowest_bit
from zeitnot.games.memory cimport Memory

cdef int GOOD_CAPTURE, BAD_CAPTURE
cdef Memory TABLES
cdef Ints VALUES

@cython.locals(source=int, target=int)
cdef int gain(Board board, int move) noexcept
@cython.locals(
    target=int, side=int, exposed=int, balance=int, occupied=uint64_t, floor=int, ceiling=int, attackers=uint64_t
)
cdef int static_exchange(Board board, int move) noexcept
cdef bint loses_material(Board board, int move) noexcept
@cython.locals(source=int, target=int, piece=int, won=int, change=int, middlegame=int)
cdef int rank_of(Board board, int move) noexcept
