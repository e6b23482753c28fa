cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.control cimport Control
from zeitnot.games.kit.fast_game cimport FastGame
from zeitnot.games.kit.intrinsics cimport Doubles, Ints, Words, as_ints
from zeitnot.games.kit.memory cimport Memory

cdef int CHANCE, NOBODY, NEVER, POLL_MASK


@cython.final
cdef class PositionGraph:
    cdef FastGame _game
    cdef Control _control
    cdef Outcomes _moves
    cdef Memory _memory
    cdef bint _has_chance, _draws_repetitions, _is_reversed
    cdef int _limit, _mask, _present, _expanded
    cdef readonly int count
    cdef Words _keys
    cdef Doubles _values
    cdef Ints _slots, _movers, _parents, _last_moves, _depths, _first_edges, _first_sources, _sources, _open_moves
    cdef object _children, _probabilities
    cdef dict _endings
    cdef list _root_moves

    @cython.locals(line=list, fork=int, move=int)
    cdef int _walk_to(self, int target) except -1
    @cython.locals(moves=Outcomes, count=int, index=int, move=int)
    cdef int _expand(self, int position) except -1
    @cython.locals(key=uint64_t, slot=int, new=int)
    cdef int _keyed_position(self, int parent, int move) except -1
    @cython.locals(payoff=double, slot=int)
    cdef int _ending(self) except -1
    @cython.locals(slot=int)
    cdef int _slot_of(self, uint64_t key) noexcept
    @cython.locals(distances=Ints, position=int, edge=int, source=int)
    cdef object _distances(self, int seat, double gain)
    @cython.locals(position=int, edge=int, source=int)
    cpdef best_with_chance(self)
    @cython.locals(mean=double, lowest=double, highest=double, value=double, edge=int)
    cdef double _value_from_children(self, int position) except? -2
    @cython.locals(position=int)
    cdef int _start_backward(self) except -1
    @cython.locals(children=Ints, edge=int, position=int)
    cdef int _reverse(self) except -1
