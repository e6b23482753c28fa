cimport cython
from libc.stdint cimport int64_t

from zeitnot.games.kit.fast_game cimport FastGame
from zeitnot.games.kit.intrinsics cimport Ints
from zeitnot.games.kit.memory cimport Memory

cdef int STRUCTURE_SLOTS, FINE_BITS


@cython.final
cdef class CorrectionHistory:
    cdef int64_t _limit
    cdef Memory _memory
    cdef Ints _means

    cdef inline int _slot_of(self, FastGame game) except -1
    cdef int correction(self, FastGame game) except? -1
    @cython.locals(step=int64_t, slot=int)
    cdef int learn(self, FastGame game, int64_t miss, int depth) except -1
