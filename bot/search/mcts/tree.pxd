cimport cython

from zeitnot.games.kit.control cimport Control
from zeitnot.games.kit.fast_game cimport FastGame


@cython.final
cdef class Tree:
    cdef readonly Nodes nodes
    cdef readonly FastGame game
    cdef Nodes _spare
    cdef object _origin
    cdef list _history

    @cython.locals(root=int)
    cpdef int move_root(self, object game, Control control, bint reuses) except -1
    @cython.locals(node=int, child=int)
    cdef int _follow(self, list history) except -2
    cdef int _keep(self, int root, double min_visits, Control control, double seconds) except -1
    cdef int prune(self, Control control) except -1
    cpdef list line(self)
    cdef list _line_from(self, int node)
    @cython.locals(best=int, child=int)
    cpdef bint is_decided(self) except -1
    @cython.locals(best=int, child=int, rival=double)
    cpdef double lead(self) except? -1
    cdef int _best_move(self) except -1
