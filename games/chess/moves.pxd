cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.chess.codes cimport (
    BISHOP, EMPTY, END_RANKS, FILE_A, FILE_H, KIND, KING, KNIGHT, PAWN, QUEEN, ROOK, castled_king,
    forward, move_of, promotion_of, source_of, target_of,
)
from zeitnot.games.kit.intrinsics cimport Ints, Words, bit, lowest_bit, wrap

@cython.locals(
    pieces=Words, side=int, occupied=uint64_t, king=int, wanted=uint64_t, count=int, allowed=uint64_t,
    pinned=uint64_t, source=int, capturers=uint64_t, targets=uint64_t, target=int,
)
cdef int generate(ChessBoard board, Ints moves, bint noisy) noexcept
@cython.locals(king=int, free_pawns=uint64_t)
cdef bint can_move(ChessBoard board, Ints scratch) noexcept
@cython.locals(source=int, target=int, side=int, piece=int, occupied=uint64_t, is_rare=bint, reach=uint64_t, king=int)
cdef bint is_legal(ChessBoard board, int move, Ints scratch) noexcept
@cython.locals(index=int)
cdef bint _is_listed(ChessBoard board, int move, Ints scratch) noexcept
@cython.locals(source=int, target=int, side=int, king=int, occupied=uint64_t, piece=int, sliders=uint64_t)
cdef bint gives_check(ChessBoard board, int move) noexcept
@cython.locals(kind=int, diagonal=uint64_t)
cdef uint64_t attacks_of(int piece, int square, uint64_t occupied) noexcept
@cython.locals(pieces=Words, enemy=int, pinners=uint64_t, pinned=uint64_t, blockers=uint64_t)
cdef inline uint64_t _pinned(ChessBoard board, int king) noexcept
@cython.locals(
    pieces=Words, side=int, occupied=uint64_t, count=int, movers=uint64_t, source=int, straight=int, targets=uint64_t
)
cdef inline int _piece_moves(ChessBoard board, Ints moves, int king, uint64_t pinned, uint64_t allowed) noexcept
# A count as wide as a pointer saves an instruction for each move.
cdef inline int _add(Ints moves, Py_ssize_t count, int source, uint64_t targets) noexcept
@cython.locals(side=int, empty=uint64_t, step=int, ahead=uint64_t, victims=uint64_t, fourth_rank=uint64_t)
cdef int _pawn_moves(ChessBoard board, Ints moves, int count, uint64_t pawns, uint64_t allowed, bint noisy) noexcept
@cython.locals(promotions=uint64_t, target=int, lesser=int)
cdef inline int _add_pawns(Ints moves, Py_ssize_t count, uint64_t targets, int step, bint noisy) noexcept
@cython.locals(occupied=uint64_t, queenside=int, right=int, rook=int, unchecked=uint64_t, without_rook=uint64_t)
cdef inline int _castlings(ChessBoard board, Ints moves, int count, int king) noexcept
