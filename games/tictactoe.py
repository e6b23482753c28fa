"""Tic-tac-toe: the smallest example of a built-in game. Bit 0 is a1, bit 1 is b1, and bit 8 is c3."""

from zeitnot.games.kit import grid
from zeitnot.games.kit.fast_game import FastGame, MoveList
from zeitnot.games.kit.intrinsics import Words, mix, popcount
from zeitnot.games.kit.memory import TABLES
from zeitnot.games.profile import Profile

PROFILE = Profile(
    cell_symmetries=grid.square_cell_symmetries,
    opening_plies=1,
    symmetries=grid.square_symmetries,
    starter_evaluation="""centre = game.board()[4]
    return (centre == "XO"[me]) - (centre == "XO"[1 - me])""",
    move_pattern=".{1,2}",
)
NAMES = tuple(column + row for row in "123" for column in "abc")
LINES = TABLES.ints(8)
for _index, _line in enumerate((0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)):  # an octal digit is a row
    LINES[_index] = _line


def has_line(marks: int) -> bool:
    for index in range(8):  # noqa: SIM110 (a generator would not compile to C)
        if marks & LINES[index] == LINES[index]:
            return True
    return False


def open_lines(blockers: int) -> int:
    count = 0
    for index in range(8):
        count += blockers & LINES[index] == 0
    return count


class TicTacToe(FastGame):
    """Seat 0 plays X."""

    name = "tictactoe"
    symbols = "-XO"

    def __init__(self) -> None:
        FastGame.__init__(self)
        self._own = self._other = 0  # the marks of the side to move, and of its opponent
        self._seat = 0

    def fast_moves(self, moves: MoveList) -> int:
        count = 0
        if not has_line(self._other):
            for square in range(9):
                if not (self._own | self._other) >> square & 1:
                    moves.items[count] = square
                    count += 1
        return count

    def fast_play(self, move: int) -> int:
        if self.ply == self.capacity:
            self.grow()
        self.played[self.ply] = move
        self.ply += 1
        self._own, self._other = self._other, self._own | 1 << move
        self._seat ^= 1
        return 0

    def fast_undo(self) -> int:
        self.ply -= 1
        self._own, self._other = self._other ^ 1 << self.played[self.ply], self._own
        self._seat ^= 1
        return 0

    def fast_to_move(self) -> int:
        return self._seat

    def fast_is_over(self) -> bool:
        return has_line(self._other) or self._own | self._other == 0o777

    def fast_payoff(self) -> float:
        return (1 if self._seat else -1) if has_line(self._other) else 0

    def fast_evaluate(self) -> int:
        return 100 * (open_lines(self._other) - open_lines(self._own))

    def fast_key(self) -> int:
        return mix(1 << 18 | self._own << 9 | self._other)

    def fast_text(self, move: int) -> str:
        return NAMES[move]

    def expected_moves(self) -> int:
        return (10 - popcount(self._own | self._other)) // 2

    def _load(self, position: str) -> None:
        crosses, noughts = grid.read_squares(position, 9)
        seat = popcount(crosses) - popcount(noughts)
        if seat not in (0, 1):
            raise ValueError("X moves first, so it has as many marks as O or one more")
        own, other = (noughts, crosses) if seat else (crosses, noughts)
        if has_line(own):
            raise ValueError("a move was made after the game was won")
        self._own, self._other, self._seat = own, other, seat

    def fast_cells(self, cells: Words) -> int:
        crosses, noughts = (self._other, self._own) if self._seat else (self._own, self._other)
        for square in range(9):
            cells[square] = (crosses >> square & 1) + 2 * (noughts >> square & 1)
        cells[9] = self._seat
        return 10

    def board(self) -> str:
        """Nine of `X`, `O` and `-`, in the order a1 b1 c1 a2 and so on."""
        crosses, noughts = (self._other, self._own) if self._seat else (self._own, self._other)
        return grid.write_squares(crosses, noughts, range(9))

    def position(self) -> str:
        return self.board()

    def __str__(self) -> str:
        return grid.draw(self.board(), "abc", "123")
