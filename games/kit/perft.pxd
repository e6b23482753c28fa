cimport cython
from libc.stdint cimport int64_t

@cython.locals(moves=MoveList, count=int, index=int, lines=int64_t)
cdef int64_t _count_lines(FastGame game, int depth, list buffers, Control control) except -1
