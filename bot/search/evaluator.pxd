cimport cython
from libc.stdint cimport int64_t, uint64_t

from zeitnot.games.arrays.estimate cimport Estimator
from zeitnot.games.kit.fast_game cimport FastGame
from zeitnot.games.networks.inference cimport NetworkEvaluator


@cython.final
cdef class Evaluator:
    cdef readonly FastGame fast
    cdef readonly bint has_scale
    cdef object _game, _function
    cdef Estimator _estimator
    cdef NetworkEvaluator _network
    cdef bint _guards_key, _is_blind

    cpdef int64_t estimate(self) except? -1
    @cython.locals(ply=int, key=uint64_t, value=double)
    cpdef double evaluation(self) except? -1
    @cython.locals(payoff=double)
    cpdef int64_t outcome(self, int ply) except? -1
