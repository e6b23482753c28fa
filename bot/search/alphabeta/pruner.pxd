cimport cython
from libc.stdint cimport int64_t

from zeitnot.bot.search.scores cimport INFINITE, WIN
from zeitnot.games.kit.fast_game cimport NOISY_RANK
from zeitnot.games.kit.intrinsics cimport Doubles, Ints
from zeitnot.games.kit.memory cimport TABLES, Memory

cdef int MAX_REVERSE_FUTILE_DEPTH, MAX_FUTILE_DEPTH, MAX_LATE_DEPTH, PLY, RANK_PER_PLY, PV_NODE, ALL_NODE, CUT_NODE
cdef int MIN_SINGULAR_DEPTH
cdef Ints LOGARITHMS


@cython.final
cdef class Pruner:
    cdef int futility, reduction
    cdef bint extends, null_moves, needs_static_eval, is_active
    cdef Memory _memory
    cdef Doubles _static_evals
    cdef Ints _node_types
    cdef CorrectionHistory correction_history

    cdef void enter(self, int ply, bint is_first) noexcept
    cdef bint note_static_eval(self, int64_t static_eval, int ply, bint is_pv_node) noexcept
    @cython.locals(margin=int)
    cdef bint is_reverse_futile(self, int64_t lead, int depth, bint improving) noexcept
    @cython.locals(left=int)
    cdef int null_move_depth(self, int64_t lead, int depth) noexcept
    @cython.locals(is_recent=bint)
    cdef int64_t singular_bound(self, int depth, int table_depth, int64_t table_score) noexcept
    cdef bint is_past_move_count(self, int depth, int place, bint improving) noexcept
    cdef bint is_futile(self, int64_t deficit, int depth) noexcept
    cdef int quiet_see_margin(self, int depth) noexcept
    cdef int noisy_see_margin(self, int depth) noexcept
    cdef int needed_gain(self, int64_t deficit) noexcept
    @cython.locals(amount=int)
    cdef int late_move_reduction(self, int depth, int place, int rank, bint improving, int ply) noexcept
