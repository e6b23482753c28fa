cimport cython
from libc.stdint cimport int64_t, uint64_t

from zeitnot.games.chess.codes cimport PAWN, move_of, promotion_of, source_of, target_of
from zeitnot.games.kit.fast_game cimport FastGame, MoveList, checked_seat
from zeitnot.games.kit.intrinsics cimport Ints, bit, highest_bit, lowest_bit, popcount

cdef bytes LETTERS
cdef dict PIECE_CODES
cdef int NULL_MOVE, BY_NNUE, BY_MATERIAL, BY_CLASSICAL


cdef class Chess(FastGame):
    cdef ChessBoard _board
    cdef ChessEvaluator _evaluator
    cdef ChessNnue _nnue
    cdef Ints _scratch
    cdef bint _draws, _chess960
    cdef int _plies_before

    cdef int fast_moves(self, MoveList moves) except -1
    cdef int fast_play(self, int move) except -1
    cdef int fast_undo(self) except -1
    cdef bint fast_skip_turn(self) except -1
    cdef int fast_to_move(self) except -1
    cdef bint fast_is_over(self) except -1
    cdef double fast_payoff(self) except? -2
    cdef bint _is_mate(self) noexcept
    cdef bint _is_drawn(self) noexcept
    @cython.locals(visits=int, ply=int)
    cdef int _visits_since(self, int first_ply) noexcept
    cdef int64_t fast_evaluate(self) except? -1
    cdef uint64_t fast_key(self) except? 0
    cdef uint64_t fast_key_after(self, int move) except? 0
    cdef str fast_text(self, int move)
    @cython.locals(square=int, piece=int)
    cdef int fast_cells(self, uint64_t* cells) except -1
    cdef int fast_parse(self, str text) except -2
    cdef int fast_rank(self, MoveList moves, int count, int depth) except -1
    @cython.locals(count=int, index=int)
    cdef int fast_noisy_moves(self, MoveList moves) except -1
    cdef bint fast_must_answer(self) except -1
    cdef bint fast_forces_answer(self, int move) except -1
    cdef bint fast_loses(self, int move, int amount) except -1
    cdef uint64_t fast_structure(self) except? 0
    cdef int fast_kind(self, int move) except -1
    cdef bint fast_is_legal(self, int move) except -1
    @cython.locals(board=ChessBoard, index=int, side=int, checkers=uint64_t, between=uint64_t)
    cdef _set_up(self, object setup)
    @cython.locals(text=bytearray, square=int)
    cpdef str board(self)
    cdef int _material(self, int side) noexcept
    cdef int _legal_code(self, object move) except -1


cdef int _square_code(object name) except -1
cdef list _square_names(uint64_t squares)
