cimport cython
from libc.stdint cimport int64_t, uint64_t

from zeitnot.bot.search.evaluator cimport Evaluator
from zeitnot.bot.search.scores cimport INFINITE, WIN, shifted
from zeitnot.games.kit.control cimport Control
from zeitnot.games.kit.fast_game cimport NOISY_RANK, FastGame, MoveList
from zeitnot.games.kit.memory cimport Memory

cdef int MAX_QUIESCENCE_PLIES, EARNED_NODES, SAVED_NODES_PER_PLY, VERIFIED_DEPTH, SHARED_DEPTH
cdef int LEFT_OUT, AS_USUAL, EXTENDED

cpdef int shallow_depth(int depth) noexcept
cdef inline bint _refines_eval(int64_t score, int flags, int64_t static_eval) noexcept


@cython.final
cdef class Negamax:
    cdef FastGame _game
    cdef Evaluator _evaluator
    cdef TranspositionTable _table
    cdef Control _control
    cdef bint _selective, _depends_on_history, _trusts_table, _checks_end_first
    cdef History _history
    cdef Deferred _deferred  # None unless the table is shared
    cdef Pruner _pruner
    cdef list _pickers
    cdef Memory _memory
    cdef int* _pv
    cdef int* _pv_lengths
    cdef int _iteration_depth, _horizon, _quiescence_plies, _spare_nodes, _null_move_ply
    cdef int64_t _heuristic_scores, _path_draws
    cdef readonly bint exhaustive
    cdef public object on_better_move
    cdef int _probcut_margin, _probcut_margin_per_ply
    cdef readonly object pruning

    cpdef inherit(self, Negamax earlier)
    @cython.locals(
        key=uint64_t, table_move=int, table_score=int64_t, table_flags=int, static_eval=int64_t, improving=bint,
        guess=int64_t, score=int64_t, table_depth=int, use=int, bound=int64_t,
    )
    cdef int64_t _search(self, int depth, int ply, int64_t alpha, int64_t beta) except? -1
    @cython.locals(
        picker=MovePicker, seat=int, move=int, best_move=int, flags=int, reduction=int, score=int64_t, best=int64_t,
        inexact=int64_t, may_prune=bint, is_miss=bint, has_claim=bint, extension=int,
    )
    cdef int64_t _search_moves(
        self, int depth, int ply, int64_t alpha, int64_t beta, uint64_t key, int table_move, int use,
        int64_t static_eval, bint improving,
    ) except? -1
    @cython.locals(score=int64_t)
    cdef inline int64_t _search_move(
        self, int move, int seat, int depth, int reduction, int ply, int64_t alpha, int64_t beta, bint is_first
    ) except? -1
    @cython.locals(pruner=Pruner, left=int)
    cdef inline bint _prunes_move(
        self, MovePicker picker, int move, int depth, int reduction, int64_t deficit, bint improving
    ) except -1
    @cython.locals(seat=int, earlier=int, left=int, score=int64_t)
    cdef int64_t _null_move(self, int depth, int ply, int64_t beta, int64_t static_eval) except? -1
    @cython.locals(margin=int, shallow=int, score=int64_t)
    cdef int64_t _probcut(self, int depth, int ply, int64_t beta) except? -1
    cdef inline int64_t _search_child(self, int seat, int depth, int ply, int64_t alpha, int64_t beta) except? -1
    @cython.locals(score=int64_t)
    cdef inline int64_t _quiesce_within_ration(self, int depth, int ply, int64_t alpha, int64_t beta) except? -1
    cdef inline int _tick(self) except -1
    cdef void _ration(self, int plies) noexcept
    @cython.locals(
        moves=MoveList, count=int, seat=int, index=int, move=int, needed=int, forced=bint, score=int64_t, best=int64_t,
    )
    cdef int64_t _quiesce(self, int depth, int ply, int64_t alpha, int64_t beta) except? -1
    @cython.locals(score=int64_t)
    cdef int64_t _outcome(self, int ply) except? -1
    @cython.locals(score=int64_t)
    cdef inline int64_t _corrected_eval(self) except? -1
    cdef inline bint _is_table_cutoff(self, int depth, int64_t score, int64_t alpha, int64_t beta) noexcept
    @cython.locals(index=int, length=int)
    cdef void _update_pv(self, int ply, int move) noexcept
    cdef inline MovePicker _picker(self, int ply)
