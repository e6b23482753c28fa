cimport cython
from libc.stdint cimport int64_t

from zeitnot.games.kit.control cimport Control
from zeitnot.games.kit.fast_game cimport EXCLUDED, FastGame, MoveList
from zeitnot.games.kit.intrinsics cimport random_below
from zeitnot.games.kit.memory cimport Memory
from zeitnot.games.kit.playout cimport Playout

cdef int MAX_DEPTH, RAVE_WAIT


cdef class Simulator:
    cdef Tree _tree
    cdef Nodes _nodes
    cdef FastGame _game
    cdef Control _control
    cdef Playout _playout
    cdef MoveList _moves
    cdef Memory _memory
    cdef double _c, _max_payoff
    cdef int* _path
    cdef double* _counted
    cdef int* _played_by
    cdef readonly int deepest
    cdef int _depth, _depth_limit, _stamp
    cdef bint _is_full, _is_slow, _asks_game_for_priors

    @cython.locals(leaf=int, value=double, start=int, _=int64_t)
    cpdef int simulate(self, int64_t count) except -1
    cdef int _make_room(self) except -1
    cpdef bint is_finished(self) noexcept
    @cython.locals(node=int)
    cdef int _select(self) except -1
    @cython.locals(nodes=Nodes, child=int)
    cdef int _descend(self, int node) except -1
    cdef int _choose(self, int node) noexcept
    cdef int _expand(self, int leaf) except -1
    @cython.locals(nodes=Nodes, moves=MoveList, count=int, index=int, other=int, mover=int, has_priors=bint)
    cdef bint _add_children(self, int node) except -1
    cdef double _play_out(self, int leaf) except -1
    cdef double _value_of(self, double payoff) except -1
    @cython.locals(nodes=Nodes, depth=int, node=int, is_proven=bint)
    cdef int _backpropagate(self, double value) except -1
    @cython.locals(
        nodes=Nodes, index=int, depth=int, node=int, child=int, mark=int, entry=int, delay=int, decay=double, hit=double
    )
    cdef void _update_rave(self, double value) noexcept
    @cython.locals(nodes=Nodes, count=int, index=int, first=int, child=int, move=int)
    cpdef int restrict(self, list moves) except -1
