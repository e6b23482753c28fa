cimport cython
from libc.math cimport tanh
from libc.stdint cimport int64_t

from zeitnot.bot.search.evaluator cimport Evaluator
from zeitnot.games.kit.fast_game cimport FastGame, MoveList

cdef int MAX_OUTCOMES, MAX_ROLLS


cdef class EvaluatingSimulator(Simulator):
    cdef Evaluator _evaluator
    cdef double _scale

    cdef int _walk_down(self, int node) except -1
    cdef double _evaluation(self) except -1
    cdef double _value_for_seat_0(self, double evaluation, int seat) except -1
    @cython.locals(start=int, count=int, value=double, _=int)
    cdef double _sampled_value(self) except -1


cdef class ValueSimulator(EvaluatingSimulator):
    cdef MoveList _outcomes
    cdef public double share

    @cython.locals(start=int, leaf=int, depth=int, is_open=bint, _=int64_t)
    cpdef int simulate(self, int64_t count) except -1
    cdef int _choose(self, int node) noexcept
    @cython.locals(nodes=Nodes, game=FastGame, child=int, value=double)
    cdef int _evaluate_children(self, int node) except -1
    @cython.locals(count=int, index=int, total=double, weights=double)
    cdef double _expected_value(self) except -1
    @cython.locals(nodes=Nodes, child=int, seat=int, best=double, total=double, weights=double)
    cdef void _update_minimax(self, int node) noexcept
