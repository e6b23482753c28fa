"""Names what lies around a point, alike for patterns that differ only by turning and mirroring.

The 3x3 patterns each have a number. Larger ones are too many for that, and have keys.
"""

from zeitnot.games.go.board import EDGE, EMPTY, PASS, GoBoard
from zeitnot.games.kit.intrinsics import mix
from zeitnot.games.kit.memory import TABLES, Memory

NUMBERS = TABLES.ints(1 << 16)  # 0 for surroundings that have not been met
EDGES = (0, 0b10010001, 0b10110011)  # the places that are off the board: in the middle, on a side and in a corner

RADII = (3, 4, 5, 6, 7, 9)  # of the large patterns, by `distance_of`. They hold from 8 to 60 points
SIZES = len(RADII)
ANSWER_SIZES = 3  # the smallest patterns come a second time, together with the place of the last move
PATTERN_KEYS = SIZES + ANSWER_SIZES
MARGIN = 4  # the farthest that a pattern reaches
WIDTH = 19 + 2 * MARGIN  # of a grid that holds any board with that margin
# What a point of a pattern holds. A stone that touches the centre adds 1 if it has two liberties, and 2 if one.
VACANT, OFF_BOARD, LAST_MOVE, OWN_STONE, ENEMY_STONE, CONTENTS = 0, 1, 2, 3, 6, 9
LOW_HALF = 0xFFFFFFFF

# The points of the largest pattern, from the centre outwards.
STEPS = TABLES.ints(60)  # from the centre, on the grid
SIZE_ENDS = TABLES.ints(SIZES)  # how many of them each size takes
PLACES = TABLES.ints(2 * WIDTH * WIDTH)  # by a step plus the grid's cells: its place among them, plus one
PATTERN_BITS = TABLES.words(60 * CONTENTS * 4)  # by place and content: 32 random bits for each of the eight views


def distance_of(down: int, across: int) -> int:
    """2 for a neighbour, 3 diagonally, 4 for a jump, 5 for a knight's move, and so on."""
    return abs(down) + abs(across) + max(abs(down), abs(across))


def pattern_of(seen: int) -> int:
    """From 1 to 1107, for the surroundings as the mover sees them."""
    if not NUMBERS[seen]:
        NUMBERS[seen] = NUMBERS[_canonical(seen)]
    return NUMBERS[seen]


def _canonical(seen: int) -> int:
    """The lowest of the eight ways to look at the surroundings."""
    lowest = seen
    for side in range(4):
        for turn in range(1, 4, 2):
            turned = 0
            for step in range(4):
                old = side + step * turn & 3
                turned |= (seen >> old & 0x101) << step
                turned |= (seen >> 4 + ((old if turn == 1 else old + 3) & 3) & 0x101) << 4 + step
            lowest = min(lowest, turned)
    return lowest


def _number_patterns() -> int:
    count = 0
    for edges in EDGES:
        for own in range(256):
            for enemy in range(256):
                if own & enemy or (own | enemy) & edges:
                    continue
                seen = _canonical(own | edges | (enemy | edges) << 8)
                if not NUMBERS[seen]:
                    count += 1
                    NUMBERS[seen] = count
    return count


def _fill_large_patterns() -> None:
    place = 0
    for distance in range(2, RADII[-1] + 1):
        for down in range(-MARGIN, MARGIN + 1):
            for across in range(-MARGIN, MARGIN + 1):
                if distance_of(down, across) == distance:
                    _fill_place(place, down, across)
                    place += 1
        if distance in RADII:
            SIZE_ENDS[RADII.index(distance)] = place


def _fill_place(place: int, down: int, across: int) -> None:
    STEPS[place] = down * WIDTH + across
    PLACES[STEPS[place] + WIDTH * WIDTH] = place + 1
    for view in range(8):
        row, column = -down if view & 1 else down, -across if view & 2 else across
        step = column * WIDTH + row if view & 4 else row * WIDTH + column
        for content in range(OFF_BOARD, CONTENTS):
            # Further from the centre, a stone's liberties make no difference.
            counted = content if content < OWN_STONE or place < 8 else content - content % 3
            bits = mix(CONTENTS * (step + WIDTH * WIDTH) + counted) >> 32
            PATTERN_BITS[4 * (CONTENTS * place + content) + (view >> 1)] |= bits << 32 * (view & 1)


_number_patterns()
_fill_large_patterns()


class LargePatterns:
    """After `survey`, `read` leaves the keys of a point in `keys`: one for each size, and then those of the answers."""

    def __init__(self, board: GoBoard) -> None:
        if not isinstance(board, GoBoard):
            raise TypeError("patterns need a Board")
        self._board = board
        self._memory = Memory()
        self.keys = self._memory.words(PATTERN_KEYS)  # 0 for the answers, where the last move is out of reach
        self._grid = self._memory.ints(WIDTH * WIDTH)
        self._cells = self._memory.ints(self._board.cells)  # of each point, on the grid
        self._lay_out()

    def _lay_out(self) -> None:
        board = self._board
        for cell in range(WIDTH * WIDTH):
            self._grid[cell] = OFF_BOARD
        for point in range(board.cells):
            if board.colour[point] != EDGE:
                self._cells[point] = (point // board.stride - 1 + MARGIN) * WIDTH + point % board.stride - 1 + MARGIN

    def survey(self, seat: int) -> None:
        """Look at the board as this seat sees it. The board must not be stale."""
        board = self._board
        for point in range(board.cells):
            colour = board.colour[point]
            if colour == EMPTY:
                self._grid[self._cells[point]] = VACANT
            elif colour != EDGE:
                lack = 3 - min(board.liberties[board.chain[point]], 3)
                self._grid[self._cells[point]] = (OWN_STONE if colour == seat else ENEMY_STONE) + min(lack, 2)

    def read(self, point: int, last: int) -> None:
        """A pattern has a hash for each view of it, two to a word. Their sum is the same however it is turned."""
        cell, start = self._cells[point], 0
        last_place = PLACES[self._cells[last] - cell + WIDTH * WIDTH] - 1 if last != PASS else -1
        first = second = third = fourth = 0
        for size in range(SIZES):
            for place in range(start, SIZE_ENDS[size]):
                row = 4 * (CONTENTS * place + self._grid[cell + STEPS[place]])
                first, second = first ^ PATTERN_BITS[row], second ^ PATTERN_BITS[row + 1]
                third, fourth = third ^ PATTERN_BITS[row + 2], fourth ^ PATTERN_BITS[row + 3]
            start = SIZE_ENDS[size]
            self.keys[size] = _key_of(size, first, second, third, fourth)
            if size < ANSWER_SIZES and last_place < 0:
                self.keys[SIZES + size] = 0
            elif size < ANSWER_SIZES:
                row = 4 * (CONTENTS * last_place + LAST_MOVE)
                self.keys[SIZES + size] = _key_of(
                    SIZES + size,
                    first ^ PATTERN_BITS[row],
                    second ^ PATTERN_BITS[row + 1],
                    third ^ PATTERN_BITS[row + 2],
                    fourth ^ PATTERN_BITS[row + 3],
                )


def _key_of(kind: int, first: int, second: int, third: int, fourth: int) -> int:
    high = (first >> 32) + (second >> 32) + (third >> 32) + (fourth >> 32)
    low = (first & LOW_HALF) + (second & LOW_HALF) + (third & LOW_HALF) + (fourth & LOW_HALF)
    return mix(16 * (high + low) + 1 + kind)
