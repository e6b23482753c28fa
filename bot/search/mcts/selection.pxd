cimport cython
from libc.math cimport log, sqrt

cdef double EVEN_PRIOR, RAVE_FADE, WHOLE_PRIOR

@cython.locals(child=int, best=int, seat=int, top=double, score=double, spread=double, visits=double)
cdef int by_ucb1(Nodes nodes, int node, double c) noexcept
@cython.locals(
    child=int, best=int, seat=int, top=double, score=double, spread=double, visits=double, wins=double,
    tried=double, prior=double, later=double, weight=double, even=double, fade=double, has_priors=bint, has_rave=bint,
)
cdef int by_estimates(Nodes nodes, int node, double c) noexcept
@cython.locals(child=int, best=int, seat=int, top=double, score=double, spread=double, visits=double, value=double)
cdef int by_values(Nodes nodes, int node, double c, double share) noexcept
@cython.locals(child=int, best=int, seat=int, top=double, score=double, spread=double, visits=double, untried=double)
cdef int by_puct(Nodes nodes, int node, double c) noexcept
@cython.locals(child=int, best=int, top=double, score=double)
cdef int by_chance(Nodes nodes, int node) noexcept
@cython.locals(child=int)
cdef int least_visited_open(Nodes nodes, int node, int best) noexcept
