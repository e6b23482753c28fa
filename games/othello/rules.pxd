cimport cython
from libc.stdint cimport int64_t, uint64_t

from zeitnot.games.kit.fast_game cimport FastGame, MoveList, checked_seat
from zeitnot.games.kit.intrinsics cimport bit, copy_words, lowest_bit, mix, popcount
from zeitnot.games.kit.memory cimport TABLES

cdef tuple NAMES
cdef Patterns SHIPPED
cdef uint64_t* FOUR_CELLS


cdef class Othello(FastGame):
    cdef uint64_t _own, _other, _legal
    cdef int _seat
    cdef Patterns _patterns

    @cython.locals(count=int, squares=uint64_t)
    cdef int fast_moves(self, MoveList moves) except -1
    @cython.locals(flipped=uint64_t)
    cdef int fast_play(self, int move) except -1
    cdef int fast_undo(self) except -1
    cdef int fast_to_move(self) except -1
    cdef bint fast_is_over(self) except -1
    @cython.locals(margin=int)
    cdef double fast_payoff(self) except? -2
    cdef int64_t fast_evaluate(self) except? -1
    cdef uint64_t fast_key(self) except? 0
    @cython.locals(flipped=uint64_t)
    cdef uint64_t fast_key_after(self, int move) except? 0
    cdef str fast_text(self, int move)
    @cython.locals(black=uint64_t, white=uint64_t, square=int)
    cdef int fast_cells(self, uint64_t* cells) except -1
    cdef int fast_parse(self, str text) except -2
    @cython.locals(index=int, move=int, flipped=uint64_t, own=uint64_t, other=uint64_t, replies=uint64_t)
    cdef int fast_rank(self, MoveList moves, int count, int depth) except -1
    cdef uint64_t _discs_of(self, object seat) except? 0
    @cython.locals(black=uint64_t, white=uint64_t, square=int, text=bytearray)
    cpdef str board(self)
