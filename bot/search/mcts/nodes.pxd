cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.control cimport Control
from zeitnot.games.kit.intrinsics cimport Ints, highest_bit
from zeitnot.games.kit.memory cimport Memory

cdef int ROOT, CHANCE, UNPROVEN, HAS_PRIORS, LACKS_MOVES, EVALUATED, PENDING


@cython.final
cdef class Nodes:
    cdef readonly int capacity, used
    cdef bint has_rave, has_keys, has_values
    cdef int* move
    cdef int* prior
    cdef int* first
    cdef int* count
    cdef int* plies
    cdef unsigned char* mover
    cdef unsigned char* traits
    cdef double* visits
    cdef double* reward
    cdef double* proof
    cdef double* minimax
    cdef double* rave_visits
    cdef double* rave_reward
    cdef uint64_t* key
    cdef Memory _memory

    @cython.locals(node=int)
    cdef int add(self, int move, int prior) noexcept
    @cython.locals(node=int)
    cdef int add_copy(self, Nodes source, int original) noexcept
    @cython.locals(node=int, original=int, child=int, is_late=bint, fits=bint)
    cdef int copy_tree(self, Nodes source, int root, double min_visits, Control control, double seconds) except -1
    @cython.locals(node=int, kept=int, level=int, sizes=Ints)
    cdef double visits_to_keep(self, int room, Control control) except -1
    @cython.locals(child=int)
    cdef int child_by_move(self, int node, int move) noexcept
    @cython.locals(node=int, best=int)
    cdef int find_key(self, uint64_t key) noexcept
    @cython.locals(child=int, best=int, total=double, weights=double, plies=int, is_open=bint)
    cdef bint prove(self, int node) noexcept
    cdef bint _proves_more(self, int child, int other, int seat) noexcept
    cdef void settle(self, int node, double value, int plies) noexcept
    @cython.locals(child=int, likeliest=int, surest=int, seat=int, sure=double, lead=double)
    cdef int best_child(self, int node) noexcept
    cdef double mean(self, int node, int seat) noexcept
