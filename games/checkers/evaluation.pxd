cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.intrinsics cimport Ints, as_ints, lowest_bit, popcount
from zeitnot.games.kit.memory cimport TABLES, Memory
from zeitnot.games.kit.score_cache cimport ScoreCache

cdef int PIECE_COUNTS, KING_COUNTS, THREATS, OPPOSITION, KING_SQUARES, WINDOWS, STAGE_SIZE, MOST_PATTERNS
cdef uint64_t EVEN_ROWS
cdef Ints TERNARY

cdef inline int _stage_of(int pieces) noexcept
@cython.locals(bits=uint64_t)
cdef inline int _window(uint64_t men, int corner, int seat) noexcept
@cython.locals(count=int, row=int, column=int, corner=int, filling=int, square=int)
cdef int _list_patterns(Ints patterns, uint64_t own, uint64_t other, uint64_t kings, int seat) noexcept
@cython.locals(memory=Memory, found=Ints, index=int)
cdef object terms_of(uint64_t own, uint64_t other, uint64_t kings, int seat, double share)


@cython.final
cdef class CheckersEvaluator:
    cdef object _view
    cdef Ints _weights
    cdef ScoreCache _cache

    @cython.locals(key=uint64_t, start=int, score=int, index=int)
    cdef int evaluate(self, Ints found, uint64_t own, uint64_t other, uint64_t kings, int seat) noexcept
