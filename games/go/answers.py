"""The moves by which a playout answers the last one."""

from zeitnot.games.go.board import EMPTY, PASS, GoBoard
from zeitnot.games.go.shapes import good_shape_places
from zeitnot.games.go.surroundings import free_places, free_sides, sides_of
from zeitnot.games.go.tactics import counter_capture, is_caught, is_wasteful, vital_point
from zeitnot.games.kit.intrinsics import Words, lowest_bit, popcount, random_below, random_bits
from zeitnot.games.kit.memory import Memory

# How often each kind of answer is looked for, out of 256. What is always played is never put to the test.
CAPTURE_ODDS = 110
RESCUE_ODDS = 240
LADDER_ODDS = 230  # that a chain reads the ladder before it runs
RACE_ODDS = 200
FIGHT_ODDS = 220
SHAPE_ODDS = 220
LATE_CAPTURE_ODDS = 150
URGENT_RACE_LIBERTIES = 3  # with more, a chain leaves its race for later


class Answers:
    """After `begin`, it must be asked at every ply, as it keeps track of the chains that are put in atari."""

    def __init__(self, board: GoBoard) -> None:
        if not isinstance(board, GoBoard):
            raise TypeError("answers need a Board")
        self._board = board
        self._spare = GoBoard(self._board.size)  # for ladders
        self._memory = Memory()
        self._offers, self._liberties = self._memory.ints(16), self._memory.ints(URGENT_RACE_LIBERTIES)
        self._ataris = self._memory.ints(16 * self._board.cells)  # a stone of each. A ply adds five at most
        self._offer_count = self._atari_count = 0
        self._reads_ladders = False

    def begin(self) -> None:
        self._atari_count = 0
        for point in range(self._board.cells):
            self._ataris[self._atari_count] = point
            self._atari_count += (self._board.chain[point] == point) & (self._board.liberties[point] == 1)

    def pick(self, seat: int, last: int, random: Words) -> int:
        """One of the most urgent kind of answer that there is, or `PASS`."""
        dice = random_bits(random)  # a byte for each kind
        self._offer_count, self._reads_ladders = 0, dice >> 40 & 255 < LADDER_ODDS
        if self._board.colour[last] < EMPTY:  # neither a pass nor a suicide
            self._offer_atari_answers(seat, last, dice & 255 < CAPTURE_ODDS, dice >> 8 & 255 < RESCUE_ODDS)
            if not self._offer_count:
                self._offer_vital_points(seat, last)
            if not self._offer_count and dice >> 48 & 255 < RACE_ODDS:
                self._offer_races(seat, last)
            if not self._offer_count and dice >> 16 & 255 < FIGHT_ODDS:
                self._offer_liberty_fights(seat, last)
            if not self._offer_count and dice >> 24 & 255 < SHAPE_ODDS:
                places = good_shape_places(self._board, last, seat)
                while places:
                    self._offer(last + self._board.around[lowest_bit(places)], seat)
                    places &= places - 1
        if not self._offer_count and (last == PASS or dice >> 32 & 255 < LATE_CAPTURE_ODDS):
            self._offer_late_answers(seat, last == PASS)
        return self._offers[random_below(random, self._offer_count)] if self._offer_count else PASS

    def _offer_atari_answers(self, seat: int, last: int, captures: bool, rescues: bool) -> None:
        """Take the last stone, or save what it has put in atari."""
        board = self._board
        if board.liberties[board.chain[last]] == 1:
            self._note_atari(last)
            if captures:
                self._offer(board.liberty(board.chain[last], PASS), seat)
        sides = sides_of(board.surroundings[last], seat) & board.sides_by_liberties(last, 1)
        while sides:
            chain = board.chain[last + board.around[lowest_bit(sides)]]
            self._note_atari(chain)
            if rescues:
                self._offer_rescues(seat, chain)
            sides &= sides - 1

    def _offer_rescues(self, seat: int, chain: int) -> None:
        self._offer(counter_capture(self._board, chain), seat)
        escape = self._board.liberty(chain, PASS)
        liberties = self._board.liberties_after(escape, seat)
        if liberties == 2 and self._reads_ladders and is_caught(self._board, self._spare, chain, PASS):
            return
        if liberties > 1:
            self._offer(escape, seat)

    def _note_atari(self, stone: int) -> None:
        self._ataris[self._atari_count] = stone
        self._atari_count += 1

    def _offer_vital_points(self, seat: int, last: int) -> None:
        """Of the small spaces that the last stone has enclosed."""
        board = self._board
        sides = free_sides(board.surroundings[last])
        while sides:
            point = last + board.around[lowest_bit(sides)]
            seen = board.surroundings[point]
            if (popcount(free_places(seen)) < 5) & (free_sides(seen) != 0) & (sides_of(seen, seat) == 0):
                self._offer(vital_point(board, point, 1 - seat), seat)
            sides &= sides - 1

    def _offer_races(self, seat: int, last: int) -> None:
        """Where the last stone has left a chain short of liberties, attack a neighbour that has no more."""
        board = self._board
        sides = sides_of(board.surroundings[last], seat)
        while sides and not self._offer_count:
            chain = board.chain[last + board.around[lowest_bit(sides)]]
            if 2 <= board.liberties[chain] <= URGENT_RACE_LIBERTIES and board.stones[chain] > 1:
                self._offer_attack_on_a_rival(seat, chain)
            sides &= sides - 1

    def _offer_attack_on_a_rival(self, seat: int, chain: int) -> None:
        board, stone = self._board, chain
        for _ in range(board.stones[chain]):
            sides = sides_of(board.surroundings[stone], 1 - seat)
            while sides:
                rival = board.chain[stone + board.around[lowest_bit(sides)]]
                if 2 <= board.liberties[rival] <= board.liberties[chain]:
                    self._offer_attack(seat, rival)
                    if self._offer_count:
                        return
                sides &= sides - 1
            stone = board.next_stone[stone]

    def _offer_attack(self, seat: int, rival: int) -> None:
        """Block the one liberty at which it would gain more. With none such, any will do. With two, it gets away."""
        count, ways_out, way_out = self._board.list_liberties(rival, self._liberties), 0, PASS
        for index in range(count):
            if self._board.liberties_after(self._liberties[index], 1 - seat) > count:
                ways_out, way_out = ways_out + 1, self._liberties[index]
        if ways_out == 1:
            self._offer(way_out, seat)
        elif ways_out == 0:
            for index in range(count):
                self._offer(self._liberties[index], seat)

    def _offer_liberty_fights(self, seat: int, last: int) -> None:
        board = self._board
        if board.liberties[board.chain[last]] == 2:
            self._offer_open_liberties(seat, board.chain[last])
        sides = sides_of(board.surroundings[last], seat) & board.sides_by_liberties(last, 2)
        while sides:
            self._offer_open_liberties(seat, board.chain[last + board.around[lowest_bit(sides)]])
            sides &= sides - 1

    def _offer_open_liberties(self, seat: int, chain: int) -> None:
        """Of a chain with two liberties, those where it would gain more. They matter to both sides."""
        board = self._board
        first = board.liberty(chain, PASS)
        second = board.liberty(chain, first)
        if board.liberties_after(first, board.colour[chain]) > 2:
            self._offer(first, seat)
        if board.liberties_after(second, board.colour[chain]) > 2:
            self._offer(second, seat)

    def _offer_late_answers(self, seat: int, rescues: bool) -> None:
        """Take a chain that was left in atari, anywhere on the board. With `rescues`, saving one will do too."""
        board = self._board
        for index in range(self._atari_count - 1, -1, -1):
            stone = self._ataris[index]
            if board.liberties[board.chain[stone]] != 1:
                self._atari_count -= 1
                self._ataris[index] = self._ataris[self._atari_count]
            elif board.colour[stone] != seat and not self._offer_count:
                self._offer(board.liberty(board.chain[stone], PASS), seat)
            elif rescues and not self._offer_count:
                self._offer_rescues(seat, board.chain[stone])

    def _offer(self, point: int, seat: int) -> None:
        if point != PASS and point != self._board.ko and not is_wasteful(self._board, point, seat):
            self._offers[self._offer_count] = point
            self._offer_count += 1
