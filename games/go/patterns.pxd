cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.intrinsics cimport Ints, Words, mix
from zeitnot.games.kit.memory cimport TABLES, Memory

cdef int SIZES, ANSWER_SIZES, PATTERN_KEYS, MARGIN, WIDTH
cdef int VACANT, OFF_BOARD, LAST_MOVE, OWN_STONE, ENEMY_STONE, CONTENTS
cdef Ints NUMBERS, STEPS, SIZE_ENDS, PLACES
cdef Words PATTERN_BITS
cdef uint64_t LOW_HALF

cdef int distance_of(int down, int across) noexcept
cdef int pattern_of(int seen) noexcept
@cython.locals(lowest=int, side=int, turn=int, turned=int, step=int, old=int)
cdef int _canonical(int seen) noexcept
@cython.locals(count=int, edges=int, own=int, enemy=int, seen=int)
cdef int _number_patterns() except -1
@cython.locals(place=int, distance=int, down=int, across=int)
cdef _fill_large_patterns()
@cython.locals(view=int, row=int, column=int, step=int, content=int, counted=int, bits=uint64_t)
cdef void _fill_place(int place, int down, int across) noexcept


@cython.final
cdef class LargePatterns:
    cdef GoBoard _board
    cdef Memory _memory
    cdef Words keys
    cdef Ints _grid, _cells

    @cython.locals(board=GoBoard, cell=int, point=int)
    cdef void _lay_out(self) noexcept
    @cython.locals(board=GoBoard, point=int, colour=int, lack=int)
    cdef void survey(self, int seat) noexcept
    @cython.locals(
        cell=int, start=int, last_place=int, size=int, place=Py_ssize_t, row=Py_ssize_t, first=uint64_t, second=uint64_t,
        third=uint64_t, fourth=uint64_t,
    )
    cdef void read(self, int point, int last) noexcept


@cython.locals(high=uint64_t, low=uint64_t)
cdef inline uint64_t _key_of(int kind, uint64_t first, uint64_t second, uint64_t third, uint64_t fourth) noexcept
