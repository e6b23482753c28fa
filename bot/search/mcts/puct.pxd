cimport cython
from libc.stdint cimport int64_t


cdef class PuctSimulator(EvaluatingSimulator):
    cdef object _users_game, _priors, _evaluate_batch, _sizer

    @cython.locals(_=int64_t)
    cpdef int simulate(self, int64_t count) except -1
    cdef int _choose(self, int node) noexcept
    @cython.locals(start=int, leaf=int)
    cdef int _simulate_one(self) except -1
    @cython.locals(start=int, leaf=int, size=int, node=int, loss=double, value=double)
    cdef int _simulate_batch(self) except -1
    @cython.locals(node=int)
    cdef int _reach_leaf(self) except -1
    cdef bint _is_for_the_user(self, int leaf) except -1
    cdef double _own_value(self, int leaf) except -1
    @cython.locals(nodes=Nodes, depth=int, node=int, mover=int, loss=double)
    cdef int _add_virtual_loss(self, list losses) except -1
    cdef list _saved_path(self)
    @cython.locals(depth=int)
    cdef int _restore_path(self, list path) except -1
    @cython.locals(nodes=Nodes, child=int)
    cdef int _set_priors(self, int node, dict shares) except -1
    cdef int _count(self, double value) except -1
