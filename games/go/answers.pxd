cimport cython
from libc.stdint cimport uint64_t

from zeitnot.games.kit.intrinsics cimport Words, lowest_bit, popcount, random_below, random_bits
from zeitnot.games.kit.memory cimport Memory

cdef unsigned int CAPTURE_ODDS, RESCUE_ODDS, LADDER_ODDS, RACE_ODDS, FIGHT_ODDS, SHAPE_ODDS, LATE_CAPTURE_ODDS
cdef int URGENT_RACE_LIBERTIES


@cython.final
cdef class Answers:
    cdef GoBoard _board, _spare
    cdef bint _reads_ladders
    cdef Memory _memory
    cdef int* _offers
    cdef int* _liberties
    cdef int* _ataris
    cdef int _offer_count, _atari_count

    @cython.locals(point=int)
    cdef void begin(self) noexcept
    @cython.locals(dice=uint64_t, places=int)
    cdef int pick(self, int seat, int last, uint64_t* random) noexcept
    @cython.locals(board=GoBoard, sides=int, chain=int)
    cdef inline void _offer_atari_answers(self, int seat, int last, bint captures, bint rescues) noexcept
    @cython.locals(escape=int, liberties=int)
    cdef void _offer_rescues(self, int seat, int chain) noexcept
    cdef inline void _note_atari(self, int stone) noexcept
    @cython.locals(board=GoBoard, sides=int, point=int, seen=int)
    cdef inline void _offer_vital_points(self, int seat, int last) noexcept
    @cython.locals(board=GoBoard, sides=int, chain=int)
    cdef inline void _offer_races(self, int seat, int last) noexcept
    @cython.locals(board=GoBoard, stone=int, sides=int, rival=int, _=int)
    cdef void _offer_attack_on_a_rival(self, int seat, int chain) noexcept
    @cython.locals(count=int, ways_out=int, way_out=int, index=int)
    cdef void _offer_attack(self, int seat, int rival) noexcept
    @cython.locals(board=GoBoard, sides=int)
    cdef inline void _offer_liberty_fights(self, int seat, int last) noexcept
    @cython.locals(board=GoBoard, first=int, second=int)
    cdef void _offer_open_liberties(self, int seat, int chain) noexcept
    @cython.locals(board=GoBoard, index=int, stone=int)
    cdef inline void _offer_late_answers(self, int seat, bint rescues) noexcept
    cdef void _offer(self, int point, int seat) noexcept
