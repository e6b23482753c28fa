cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.bounds cimport Bounds
from zeitnot.games.kit.control cimport Control
from zeitnot.games.kit.intrinsics cimport lowest_bit, mix, popcount
from zeitnot.games.kit.memory cimport TABLES, Memory

cdef int WORST, LAST_TABLE_PLY
cdef int* LINES

@cython.locals(squares=uint64_t, forced=uint64_t)
cdef inline uint64_t _safe_squares(uint64_t taken, uint64_t dangers) noexcept
@cython.locals(_=int)
cdef inline uint64_t _above(uint64_t squares) noexcept
@cython.locals(empty=uint64_t, claimed=uint64_t)
cdef inline int _claimeven_bound(uint64_t own, uint64_t taken, uint64_t dangers) noexcept


@cython.final
cdef class Connect4Solver:
    cdef uint64_t _own, _taken, _found
    cdef Control _control
    cdef Bounds _table
    cdef bint _symmetric
    cdef Memory _memory
    cdef uint64_t* _squares
    cdef uint64_t* _threats
    cdef int* _ranks

    @cython.locals(code=uint64_t)
    cdef inline uint64_t _key(self, uint64_t own, uint64_t taken) noexcept
    @cython.locals(safe=uint64_t, key=uint64_t, lower=int, upper=int, score=int)
    cdef int _search(self, uint64_t own, uint64_t taken, uint64_t dangers, int alpha, int ply) except -99
    @cython.locals(start=int, end=int, index=int, best=int, square=uint64_t, _=int)
    cdef int _branch(self, uint64_t own, uint64_t taken, uint64_t safe, int alpha, int ply) except -99
    @cython.locals(good_rows=uint64_t, end=int, square=uint64_t, threats=uint64_t)
    cdef inline int _list_moves(self, uint64_t own, uint64_t taken, uint64_t safe, int ply) noexcept
    @cython.locals(best=int, index=int)
    cdef inline int _take_best(self, int start, int end) noexcept
