cimport cython

from zeitnot.games.kit.memory cimport Memory

cdef int ROOM


@cython.final
cdef class Deferred:
    cdef Memory _memory
    cdef int* _moves
    cdef int* _reductions
    cdef int* _added
    cdef int* _taken
    cdef int reduction

    cdef void clear(self, int ply) noexcept
    @cython.locals(slot=int)
    cdef bint add(self, int ply, int move, int reduction) noexcept
    @cython.locals(slot=int)
    cdef int take(self, int ply) noexcept
    cdef bint has_resumed(self, int ply) noexcept
