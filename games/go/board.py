"""Stones, chains and liberties. Nothing here checks its arguments.

A point is an index into a grid with a border: row by row from the top left, with one `EDGE` cell between rows.
A stone's colour is its seat. A set of points is `words` words, with a bit for each cell.
"""

from __future__ import annotations

from zeitnot.games.go.notation import check_size
from zeitnot.games.go.surroundings import free_sides, sides_of
from zeitnot.games.kit.intrinsics import Ints, bit, copy_ints, copy_words, lowest_bit, mix, popcount, wrap
from zeitnot.games.kit.memory import Memory

EMPTY, EDGE = 2, 3
PASS = 0  # a cell of the border, which also stands for "no point" and "no chain"


def stone_key(point: int, seat: int) -> int:
    return mix(2 * point + seat + 1)


class GoBoard:
    """A chain goes by one of its stones. A cell without a stone is of the chain `PASS`, which has no liberties.

    Whoever writes to `colour` sets `stale`, and `refresh` then works out the rest.
    """

    def __init__(self, size: int) -> None:
        check_size(size)
        self.size, self.stride = size, size + 1
        self.cells = (size + 2) * self.stride + 1
        self.words = (self.cells + 63) // 64
        self._memory = Memory()
        self.around = self._memory.ints(8)  # the steps to the four sides, clockwise, then to the corner after each
        for side, (down, right) in enumerate(((-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1))):
            self.around[side] = down * self.stride + right
        self.colour = self._memory.ints(self.cells)
        self.surroundings = self._memory.ints(self.cells)  # as the module of that name describes
        self.chain = self._memory.ints(self.cells)
        self.next_stone = self._memory.ints(self.cells)  # a ring through each chain
        self.stones = self._memory.ints(self.cells)
        self.liberties = self._memory.ints(self.cells)
        self._liberty_sets = self._memory.words(self.cells * self.words)
        self._neighbour_sets = self._memory.words(self.cells * self.words)
        self._empty_set = self._memory.words(self.words)
        self.empties = self._memory.ints(self.cells)  # in no order
        self._place_in_empties = self._memory.ints(self.cells)
        self._edges = self._memory.ints(self.cells)  # the `surroundings` of an empty board
        self.removed = self._memory.ints(self.cells)  # by the last `place`
        self.owner = self._memory.ints(self.cells)  # by the last `count_area`: 1 for Black, -1 for White, or 0
        self._region = self._memory.ints(self.cells)
        self.found = self._memory.ints(16)  # room for the few points that a question in `tactics` collects
        for point in range(self.cells):
            self.colour[point] = EMPTY if point % self.stride and 1 <= point // self.stride <= size else EDGE
        for point in range(self.cells):
            if self.colour[point] == EMPTY:
                self._survey(point)
        self.ko = PASS  # where the side to move may not take back at once
        self.lead = 0  # Black's stones less White's
        self.empty_count = self.removed_count = 0
        self.stale = True

    def _survey(self, point: int) -> None:
        for side in range(8):
            beside = point + self.around[side]
            if self.colour[beside] == EDGE:
                self._edges[point] |= 0x101 << side
            elif side < 4:
                self._neighbour_sets[point * self.words + (beside >> 6)] |= bit(beside & 63)

    def copy_stones(self, source: GoBoard) -> None:
        copy_ints(self.colour, source.colour, self.cells)
        self.ko = source.ko
        self.stale = True

    def copy(self, source: GoBoard) -> None:
        """Of a board that is not stale. This is quicker than `copy_stones` and `refresh`."""
        cells = self.cells
        copy_ints(self.colour, source.colour, cells)
        copy_ints(self.surroundings, source.surroundings, cells)
        copy_ints(self.chain, source.chain, cells)
        copy_ints(self.next_stone, source.next_stone, cells)
        copy_ints(self.stones, source.stones, cells)
        copy_ints(self.liberties, source.liberties, cells)
        copy_ints(self.empties, source.empties, source.empty_count)
        copy_ints(self._place_in_empties, source._place_in_empties, cells)
        copy_words(self._liberty_sets, 0, source._liberty_sets, 0, cells * self.words)
        copy_words(self._empty_set, 0, source._empty_set, 0, self.words)
        self.ko, self.lead, self.empty_count, self.stale = source.ko, source.lead, source.empty_count, False

    def refresh(self) -> None:
        if not self.stale:
            return
        self.stale = False
        copy_ints(self.surroundings, self._edges, self.cells)
        for word in range(self.words):
            self._empty_set[word] = 0
        count = stone_count = 0
        for point in range(self.cells):  # without a branch: each cell is written to both lists, and kept by its own
            is_empty = self.colour[point] == EMPTY
            self.chain[point], self._place_in_empties[point] = PASS, count
            self.empties[count] = self._region[stone_count] = point
            self._empty_set[point >> 6] |= bit(point & 63) * is_empty
            count += is_empty
            stone_count += self.colour[point] < EMPTY
        self.empty_count, self.lead = count, 0
        for index in range(stone_count):
            point = self._region[index]
            self._show(point, self.colour[point])
            self._link(point, self.colour[point])
            self.lead += 1 - 2 * self.colour[point]

    def liberty(self, chain: int, skipped: int) -> int:
        """The first of the chain's liberties but `skipped`, or `PASS`."""
        for word in range(self.words):
            points = self._liberty_sets[chain * self.words + word]
            points &= wrap(~(bit(skipped & 63) * (skipped >> 6 == word)))
            if points:
                return 64 * word + lowest_bit(points)
        return PASS

    def list_liberties(self, chain: int, found: Ints) -> int:
        """Write them to `found`, and return their count."""
        count = 0
        for word in range(self.words):
            points = self._liberty_sets[chain * self.words + word]
            while points:
                found[count] = 64 * word + lowest_bit(points)
                count += 1
                points &= points - 1
        return count

    def liberties_after(self, point: int, seat: int) -> int:
        """Those of a stone played there. Of the stones that it takes, only its neighbours count."""
        words, stride = self.words, self.stride
        friends, foes = sides_of(self.surroundings[point], seat), sides_of(self.surroundings[point], 1 - seat)
        north, east = self.chain[point - stride], self.chain[point + 1]
        south, west = self.chain[point + stride], self.chain[point - 1]
        count = popcount(foes & self.sides_by_liberties(point, 1)) - (friends != 0)
        north, east = north * words * (friends & 1), east * words * (friends >> 1 & 1)
        south, west = south * words * (friends >> 2 & 1), west * words * (friends >> 3)
        sets = self._liberty_sets
        for word in range(words):
            points = self._neighbour_sets[point * words + word] & self._empty_set[word]
            count += popcount(points | sets[north + word] | sets[east + word] | sets[south + word] | sets[west + word])
        return count

    def sides_by_liberties(self, point: int, count: int) -> int:
        """The sides of the point whose chains have that many liberties."""
        liberties, chain = self.liberties, self.chain
        north, east = liberties[chain[point - self.stride]], liberties[chain[point + 1]]
        south, west = liberties[chain[point + self.stride]], liberties[chain[point - 1]]
        return (north == count) | (east == count) << 1 | (south == count) << 2 | (west == count) << 3

    def is_suicide(self, point: int, seat: int) -> bool:
        seen = self.surroundings[point]
        if free_sides(seen):
            return False
        in_atari = self.sides_by_liberties(point, 1)
        return not (sides_of(seen, seat) & ~in_atari | sides_of(seen, 1 - seat) & in_atari)

    def place(self, point: int, seat: int) -> None:
        """Put a stone on an empty point. Then take off the enemy's chains without a liberty, or else its own."""
        self.empty_count -= 1
        self.swap_empties(point, self.empty_count)
        self._empty_set[point >> 6] ^= bit(point & 63)
        self.colour[point] = seat
        self.lead += 1 - 2 * seat
        self.removed_count, self.ko = 0, PASS
        self._show(point, seat)
        self._take_liberty(self.chain[point - self.stride], point)
        self._take_liberty(self.chain[point + 1], point)
        self._take_liberty(self.chain[point + self.stride], point)
        self._take_liberty(self.chain[point - 1], point)
        self._link(point, seat)
        taken = sides_of(self.surroundings[point], 1 - seat) & self.sides_by_liberties(point, 0)
        while taken:
            self._remove(self.chain[point + self.around[lowest_bit(taken)]])
            taken &= sides_of(self.surroundings[point], 1 - seat)
        chain = self.chain[point]
        if self.liberties[chain] == 0:
            self._remove(chain)
        elif self.removed_count == 1 and self.stones[chain] == 1 and self.liberties[chain] == 1:
            self.ko = self.removed[0]

    def key_change(self, point: int, seat: int) -> int:
        """The `stone_key`s of all the stones that `place` would add or remove."""
        loser = seat if self.is_suicide(point, seat) else 1 - seat
        key = 0 if loser == seat else stone_key(point, seat)
        for side in range(4):
            beside = point + self.around[side]
            chain = self.chain[beside]
            if self.colour[beside] != loser or self.liberties[chain] != 1:
                continue
            for earlier in range(side):
                beside = point + self.around[earlier]
                if self.colour[beside] == loser and self.chain[beside] == chain:
                    break
            else:
                stone = chain
                for _ in range(self.stones[chain]):
                    key ^= stone_key(stone, loser)
                    stone = self.next_stone[stone]
        return key

    def count_area(self) -> int:
        """Black's stones and the empty points that reach only them, less White's. It works on a stale board too."""
        margin = 0
        for point in range(self.cells):
            colour = self.colour[point]
            self.owner[point] = EMPTY if colour == EMPTY else (colour == 0) - (colour == 1)
        for point in range(self.cells):
            if self.owner[point] == EMPTY:
                self._region[0], self.owner[point] = point, 0
                count, index, borders = 1, 0, 0
                while index < count:
                    for side in range(4):
                        beside = self._region[index] + self.around[side]
                        borders |= 1 << self.colour[beside]
                        if self.owner[beside] == EMPTY:
                            self._region[count], self.owner[beside] = beside, 0
                            count += 1
                    index += 1
                for index in range(count):
                    self.owner[self._region[index]] = (borders & 1) - (borders >> 1 & 1)
            margin += self.owner[point]
        return margin

    def final_area(self) -> int:
        """What `count_area` returns, and sooner where no two empty points are neighbours. It sets no `owner`."""
        margin = self.lead
        for index in range(self.empty_count):
            seen = self.surroundings[self.empties[index]]
            if free_sides(seen):
                return self.count_area()
            margin += (sides_of(seen, 0) != 0) - (sides_of(seen, 1) != 0)
        return margin

    def swap_empties(self, point: int, index: int) -> None:
        """Move an empty point to that place in `empties`."""
        other = self.empties[index]
        self.empties[self._place_in_empties[point]] = other
        self._place_in_empties[other] = self._place_in_empties[point]
        self.empties[index], self._place_in_empties[point] = point, index

    def _show(self, point: int, seat: int) -> None:
        """Put a stone into the `surroundings` of the points around it, or take it out again."""
        seen, above, below, mark = self.surroundings, point - self.stride, point + self.stride, 1 << 8 * seat
        seen[below] ^= mark
        seen[point - 1] ^= mark << 1
        seen[above] ^= mark << 2
        seen[point + 1] ^= mark << 3
        seen[below - 1] ^= mark << 4
        seen[above - 1] ^= mark << 5
        seen[above + 1] ^= mark << 6
        seen[below + 1] ^= mark << 7

    def _take_liberty(self, chain: int, point: int) -> None:
        slot = chain * self.words + (point >> 6)
        held = self._liberty_sets[slot] & bit(point & 63)
        self._liberty_sets[slot] ^= held
        self.liberties[chain] -= held != 0

    def _give_liberty(self, chain: int, point: int) -> None:
        slot = chain * self.words + (point >> 6)
        gained = wrap(~self._liberty_sets[slot]) & bit(point & 63) * (chain != PASS)
        self._liberty_sets[slot] |= gained
        self.liberties[chain] += gained != 0

    def _link(self, point: int, seat: int) -> None:
        """Make a new stone one chain with those of its neighbours that `surroundings` shows."""
        words, friends = self.words, sides_of(self.surroundings[point], seat)
        if friends:
            chain = self.chain[point + self.around[lowest_bit(friends)]]
            self.next_stone[point], self.next_stone[chain] = self.next_stone[chain], point
            self.stones[chain] += 1
            self.chain[point] = chain
            friends &= friends - 1
            while friends:
                self._join(self.chain[point], self.chain[point + self.around[lowest_bit(friends)]])
                friends &= friends - 1
            chain = kept = self.chain[point]
        else:
            self.chain[point] = self.next_stone[point] = point
            self.stones[point], chain, kept = 1, point, PASS
        count = 0
        for word in range(words):
            points = self._neighbour_sets[point * words + word] & self._empty_set[word]
            points |= self._liberty_sets[kept * words + word]
            self._liberty_sets[chain * words + word] = points
            count += popcount(points)
        self.liberties[chain] = count

    def _join(self, chain: int, other: int) -> None:
        """It leaves the liberties to be counted."""
        if chain == other:
            return
        if self.stones[chain] < self.stones[other]:
            chain, other = other, chain
        self.stones[chain] += self.stones[other]
        for word in range(self.words):
            self._liberty_sets[chain * self.words + word] |= self._liberty_sets[other * self.words + word]
        stone = other
        while self.chain[stone] == other:
            self.chain[stone] = chain
            stone = self.next_stone[stone]
        self.next_stone[chain], self.next_stone[other] = self.next_stone[other], self.next_stone[chain]

    def _remove(self, chain: int) -> None:
        seat, stone = self.colour[chain], chain
        self.lead -= (1 - 2 * seat) * self.stones[chain]
        for _ in range(self.stones[chain]):
            self.colour[stone], self.chain[stone] = EMPTY, PASS
            self._empty_set[stone >> 6] |= bit(stone & 63)
            self.removed[self.removed_count] = self.empties[self.empty_count] = stone
            self._place_in_empties[stone] = self.empty_count
            self.removed_count += 1
            self.empty_count += 1
            self._show(stone, seat)
            self._give_liberty(self.chain[stone - self.stride], stone)
            self._give_liberty(self.chain[stone + 1], stone)
            self._give_liberty(self.chain[stone + self.stride], stone)
            self._give_liberty(self.chain[stone - 1], stone)
            stone = self.next_stone[stone]
