cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.intrinsics cimport mix

cdef int MAX_NESTING, POSITIVE, NEGATIVE, TEXT, BYTES, SEQUENCE, SET, NOTHING, SMALL

@cython.locals(code=uint64_t, character=Py_UCS4)
cdef uint64_t _fold(uint64_t state, object key, int nesting) except? 0
cdef inline uint64_t _begin(uint64_t state, int kind, uint64_t length) noexcept
@cython.locals(kind=int, chunk=uint64_t)
cdef uint64_t _fold_integer(uint64_t state, object number) except? 0
