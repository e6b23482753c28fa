cimport cython

from zeitnot.games.kit.intrinsics cimport lowest_bit, popcount, random_below
from zeitnot.games.kit.playout cimport Playout

cdef double MARGIN_SHARE
cdef int LONE_EDGE_ODDS


@cython.final
cdef class PlayoutPolicy:
    cdef GoBoard _board
    cdef Answers _answers
    cdef double _komi
    cdef int cautious_seats

    @cython.locals(board=GoBoard, decisive=int, is_finished=bint, margin=double, outcome=double)
    cdef double payoff(self, GoBoard start, int seat, int last, Playout playout) noexcept
    @cython.locals(board=GoBoard, komi=int, passes=int, highest=int, lowest=int, move=int, _=int)
    cdef bint play_out(self, GoBoard start, int seat, int last, Playout playout, int decisive) noexcept
    @cython.locals(board=GoBoard, count=int, point=int)
    cdef int _any_move(self, int seat, Playout playout) noexcept
    @cython.locals(board=GoBoard, count=int, point=int, put_off=int, seen=int, is_lone_edge=bint)
    cdef int _sensible_move(self, int seat, Playout playout) noexcept
    @cython.locals(board=GoBoard, seen=int, beside=int)
    cdef inline int _sparing_eyes(self, int point, int seat) noexcept
    cdef inline bint _is_too_bold(self, int point, int seat) noexcept
