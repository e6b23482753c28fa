cimport cython
from libc.stdint cimport int64_t, uint64_t

from zeitnot.games.kit.intrinsics cimport Words, lowest_bit, popcount
from zeitnot.games.kit.memory cimport Memory
from zeitnot.games.networks.nnue cimport NNUE_UNITS, NnueSums

cdef int BUCKET_PIECES

cdef inline int _row(int kind, unsigned int square, int seat) noexcept


@cython.final
cdef class CheckersNnue:
    cdef NnueSums _sums
    cdef Memory _memory
    cdef Words _pieces
    cdef int _added, _removed

    @cython.locals(key=uint64_t, bucket=int, total=int64_t, score=int)
    cdef int evaluate(self, uint64_t own, uint64_t other, uint64_t kings, int seat) noexcept
    cdef inline int _output(self, uint64_t own, uint64_t other, uint64_t kings, int seat, int bucket, bint is_waiting) noexcept
    @cython.locals(earlier=uint64_t, come=uint64_t, gone=uint64_t)
    cdef inline void _list_changes(self, int kind, uint64_t pieces, int seat) noexcept
