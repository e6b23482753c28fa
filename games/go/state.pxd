cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.fast_game cimport FastGame, MoveList, checked_seat
from zeitnot.games.kit.intrinsics cimport bit, lowest_bit, mix

cdef int NO_KO, SIMPLE, POSITIONAL, SITUATIONAL, SAVED, MASK_WORDS


cdef class GoState(FastGame):
    cdef readonly int size, handicap
    cdef readonly double komi
    cdef int _ko_rule, _passes_to_end, _passes, _seat
    cdef bint _allows_suicide, _removes_dead
    cdef uint64_t _stones_key
    cdef GoBoard _board
    cdef dict _names
    cdef int* _vacated
    cdef int* _lost

    @cython.locals(point=int)
    cdef int _set_up(self, int size, dict stones, int seat) except -1
    @cython.locals(board=GoBoard, point=int, count=int)
    cdef int fast_moves(self, MoveList moves) except -1
    @cython.locals(key=uint64_t, ply=int, step=int)
    cdef bint _repeats(self, int point) noexcept
    @cython.locals(board=GoBoard, record=int, index=int, point=int, loser=int)
    cdef int fast_play(self, int move) except -1
    @cython.locals(board=GoBoard, record=int, index=int, point=int, loser=int, move=int, mask=uint64_t)
    cdef int fast_undo(self) except -1
    cdef int fast_to_move(self) except -1
    cdef bint fast_is_over(self) except -1
    cdef uint64_t fast_key(self) except? 0
    cdef str fast_text(self, int move)
    @cython.locals(row=int, column=int, colour=int)
    cdef int fast_cells(self, uint64_t* cells) except -1
    cdef int fast_parse(self, str text) except -2
