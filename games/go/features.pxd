cimport cython

from zeitnot.games.kit.intrinsics cimport Ints, lowest_bit, popcount
from zeitnot.games.kit.memory cimport Memory

cdef int CAPTURE, IDLE_CAPTURE, RESCUE, SELF_ATARI, LIBERTIES, ESCAPE, FAILED_ESCAPE, RELIEF, ROOM, PRESSURE, ATARI
cdef int LADDER, IDLE_LADDER, DOUBLE_ATARI, KO_THREAT, AT_LAST, JOIN, SPLIT, VITAL, NEARBY, LINE, FROM_LAST, FROM_BEFORE
cdef int RACE_LIBERTIES, RACES, RACE_ATTACK, RACE_DEFENCE


@cython.final
cdef class Features:
    cdef int* numbers
    cdef int count
    cdef GoBoard _board, _spare
    cdef Memory _memory
    cdef int* _rows
    cdef int* _columns
    cdef int* _rivals

    @cython.locals(seen=int)
    cdef void describe(self, int point, int seat, int before, int last) noexcept
    @cython.locals(board=GoBoard, point=int, chain=int, sides=int, rival=int)
    cdef void survey_races(self) noexcept
    @cython.locals(board=GoBoard, prey=int, own=int, gain=int)
    cdef void describe_races(self, int point, int seat) noexcept
    @cython.locals(board=GoBoard, weakest=int, fewest=int, sides=int, chain=int)
    cdef inline int _weakest_at(self, int point, int colour) noexcept
    @cython.locals(race=int)
    cdef inline int _race_of(self, int chain) noexcept
    cdef inline void _note(self, int number) noexcept
    cdef void _note_by_size(self, int feature, int point, int sides) noexcept
    @cython.locals(
        board=GoBoard, friends=int, foes=int, in_atari=int, with_two=int, with_three=int, liberties=int, stones=int,
        stone=int, fails=bint,
    )
    cdef void _note_liberties(self, int point, int seat) noexcept
    cdef void _note_capture(self, int point, int seat, int prey) noexcept
    @cython.locals(board=GoBoard, sides=int, caught=int, chain=int, other=int, is_idle=bint)
    cdef void _note_atari(self, int point, int prey) noexcept
    @cython.locals(board=GoBoard, friends=int, foes=int)
    cdef void _note_contact(self, int point, int seat) noexcept
    @cython.locals(first=int)
    cdef bint _are_apart(self, int point, int sides) noexcept
    @cython.locals(board=GoBoard, side=int, chain=int, chains=Ints, stride=int)
    cdef void _note_answer(self, int point, int seat, int last) noexcept
    @cython.locals(
        board=GoBoard, own=int, enemy=int, free=int, side=int, seen=int, ahead=int, is_clear=bint,
        row=int, column=int, line=int,
    )
    cdef void _note_place(self, int point, int seat) noexcept
    cdef int _distance(self, int point, int other) noexcept
