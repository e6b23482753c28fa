cimport cython
from libc.stdint cimport int64_t, uint64_t

from zeitnot.games.kit.fast_game cimport NOISY_RANK, FastGame, MoveList, checked_seat
from zeitnot.games.kit.intrinsics cimport bit, popcount

cdef int QUIET_PLY_LIMIT, BY_NNUE, BY_MATERIAL, BY_CLASSICAL, LARGE_LEAD


cdef class Checkers(FastGame):
    cdef uint64_t _own, _other, _kings
    cdef int _seat, _quiet_plies
    cdef bint _draws
    cdef int* _features
    cdef CheckersEvaluator _evaluator
    cdef CheckersNnue _nnue

    @cython.locals(count=int)
    cdef int fast_moves(self, MoveList moves) except -1
    @cython.locals(origin=uint64_t, target=uint64_t, taken=uint64_t)
    cdef int fast_play(self, int move) except -1
    cdef int fast_undo(self) except -1
    @cython.locals(earlier=int, ply=int, in_search=bint)
    cdef bint _is_drawn(self) noexcept
    cdef bint _can_move(self) except -1
    cdef int fast_to_move(self) except -1
    cdef bint fast_is_over(self) except -1
    cdef double fast_payoff(self) except? -2
    @cython.locals(lead=int, crowns=int, score=int, size=int)
    cdef int64_t fast_evaluate(self) except? -1
    cdef inline bint _needs_classical(self, int lead) noexcept
    cdef inline int _move_count_scale(self) noexcept
    cdef uint64_t fast_key(self) except? 0
    @cython.locals(origin=uint64_t, target=uint64_t, taken=uint64_t, kings=uint64_t)
    cdef uint64_t fast_key_after(self, int move) except? 0
    cdef str fast_text(self, int move)
    @cython.locals(black=uint64_t, white=uint64_t, index=int, square=int)
    cdef int fast_cells(self, uint64_t* cells) except -1
    @cython.locals(index=int, move=int)
    cdef int fast_parse(self, str text) except -2
    @cython.locals(index=int, move=int, taken=uint64_t)
    cdef int fast_rank(self, MoveList moves, int count, int depth) except -1
    @cython.locals(count=int, far_row=uint64_t)
    cdef int fast_noisy_moves(self, MoveList moves) except -1
    cdef bint fast_must_answer(self) except -1
    cdef uint64_t _pieces_of(self, object seat) except? 0
    @cython.locals(own=uint64_t, empty=uint64_t, steps=int, direction=int)
    cpdef int mobility(self, object seat) except -1
    @cython.locals(black=uint64_t, white=uint64_t, square=uint64_t, index=int, letter=int, text=bytearray)
    cpdef str board(self)
