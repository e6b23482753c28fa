cimport cython
from libc.math cimport floor, isinf
from libc.stdint cimport uint64_t

from zeitnot.games.kit.fast_game cimport FastGame, MoveList
from zeitnot.games.kit.intrinsics cimport copy_words, mix, random_below, wrap
from zeitnot.games.kit.playout cimport Playout

cdef int MOVES, APPLY, SEAT, PAYOFF, CHANCE_SEAT, UNKNOWN, KEY, TIMES, EARLIER, REPETITION_WORDS, POLL_PLIES, MAX_MOVE
cdef uint64_t BUCKETS, SALT_STEP


cdef class ArrayAdapter(FastGame):
    cdef readonly ArrayCalls calls
    cdef readonly list first_cells
    cdef int _cells, _draws_at, _count, _seat, _times, _playout_plies, _plies_to_poll
    cdef bint _has_chance
    cdef uint64_t _key
    cdef uint64_t* _before_playout
    cdef int* _playout_moves
    cdef int* _last_ply_of
    cdef object _move_text
    cdef dict _texts, _codes

    @cython.locals(count=int, index=int)
    cdef int fast_moves(self, MoveList moves) except -1
    @cython.locals(count=int, index=int)
    cdef int fast_chance(self, MoveList moves) except -1
    cdef int fast_play(self, int move) except -1
    cdef int fast_undo(self) except -1
    @cython.locals(record=int)
    cdef int rewind(self, int ply) except -1
    cdef int fast_to_move(self) except -1
    cdef bint fast_is_over(self) except -1
    @cython.locals(payoff=double)
    cdef double fast_payoff(self) except? -2
    cdef uint64_t fast_key(self) except? 0
    cdef int fast_cells(self, uint64_t* cells) except -1
    @cython.locals(start=int, count=int, move=int, _=int)
    cdef double fast_playout(self, Playout playout) except? -2
    cdef str fast_text(self, int move)
    cdef int fast_parse(self, str text) except -2
    @cython.locals(answer=double, count=int, index=int, all_bits=uint64_t)
    cdef inline int _list_moves(self) except -1
    @cython.locals(answer=double)
    cdef inline int _ask_seat(self) except -2
    cdef inline int _apply(self, int move) except -1
    @cython.locals(answer=double)
    cdef inline double _call(self, int operation, int move) except? -2
    @cython.locals(key=uint64_t, salt=uint64_t, index=int)
    cdef inline uint64_t _hash(self) noexcept
    cdef inline bint _is_repetition_draw(self) noexcept
    cdef inline int _record_of(self, int ply) noexcept
    @cython.locals(record=int, bucket=int, earlier=int)
    cdef inline void _count_repetitions(self) noexcept
