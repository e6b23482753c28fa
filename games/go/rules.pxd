cimport cython
from libc.stdint cimport int64_t

from zeitnot.games.kit.control cimport Control
from zeitnot.games.kit.fast_game cimport EXCLUDED, MoveList
from zeitnot.games.kit.playout cimport Playout


cdef class Go(GoState):
    cdef GoBoard _spare
    cdef PlayoutPolicy _made_policy
    cdef Priors _made_priors

    cdef int _set_up(self, int size, dict stones, int seat) except -1
    cdef PlayoutPolicy _policy(self)
    cdef Priors _priors(self)
    cdef double fast_payoff(self) except? -2
    cdef double _payoff_of(self, int area) noexcept
    cdef int64_t fast_evaluate(self) except? -1
    cdef double fast_playout(self, Playout playout) except? -2
    @cython.locals(open_points=int)
    cdef bint fast_priors(self, MoveList moves, int count) except -1
    @cython.locals(index=int)
    cdef list _points(self)
    @cython.locals(moves=MoveList, count=int, index=int)
    cdef set _likely_points(self)
    @cython.locals(moves=MoveList, wanted=int, row=int, count=int, index=int)
    cpdef tuple _feature_rows(self, str move)
    cdef int _move_before(self, int plies) noexcept
    cdef bint _wins_by_passing(self) noexcept
    cdef Ownership _ownership(self, int playouts, object seed)
