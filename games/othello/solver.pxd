cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.bounds cimport Bounds
from zeitnot.games.kit.control cimport Control
from zeitnot.games.kit.intrinsics cimport bit, highest_bit, lowest_bit, popcount, wrap
from zeitnot.games.kit.memory cimport TABLES, Memory

cdef int PASS, WORST, FEW_EMPTIES, NEAR_EMPTIES, PATTERN_EMPTIES, PRESEARCH_EMPTIES, PRESEARCH_WINDOW, FIRST_RANK
cdef uint64_t* QUADRANTS

@cython.locals(odd=uint64_t)
cdef inline uint64_t _odd_quadrants(uint64_t empty) noexcept


@cython.final
cdef class OthelloSolver:
    cdef uint64_t _own, _other
    cdef Patterns _patterns
    cdef Control _control
    cdef Bounds _table, _near_table
    cdef Memory _memory
    cdef int* _squares
    cdef int* _ranks
    cdef uint64_t* _flipped
    cdef uint64_t* _keys
    cdef int _found

    cdef inline int _tick(self) except -1
    @cython.locals(key=uint64_t, table=Bounds, legal=uint64_t, lower=int, upper=int, first=int, score=int)
    cdef int _search(self, uint64_t own, uint64_t other, int alpha, int empties) except -99
    cdef inline int _stability_bound(self, uint64_t own, uint64_t other, int alpha, int empties) noexcept
    @cython.locals(best=int, start=int, end=int, index=int, square=int, flipped=uint64_t, ranks_first=bint, _=int)
    cdef int _branch(self, uint64_t own, uint64_t other, uint64_t legal, int alpha, int empties, int first) except -99
    @cython.locals(table=Bounds, index=int, flipped=uint64_t)
    cdef inline void _expect_entries(self, uint64_t own, uint64_t other, int start, int end) noexcept
    @cython.locals(index=int)
    cdef int _transposition_cutoff(self, int alpha, int start, int end) noexcept
    @cython.locals(
        empties=int, odd=uint64_t, depth=int, index=int, placed=uint64_t, mover=uint64_t, waiter=uint64_t,
        replies=uint64_t, rank=int,
    )
    cdef int _rank(self, uint64_t own, uint64_t other, int alpha, int start, int end, int first) except -1
    @cython.locals(legal=uint64_t, square=int, flipped=uint64_t)
    cdef int _presearch(self, uint64_t own, uint64_t other, int depth, int alpha, int beta) except? -1
    @cython.locals(best=int, index=int)
    cdef inline int _take_best(self, int start, int end) noexcept
    @cython.locals(best=int, legal=uint64_t, preferred=uint64_t, square=int, flipped=uint64_t, mover=uint64_t, score=int)
    cdef int _search_few(self, uint64_t own, uint64_t other, int alpha, int empties, uint64_t odd) except -99
    @cython.locals(empty=uint64_t, best=int)
    cdef inline int _search_last(self, uint64_t own, uint64_t other, int alpha) except -99
    @cython.locals(best=int, flipped=uint64_t)
    cdef inline int _try_two(self, uint64_t own, uint64_t other, int alpha, int first, int second) except -99
    @cython.locals(lead=int, turned=int)
    cdef inline int _fill_last(self, uint64_t own, uint64_t other, int square) except -99
