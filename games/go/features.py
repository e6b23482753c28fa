"""Describes a move by a few features, whose weights add up to how promising it is."""

from zeitnot.games.go.board import EMPTY, PASS, GoBoard
from zeitnot.games.go.patterns import distance_of, pattern_of
from zeitnot.games.go.surroundings import free_sides, places_of, seen_by, sides_of
from zeitnot.games.go.tactics import counter_capture, is_caught, is_wasteful, largest_chain, vital_point
from zeitnot.games.kit.intrinsics import lowest_bit, popcount
from zeitnot.games.kit.memory import Memory

# The first number of each kind. The patterns come before them. Most kinds go by the chain: one stone, two, or more.
CAPTURE = 1108
IDLE_CAPTURE = CAPTURE + 3  # of a chain that could not run
RESCUE = IDLE_CAPTURE + 3  # a capture that relieves a chain in atari
SELF_ATARI = RESCUE + 1  # with a point to it, then without
LIBERTIES = SELF_ATARI + 6  # that the new stone has, up to five
ESCAPE = LIBERTIES + 5  # from atari
FAILED_ESCAPE = ESCAPE + 3  # into a ladder
RELIEF = FAILED_ESCAPE + 3  # from two liberties to more
ROOM = RELIEF + 3  # from three to more
PRESSURE = ROOM + 3  # leaves an enemy with two
ATARI = PRESSURE + 3
LADDER = ATARI + 3  # an atari that catches its prey
IDLE_LADDER = LADDER + 3  # on a chain that could not have got away
DOUBLE_ATARI = IDLE_LADDER + 3
KO_THREAT = DOUBLE_ATARI + 1
AT_LAST = KO_THREAT + 1  # on a chain at the last stone that has one to three liberties: the enemy's, then an own
JOIN = AT_LAST + 6
SPLIT = JOIN + 1
VITAL = SPLIT + 1
NEARBY = VITAL + 1  # by whether a stone is around the point, and by each side's stones one step further
LINE = NEARBY + 32  # up to the fifth: with a stone around the point, with one further off, and with none
FROM_LAST = LINE + 15
FROM_BEFORE = FROM_LAST + 13
FEATURES = FROM_BEFORE + 13
# Capturing races, which only the weights with large patterns know. A chain's `_race_of` has `RACES` values.
RACE_LIBERTIES = 5  # with more, a chain is in no race
RACES = 2 * (RACE_LIBERTIES - 1) * (RACE_LIBERTIES + 1)
RACE_ATTACK = FEATURES  # takes a liberty of an enemy's
RACE_DEFENCE = RACE_ATTACK + RACES  # adds to an own chain, which loses a liberty, gains none, gains one, or gains more
FEATURES_WITH_RACES = RACE_DEFENCE + 4 * RACES


class Features:
    """`describe` leaves the `count` features of a move in `numbers`. Ladders are read on the `spare` board."""

    def __init__(self, board: GoBoard, spare: GoBoard) -> None:
        if not isinstance(board, GoBoard) or not isinstance(spare, GoBoard):
            raise TypeError("features need two Boards")
        self._board, self._spare = board, spare
        self._memory = Memory()
        self.numbers = self._memory.ints(32)
        self._rows, self._columns = self._memory.ints(self._board.cells), self._memory.ints(self._board.cells)
        for point in range(self._board.cells):
            self._rows[point], self._columns[point] = point // self._board.stride, point % self._board.stride
        self._rivals = self._memory.ints(self._board.cells)  # by chain: the fewest liberties of an enemy's at it
        self.count = 0

    def describe(self, point: int, seat: int, before: int, last: int) -> None:
        """Of a move that is no suicide. `last` is the opponent's last move, and `before` the seat's own."""
        seen, self.count = self._board.surroundings[point], 0
        self._note(pattern_of(seen_by(seen, seat)))
        if sides_of(seen, 0) | sides_of(seen, 1):
            self._note_liberties(point, seat)
            self._note_contact(point, seat)
            if last != PASS:
                self._note_answer(point, seat, last)
        self._note_place(point, seat)
        self._note(FROM_LAST + self._distance(point, last))
        self._note(FROM_BEFORE + self._distance(point, before))

    def survey_races(self) -> None:
        """Once for each position, before `describe_races`."""
        board = self._board
        for point in range(board.cells):
            self._rivals[point] = RACE_LIBERTIES + 1
        for point in range(board.cells):
            if board.colour[point] < EMPTY:
                chain, sides = board.chain[point], sides_of(board.surroundings[point], 1 - board.colour[point])
                while sides:
                    rival = board.chain[point + board.around[lowest_bit(sides)]]
                    self._rivals[chain] = min(self._rivals[chain], board.liberties[rival])
                    sides &= sides - 1

    def describe_races(self, point: int, seat: int) -> None:
        """After `describe`, add what the move does for the weakest chain of each side that it touches."""
        board = self._board
        if prey := self._weakest_at(point, 1 - seat):
            self._note(RACE_ATTACK + self._race_of(prey))
        if own := self._weakest_at(point, seat):
            gain = min(max(board.liberties_after(point, seat) - board.liberties[own], -1), 2)
            self._note(RACE_DEFENCE + RACES * (gain + 1) + self._race_of(own))

    def _weakest_at(self, point: int, colour: int) -> int:
        """Of the chains that are in a race and not yet in atari. `PASS` if there is none."""
        board = self._board
        weakest, fewest, sides = PASS, RACE_LIBERTIES + 1, sides_of(board.surroundings[point], colour)
        while sides:
            chain = board.chain[point + board.around[lowest_bit(sides)]]
            if 1 < board.liberties[chain] < fewest:
                weakest, fewest = chain, board.liberties[chain]
            sides &= sides - 1
        return weakest

    def _race_of(self, chain: int) -> int:
        """By the chain's liberties, by those of its weakest rival, and by whether it has three stones or more."""
        race = (RACE_LIBERTIES + 1) * (self._board.liberties[chain] - 2) + self._rivals[chain] - 1
        return 2 * race + (self._board.stones[chain] >= 3)

    def _note(self, number: int) -> None:
        self.numbers[self.count] = number
        self.count += 1

    def _note_by_size(self, feature: int, point: int, sides: int) -> None:
        """For one stone, two, or more, by the largest chain on those sides."""
        self._note(feature + min(largest_chain(self._board, point, sides), 3) - 1)

    def _note_liberties(self, point: int, seat: int) -> None:
        board = self._board
        friends, foes = sides_of(board.surroundings[point], seat), sides_of(board.surroundings[point], 1 - seat)
        in_atari, with_two = board.sides_by_liberties(point, 1), board.sides_by_liberties(point, 2)
        with_three, liberties = board.sides_by_liberties(point, 3), board.liberties_after(point, seat)
        if foes & in_atari:
            self._note_capture(point, seat, foes & in_atari)
        elif liberties == 1:
            stones = min(largest_chain(board, point, friends), 2)
            self._note(SELF_ATARI + stones + 3 * is_wasteful(board, point, seat))
            return
        self._note(LIBERTIES + min(liberties, 5) - 1)
        if friends & in_atari:
            stone = point + board.around[lowest_bit(friends & in_atari)]
            fails = liberties == 2 and not foes & in_atari and is_caught(board, self._spare, stone, PASS)
            self._note_by_size(FAILED_ESCAPE if fails else ESCAPE, point, friends & in_atari)
        elif friends & with_two and liberties > 2:
            self._note_by_size(RELIEF, point, friends & with_two)
        elif friends & with_three and liberties > 3:
            self._note_by_size(ROOM, point, friends & with_three)
        if foes & with_two:
            self._note_atari(point, foes & with_two)
        elif foes & with_three:
            self._note_by_size(PRESSURE, point, foes & with_three)

    def _note_capture(self, point: int, seat: int, prey: int) -> None:
        board = self._board
        self._note_by_size(CAPTURE if board.liberties_after(point, 1 - seat) > 1 else IDLE_CAPTURE, point, prey)
        if counter_capture(board, board.chain[point + board.around[lowest_bit(prey)]]) != PASS:
            self._note(RESCUE)

    def _note_atari(self, point: int, prey: int) -> None:
        board, sides, caught = self._board, prey, 0
        is_idle = False
        while sides:
            chain = board.chain[point + board.around[lowest_bit(sides)]]
            other = board.liberty(chain, point)
            if board.liberties_after(other, board.colour[chain]) <= 3 and is_caught(board, self._spare, chain, point):
                caught |= sides & -sides
                is_idle = board.liberties_after(point, board.colour[chain]) <= 2
            sides &= sides - 1
        self._note_by_size(IDLE_LADDER if is_idle else LADDER if caught else ATARI, point, caught or prey)
        if self._are_apart(point, prey):
            self._note(DOUBLE_ATARI)
        if board.ko != PASS:
            self._note(KO_THREAT)

    def _note_contact(self, point: int, seat: int) -> None:
        board = self._board
        friends, foes = sides_of(board.surroundings[point], seat), sides_of(board.surroundings[point], 1 - seat)
        if self._are_apart(point, friends):
            self._note(JOIN)
        if self._are_apart(point, foes):
            self._note(SPLIT)
        if not (friends and foes) and vital_point(board, point, seat if friends else 1 - seat) == point:
            self._note(VITAL)

    def _are_apart(self, point: int, sides: int) -> bool:
        """Whether the stones on those sides of the point are of more than one chain."""
        first = self._board.chain[point + self._board.around[lowest_bit(sides)]] if sides else PASS
        while sides and self._board.chain[point + self._board.around[lowest_bit(sides)]] == first:
            sides &= sides - 1
        return sides != 0

    def _note_answer(self, point: int, seat: int, last: int) -> None:
        """Whether the move is on a liberty of a weak chain that holds the last stone or touches it."""
        board = self._board
        chains, stride = board.chain, board.stride
        for side in range(4):
            chain = chains[point + board.around[side]]
            if 1 <= board.liberties[chain] <= 3 and (
                chain
                in (chains[last], chains[last - 1], chains[last + 1], chains[last - stride], chains[last + stride])
            ):
                self._note(AT_LAST + 3 * (board.colour[chain] == seat) + board.liberties[chain] - 1)
                return

    def _note_place(self, point: int, seat: int) -> None:
        """The line, and the stones that are a jump or a knight's move away."""
        board = self._board
        own = enemy = 0
        free = free_sides(board.surroundings[point])
        while free:
            side = lowest_bit(free)
            seen = board.surroundings[point + board.around[side]]
            ahead = 1 << side | 16 << side | 16 << (side + 3 & 3)
            own += popcount(places_of(seen, seat) & ahead)
            enemy += popcount(places_of(seen, 1 - seat) & ahead)
            free &= free - 1
        seen = board.surroundings[point]
        is_clear = seen >> 8 == seen & 255
        row, column = self._rows[point], self._columns[point]
        line = min(row, column, board.size + 1 - row, board.size + 1 - column, 5)
        self._note(NEARBY + 16 * is_clear + 4 * min(own, 3) + min(enemy, 3))
        self._note(LINE + 5 * (is_clear + (is_clear and not own + enemy)) + line - 1)

    def _distance(self, point: int, other: int) -> int:
        """Up to 12, and 0 from a pass."""
        if other == PASS:
            return 0
        return min(distance_of(self._rows[point] - self._rows[other], self._columns[point] - self._columns[other]), 12)
