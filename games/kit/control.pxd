cimport cython
from libc.stdint cimport int64_t, uint64_t

from zeitnot.games.kit.intrinsics cimport mix


cdef class Control:
    cdef public int64_t nodes
    cdef public object node_limit, depth_limit
    cdef readonly object seed, best
    cdef readonly double soft, hard
    cdef int64_t next_poll
    cdef uint64_t* random_state
    cdef Memory _memory
    cdef object _now, _interrupted, _listener
    cdef double _started, _last_poll
    cdef int _stride

    cpdef int tick(self) except -1
    @cython.locals(now=double)
    cpdef int poll(self) except -1
