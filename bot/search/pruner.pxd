cimport cython
from libc.stdint cimport int64_t

from zeitnot.bot.search.history cimport MAX_PLY
from zeitnot.bot.search.scores cimport INFINITE
from zeitnot.games.intrinsics cimport Doubles, Ints
from zeitnot.games.memory cimport Memory

cdef int FUTILE_DEPTH, PLY, RANK_PER_PLY
cdef Memory TABLES
cdef Ints LOGARITHMS


@cython.final
cdef class Pruner:
    cdef int futility, reduction
    cdef bint extends, skips, needs_standing, is_active
    cdef Memory _memory
    cdef Doubles _standings

    cdef bint note_standing(self, int64_t standing, int ply) noexcept
    cdef bint is_out_of_reach(self, int64_t lead, int depth, bint looks_up) noexcept
    cdef int skip_reduction(self, int64_t lead, int depth) noexcept
    cdef bint is_too_late(self, int depth, int place, bint looks_up) noexcept
    cdef bint is_futile(self, int64_t deficit, int depth) noexcept
    cdef int bearable_loss(self, int depth) noexcept
    cdef int needed_gain(self, int64_t deficit) noexcept
    @cython.locals(amount=int)
    cdef int late_reduction(self, int depth, int place, int rank, bint looks_up, bint is_principal) noexcept
