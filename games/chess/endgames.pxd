cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.chess.codes cimport BISHOP, DARK_SQUARES, FILE_A, FILE_H, KING, KNIGHT, PAWN, QUEEN, ROOK, distance
from zeitnot.games.kit.intrinsics cimport Words, bit, lowest_bit, popcount

cdef int FULL_SCALE, DRAWISH_SCALE

@cython.locals(pieces=Words, minors=int)
cdef int force_of(ChessBoard board, int side) noexcept
@cython.locals(pieces=Words, others=uint64_t)
cdef bint is_dead(ChessBoard board) noexcept
@cython.locals(pieces=Words, bishops=uint64_t)
cdef bint can_force_mate(ChessBoard board, int side) noexcept
@cython.locals(hunter=int, prey=int, file=int, rank=int, score=int)
cdef int _mating_score(ChessBoard board, int side) noexcept
@cython.locals(side=int)
cdef inline int mating_lead(ChessBoard board) noexcept
@cython.locals(size=int)
cdef inline int faded(ChessBoard board, int score) noexcept
@cython.locals(
    pieces=Words, pawns=uint64_t, bishops=uint64_t, force=int, defence=int, corner=int, corner_colour=uint64_t,
    both_bishops=uint64_t,
)
cdef int winning_scale(ChessBoard board, int side) noexcept
@cython.locals(flip=int, pawn=int, king=int, defender=int)
cdef bint _holds_lone_pawn(ChessBoard board, int side) noexcept
