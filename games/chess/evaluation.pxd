cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.chess.codes cimport (
    BISHOP, DARK_SQUARES, FILE_A, FILE_H, KING, KNIGHT, PAWN, QUEEN, ROOK, ahead_of, distance, forward, rank_for,
    sideways,
)
from zeitnot.games.kit.intrinsics cimport Ints, Words, bit, highest_bit, lowest_bit, mix, popcount, wrap
from zeitnot.games.kit.memory cimport Memory

cdef int KNIGHT_MOBILITY, BISHOP_MOBILITY, ROOK_MOBILITY, QUEEN_MOBILITY, DOUBLED_PAWN, ISOLATED_PAWN, BACKWARD_PAWN
cdef int GUARDED_PAWN, ABREAST_PAWN, LONE_PAWN_ON_OPEN_FILE, PASSED_PAWN, PASSED_PAWN_FILE, BLOCKED_PASSED_PAWN
cdef int FREE_PASSED_PAWN, ESCORT_DISTANCE, STOPPER_DISTANCE, ROOK_BEHIND_PASSED_PAWN, UNSTOPPABLE_PAWN, BISHOP_PAIR
cdef int BISHOP_BEHIND_PAWN, OUTPOST, MINOR_BEHIND_PAWN, MINOR_FROM_KING, PIECE_WITH_PAWN, ROOK_FILE, THREAT_BY_PAWN
cdef int THREAT_BY_MINOR, THREAT_BY_ROOK, THREAT_BY_KING, THREAT_BY_PAWN_PUSH, HANGING_PIECE, KING_SHELTER
cdef int PAWN_STORM, ZONE_ATTACKS, SAFE_CHECK, WEAK_KING_SQUARE, KING_DANGER, TEMPO
cdef int TERM_COUNT, PACKED_OFFSET, FULL_PHASE


@cython.final
cdef class ChessEvaluator:
    cdef ChessBoard _board
    cdef Memory _memory
    cdef Words _attacks, _doubly
    cdef Ints _zone_attacks, _term_counts, _weights
    cdef int _sign, _phase, _scale

    @cython.locals(key=uint64_t, cache=Words, slot=int, score=int, size=int)
    cdef int evaluate(self) noexcept
    @cython.locals(
        board=ChessBoard, side=int, us=int, them=int, pawns=uint64_t, total=int, endgame=int, middlegame=int, blend=int,
        size=int,
    )
    cdef int _compute(self) noexcept
    @cython.locals(board=ChessBoard, us=int, key=uint64_t, cache=Words, slot=int, total=int, for_white=uint64_t)
    cdef int _structure(self) noexcept
    @cython.locals(board=ChessBoard, term=int, square=int, piece=int, sign=int, share=double, late=int, phase=int)
    cdef object explain(self)
    cdef inline int _weigh(self, int term, int count) noexcept
    @cython.locals(
        pieces=Words, enemy=int, occupied=uint64_t, pawns=uint64_t, king=int, safe=uint64_t, zone=uint64_t,
        outposts=uint64_t, sheltered=uint64_t, total=int, attacked=uint64_t, doubly=uint64_t, attackers=int, step=int,
        kind=int, remaining=uint64_t, covered=uint64_t, zone_attacks=int, square=int, attacks=uint64_t, colour=uint64_t,
    )
    cdef int _pieces(self, int side) noexcept
    @cython.locals(
        pawns=uint64_t, rivals=uint64_t, ahead=uint64_t, behind=uint64_t, isolated=uint64_t, backward=uint64_t,
        total=int, barred=uint64_t,
    )
    cdef int _pawns(self, int side) noexcept
    @cython.locals(pawns=uint64_t, barred=uint64_t, passed=uint64_t, total=int)
    cdef int _passed_pawns(self, int side) noexcept
    @cython.locals(total=int)
    cdef inline int _by_rank(self, int term, uint64_t squares, int side) noexcept
    @cython.locals(
        pieces=Words, enemy=int, rank=int, file=int, stop=int, stopper=int, occupied=uint64_t, total=int, chase=int
    )
    cdef int _passed_pawn(self, int side, int square) noexcept
    @cython.locals(
        pieces=Words, attacks=Words, enemy=int, officers=uint64_t, minors=uint64_t, total=int, step=int,
        victims=uint64_t, loose=uint64_t, hanging=uint64_t, pushes=uint64_t,
    )
    cdef int _threats(self, int side) noexcept
    @cython.locals(
        pieces=Words, king=int, home=uint64_t, front=uint64_t, middle=int, total=int, file=int, row=int,
        squares=uint64_t,
    )
    cdef int _shelter(self, int side) noexcept
    @cython.locals(
        pieces=Words, attacks=Words, enemy=int, king=int, occupied=uint64_t, weak=uint64_t, safe=uint64_t,
        straight=uint64_t, diagonal=uint64_t, holes=int, total=int, units=int, pressure=int, step=int, kind=int,
        checks=uint64_t,
    )
    cdef int _king_attack(self, int side) noexcept


cdef inline int _gap(uint64_t pawns, int king, int side, int most) noexcept
