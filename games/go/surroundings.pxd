from zeitnot.games.kit.intrinsics cimport popcount

cdef inline int seen_by(int seen, int seat) noexcept
cdef inline int free_places(int seen) noexcept
cdef inline int free_sides(int seen) noexcept
cdef inline int places_of(int seen, int seat) noexcept
cdef inline int sides_of(int seen, int seat) noexcept
cdef inline bint is_eye(int seen, int seat) noexcept
