cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.intrinsics cimport mix, random_below


cdef class Adapter(FastGame):
    cdef readonly object game
    cdef dict _codes
    cdef list _texts, _moves
    cdef object _own_playout
    cdef bint _has_noisy_moves, _tells_noisy, _has_threats, _tells_threats, _has_chance
    cdef Playout _playout

    cdef int fast_moves(self, MoveList moves) except -1
    cdef int fast_noisy_moves(self, MoveList moves) except -1
    cdef list _own_noisy_moves(self)
    @cython.locals(index=int, places=dict)
    cdef int fast_rank(self, MoveList moves, int count, int depth) except -1
    cdef bint fast_must_answer(self) except -1
    @cython.locals(seat=int, has_skipped=bint)
    cdef bint fast_skip_turn(self) except -1
    @cython.locals(index=int, count=int)
    cdef int fast_chance(self, MoveList moves) except -1
    cdef double fast_playout(self, Playout playout) except? -2
    @cython.locals(index=int)
    cdef int _fill(self, MoveList moves, list listed) except -1
    cdef int _code_of(self, object move) except -1
    cdef int fast_play(self, int move) except -1
    cdef int fast_undo(self) except -1
    cdef int fast_to_move(self) except -1
    cdef bint fast_is_over(self) except -1
    cdef double fast_payoff(self) except? -2
    @cython.locals(folded=uint64_t, chunk=uint64_t)
    cdef uint64_t fast_key(self) except? 0
    cdef str fast_text(self, int move)
    cdef int fast_parse(self, str text) except -2
