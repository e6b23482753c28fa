cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.chess.codes cimport (
    EMPTY, END_RANKS, KIND, KING, KNIGHT, PAWN, QUEEN, ROOK, castled_king, forward, promotion_of, sideways,
    source_of, target_of,
)
from zeitnot.games.kit.intrinsics cimport Ints, bit, lowest_bit
from zeitnot.games.kit.memory cimport TABLES

cdef int GOOD_CAPTURE, BAD_CAPTURE, LESSER_PROMOTION, ESCAPE
cdef Ints VALUES

@cython.locals(source=int, target=int)
cdef inline int gain(ChessBoard board, int move) noexcept
cdef int static_exchange(ChessBoard board, int move) noexcept
@cython.locals(target=int, side=int, exposed=int, balance=int, after_capture=int, occupied=uint64_t, attackers=uint64_t)
cdef int _exchange_within(ChessBoard board, int move, int floor, int ceiling) noexcept
@cython.locals(piece=int)
cdef bint loses_material(ChessBoard board, int move, int amount) noexcept
@cython.locals(
    enemy=int, by_pawn=uint64_t, noisy_for_pawns=uint64_t, by_lesser=uint64_t, knights=uint64_t, index=int, source=int,
    target=int, piece=int, kind=int, change=int, exposed=uint64_t,
)
cdef void rank_moves(ChessBoard board, Ints moves, Ints ranks, int count) noexcept
@cython.locals(won=int)
cdef inline int _noisy_rank(ChessBoard board, int move, int kind) noexcept
