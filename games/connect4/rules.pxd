cimport cython
from libc.stdint cimport int64_t, uint64_t

from zeitnot.games.kit.fast_game cimport FastGame, MoveList, checked_seat
from zeitnot.games.kit.intrinsics cimport bit, mix, popcount, random_below
from zeitnot.games.kit.playout cimport Playout

cdef uint64_t CENTRE, MIDDLE
cdef tuple NAMES

@cython.locals(threats=uint64_t, centrality=int)
cdef int _threat_score(uint64_t stones, uint64_t taken, uint64_t good_rows) noexcept


cdef class Connect4(FastGame):
    cdef uint64_t _own, _taken
    cdef bint _won

    @cython.locals(count=int, column=int, squares=uint64_t)
    cdef int fast_moves(self, MoveList moves) except -1
    cdef int fast_play(self, int move) except -1
    cdef int fast_undo(self) except -1
    cdef int fast_to_move(self) except -1
    cdef bint fast_is_over(self) except -1
    cdef double fast_payoff(self) except? -2
    @cython.locals(good_rows=uint64_t, other=uint64_t)
    cdef int64_t fast_evaluate(self) except? -1
    cdef uint64_t fast_key(self) except? 0
    cdef str fast_text(self, int move)
    @cython.locals(crosses=uint64_t, row=int, column=int, square=int)
    cdef int fast_cells(self, uint64_t* cells) except -1
    @cython.locals(index=int, column=int, square=uint64_t, wins=uint64_t, losses=uint64_t, rank=int)
    cdef int fast_rank(self, MoveList moves, int count, int depth) except -1
    @cython.locals(own=uint64_t, taken=uint64_t, squares=uint64_t, square=uint64_t, column=int, ply=int)
    cdef double fast_playout(self, Playout playout) except? -2
