cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.intrinsics cimport Ints, Words, bit, copy_ints, copy_words, lowest_bit, mix, popcount, wrap
from zeitnot.games.kit.memory cimport Memory

cdef int EMPTY, EDGE, PASS

cdef uint64_t stone_key(int point, int seat) noexcept


@cython.final
cdef class GoBoard:
    cdef int size, stride, cells, words, ko, lead, empty_count, removed_count
    cdef bint stale
    cdef int* around
    cdef int* colour
    cdef int* surroundings
    cdef int* chain
    cdef int* next_stone
    cdef int* stones
    cdef int* liberties
    cdef int* empties
    cdef int* removed
    cdef int* owner
    cdef int* found
    cdef uint64_t* _liberty_sets
    cdef uint64_t* _neighbour_sets
    cdef uint64_t* _empty_set
    cdef int* _place_in_empties
    cdef int* _edges
    cdef int* _region
    cdef Memory _memory

    @cython.locals(side=int, beside=int)
    cdef void _survey(self, int point) noexcept
    cdef void copy_stones(self, GoBoard source) noexcept
    @cython.locals(cells=int)
    cdef void copy(self, GoBoard source) noexcept
    @cython.locals(point=int, word=int, count=int, stone_count=int, index=int, is_empty=bint)
    cdef void refresh(self) noexcept
    @cython.locals(word=int, points=uint64_t)
    cdef int liberty(self, int chain, int skipped) noexcept
    @cython.locals(count=int, word=int, points=uint64_t)
    cdef int list_liberties(self, int chain, int* found) noexcept
    @cython.locals(
        words=int, stride=int, friends=int, foes=int, north=int, east=int, south=int, west=int, count=int, sets=Words,
        word=int, points=uint64_t,
    )
    cdef int liberties_after(self, int point, int seat) noexcept
    @cython.locals(liberties=Ints, chain=Ints, north=int, east=int, south=int, west=int)
    cdef inline int sides_by_liberties(self, int point, int count) noexcept
    @cython.locals(seen=int, in_atari=int)
    cdef bint is_suicide(self, int point, int seat) noexcept
    @cython.locals(taken=int, chain=int)
    cdef void place(self, int point, int seat) noexcept
    @cython.locals(key=uint64_t, side=int, earlier=int, beside=int, chain=int, stone=int, loser=int, _=int)
    cdef uint64_t key_change(self, int point, int seat) noexcept
    @cython.locals(point=int, margin=int, count=int, index=int, side=int, beside=int, colour=int, borders=int)
    cdef int count_area(self) noexcept
    @cython.locals(margin=int, index=int, seen=int)
    cdef int final_area(self) noexcept
    @cython.locals(other=int)
    cdef void swap_empties(self, int point, int index) noexcept
    @cython.locals(seen=Ints, above=int, below=int, mark=int)
    cdef inline void _show(self, int point, int seat) noexcept
    @cython.locals(slot=int, held=uint64_t)
    cdef inline void _take_liberty(self, int chain, int point) noexcept
    @cython.locals(slot=int, gained=uint64_t)
    cdef inline void _give_liberty(self, int chain, int point) noexcept
    @cython.locals(words=int, friends=int, chain=int, kept=int, count=int, word=int, points=uint64_t)
    cdef inline void _link(self, int point, int seat) noexcept
    @cython.locals(stone=int, word=int)
    cdef void _join(self, int chain, int other) noexcept
    @cython.locals(stone=int, seat=int, _=int)
    cdef void _remove(self, int chain) noexcept
