cimport cython

from zeitnot.games.kit.control cimport Control
from zeitnot.games.kit.fast_game cimport FastGame
from zeitnot.games.kit.memory cimport Memory

cdef int MAX_LINE
cdef double UNCERTAIN, UNBOUNDED


@cython.final
cdef class Expectiminimax:
    cdef FastGame _game
    cdef Evaluator _evaluator
    cdef Control _control
    cdef double _max_payoff
    cdef bint _prunes
    cdef list _lists
    cdef Memory _memory
    cdef int* _best_moves
    cdef readonly bint exhaustive

    @cython.locals(moves=Outcomes, count=int)
    cdef double _search(self, int depth, int ply, int seat, double alpha, double beta, double likelihood) except? -2
    @cython.locals(count=int, index=int, move=int, best=double, value=double)
    cdef double _best(self, Outcomes moves, int depth, int ply, int seat, double alpha, double beta) except? -2
    @cython.locals(
        index=int, most=double, total=double, rest=double, lowest=double, highest=double, probability=double,
        low=double, high=double, value=double,
    )
    cdef double _mean(
        self, Outcomes moves, int count, int depth, int ply, int seat, double alpha, double beta, double likelihood
    ) except? -2
    @cython.locals(payoff=double)
    cdef double _payoff(self, int seat) except? -2
    @cython.locals(value=double)
    cdef double _evaluation(self, int seat) except? -2
    cdef inline double _clamped(self, double value) noexcept
