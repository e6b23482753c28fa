cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.fast_game cimport NOISY_RANK, FastGame, MoveList

cdef int NO_MOVE, TABLE_MOVE_RANK, TABLE_MOVE, NOISY_MOVES, ALL_MOVES, NO_MORE


@cython.final
cdef class MovePicker:
    cdef FastGame _game
    cdef History _history
    cdef TranspositionTable _table
    cdef MoveList moves, _batch
    cdef bint _is_staged, _has_dropped, is_quiet, is_late
    cdef int taken, rank, _ply, _noisy_rank, _count, _stage, _depth, _seat, _table_move

    cdef void start(self, int depth, int seat, int table_move) noexcept
    @cython.locals(move=int)
    cdef int next_move(self) except -2
    @cython.locals(rank=int)
    cdef inline int _rank_at(self, int index) noexcept
    @cython.locals(batch=MoveList, count=int, earlier=int, index=int)
    cdef inline int _generate(self) except -1
    @cython.locals(index=int, key=uint64_t)
    cdef inline int _expect_entries(self, int count) except -1
    @cython.locals(index=int, move=int, rank=int)
    cdef inline int _add(self, int count) except -1
    @cython.locals(index=int)
    cdef bint was_quiet(self, int move) noexcept
    @cython.locals(index=int, kept=int)
    cdef int keep_only_threats(self) except -1
    @cython.locals(index=int)
    cdef int note_cutoff(self) except -1
