cimport cython

from zeitnot.games.kit.fast_game cimport FastGame
from zeitnot.games.kit.intrinsics cimport Ints, mix
from zeitnot.games.kit.memory cimport Memory

cdef int MAX_PLY, SLOTS, LIMIT_BITS, RANK_SHIFT, KILLER_RANK


@cython.final
cdef class History:
    cdef FastGame _game
    cdef Memory _memory
    cdef short* _singles
    cdef short* _pairs
    cdef Ints _rows, _killers
    cdef int _pair_mask

    @cython.locals(ply=int)
    cdef void begin(self, FastGame game) noexcept
    cdef int enter(self, int move, int ply) except -1
    @cython.locals(tally=int, kind=int)
    cdef inline int score(self, int move, int seat, int ply) except? -1
    cdef int reward(self, int move, int seat, int ply, int depth) except -1
    cdef int penalise(self, int move, int seat, int ply, int depth) except -1
    @cython.locals(slot=int, kind=int, row=int)
    cdef int _adjust(self, int move, int seat, int ply, int step) except -1


cdef inline int _step(int depth) noexcept
cdef inline int _moved(int tally, int step) noexcept
