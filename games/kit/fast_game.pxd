cimport cython
from libc.stdint cimport int64_t, uint64_t

from zeitnot.games.game cimport Game
from zeitnot.games.kit.intrinsics cimport IN_C, Ints, Words, random_below

cdef int NOISY_RANK, EXCLUDED, NO_SEARCH


cdef class MoveList:
    cdef int* items
    cdef int* ranks
    cdef int capacity
    cdef Memory _memory

    @cython.locals(memory=Memory, items=Ints, ranks=Ints)
    cdef int reserve(self, int count) except -1
    @cython.locals(index=int, best=int, top=int, rank=int)
    cdef int take_best(self, int first, int count) noexcept


cdef class FastGame(Game):
    cdef Memory memory
    cdef int ply, capacity
    cdef int* played
    cdef uint64_t* saved
    cdef int evaluation
    cdef int _first_ply, _saved_per_ply, _search_root
    cdef object _start
    cdef MoveList _listed

    cdef int fast_moves(self, MoveList moves) except -1
    cdef int fast_play(self, int move) except -1
    cdef int fast_undo(self) except -1
    cdef int fast_to_move(self) except -1
    cdef bint fast_is_over(self) except -1
    cdef double fast_payoff(self) except? -2
    cdef int64_t fast_evaluate(self) except? -1
    cdef uint64_t fast_key(self) except? 0
    cdef str fast_text(self, int move)

    @cython.locals(index=int)
    cdef int fast_rank(self, MoveList moves, int count, int depth) except -1
    cdef int fast_noisy_moves(self, MoveList moves) except -1
    cdef bint fast_must_answer(self) except -1
    @cython.locals(is_forced=bint)
    cdef bint fast_forces_answer(self, int move) except -1
    cdef bint fast_loses(self, int move, int amount) except -1
    cdef bint fast_skip_turn(self) except -1
    cdef uint64_t fast_key_after(self, int move) except? 0
    cdef int fast_kind(self, int move) except -1
    cdef uint64_t fast_structure(self) except? 0
    cdef int fast_cells(self, uint64_t* cells) except -1
    @cython.locals(index=int)
    cdef bint fast_is_legal(self, int move) except -1
    @cython.locals(index=int)
    cdef int fast_parse(self, str text) except -2
    cdef int fast_chance(self, MoveList moves) except -1
    @cython.locals(start=int, limit=int, count=int, payoff=double, move=int, moves=MoveList)
    cdef double fast_playout(self, Playout playout) except? -2
    cdef bint fast_priors(self, MoveList moves, int count) except -1

    @cython.locals(played=Ints, saved=Words, index=int)
    cdef int grow(self) except -1
    cdef int rewind(self, int ply) except -1
    cdef int require_setup(self) except -1


cdef int checked_seat(object seat) except -1
