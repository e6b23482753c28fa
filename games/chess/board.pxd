cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.chess.codes cimport (
    BISHOP, EMPTY, KIND, KING, KNIGHT, PAWN, QUEEN, ROOK, castled_king, castled_rook, promotion_of, source_of,
    target_of,
)
from zeitnot.games.kit.intrinsics cimport Ints, Words, bit, lowest_bit, mix
from zeitnot.games.kit.memory cimport TABLES, Memory

cdef int SAVED_WORDS, FIRST_ROOK_KEY
cdef Words KEYS
cdef uint64_t SIDE_KEY


@cython.final
cdef class ChessBoard:
    cdef Memory _memory
    cdef Words pieces, castling_ways, castling_room, _castling_keys
    cdef Ints squares, placements, castling_rooks, _rights_lost
    cdef readonly PackedWeights weights
    cdef int side, castling, en_passant, quiet_plies, placement
    cdef uint64_t checkers, key
    cdef bint chess960

    @cython.locals(square=int)
    cdef void weigh_by(self, PackedWeights weights) noexcept
    cdef inline void put(self, int piece, int square) noexcept
    cdef inline void _remove(self, int piece, int square) noexcept
    @cython.locals(king=int, king_target=int, rook_target=int, way=uint64_t, rights=int)
    cdef void allow_castling(self, int right, int rook) noexcept
    cdef inline void begin(self, int side, int castling, int skipped, int quiet_plies) noexcept
    cdef int king(self, int side) noexcept
    @cython.locals(pieces=Words, found=uint64_t)
    cdef inline uint64_t attackers(self, int square, int side, uint64_t occupied) noexcept
    cdef uint64_t pawn_key(self) noexcept
    @cython.locals(capturers=uint64_t, pawns=uint64_t, pawn=uint64_t, occupied=uint64_t)
    cdef uint64_t en_passant_capturers(self, int square) noexcept
    @cython.locals(source=int, target=int, side=int, piece=int, captured=int, quiet_plies=int, skipped=int, castling=int)
    cdef void make(self, int move, Words saved, int offset) noexcept
    @cython.locals(source=int, target=int, piece=int, captured=int, key=uint64_t)
    cdef uint64_t likely_key_after(self, int move) noexcept
    @cython.locals(side=int)
    cdef void _move_king_and_rook(self, int king, int rook, int king_target, int rook_target) noexcept
    cdef void skip(self, Words saved, int offset) noexcept
    cdef inline void _save(self, Words saved, int offset, int captured) noexcept
    @cython.locals(state=int)
    cdef void restore(self, Words saved, int offset) noexcept
    @cython.locals(source=int, target=int, side=int, piece=int, captured=int)
    cdef void unmake(self, int move, Words saved, int offset) noexcept
