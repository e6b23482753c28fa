cimport cython
from libc.math cimport exp, log
from libc.stdint cimport uint64_t

from zeitnot.games.kit.fast_game cimport EXCLUDED, MoveList
from zeitnot.games.kit.intrinsics cimport Ints, as_ints, as_shorts, copy_ints
from zeitnot.games.kit.memory cimport Memory

cdef int _FIRST_SLOT, _PATTERN_SLOTS, _MOST_NUMBERS
cdef double PLAYOUTS_PER_UNIT, AVERAGE_PRIOR, PLAYOUTS_PER_PATTERN_UNIT, LEAST_CHANCE

cpdef int slot_of(uint64_t key) noexcept
cpdef int check_of(uint64_t key) noexcept


@cython.final
cdef class PriorWeights:
    cdef bint has_patterns
    cdef short* numbers
    cdef object _view

    @cython.locals(probe=int, index=int)
    cdef inline int find(self, uint64_t key) noexcept


@cython.final
cdef class Priors:
    cdef PriorWeights weights
    cdef GoBoard _board
    cdef Features _features
    cdef LargePatterns _patterns
    cdef Memory _memory
    cdef Ints _numbers

    cdef PriorWeights begin(self, int seat)
    @cython.locals(
        weights=PriorWeights, open_points=int, best=int, index=int, total=int, numbers=int, place=int, odds=double,
        average=double, scale=double, least=int,
    )
    cdef int rank(self, MoveList moves, int count, int seat, int before, int last) except -1
    @cython.locals(count=int, place=int)
    cdef list features_of(self, int point, int seat, int before, int last)
    @cython.locals(weights=PriorWeights, numbers=Ints, index=int, place=int)
    cdef bytes feature_rows(self, MoveList moves, int count, int seat, int before, int last)
    @cython.locals(size=int)
    cdef list pattern_keys(self, int point, int seat, int last)
    @cython.locals(count=int)
    cdef int _describe(self, PriorWeights weights, int point, int seat, int before, int last) noexcept
    @cython.locals(size=int)
    cdef inline int _add_patterns(self, PriorWeights weights, int first, int end, int count) noexcept
