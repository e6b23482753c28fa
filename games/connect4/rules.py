"""Connect Four's rules, notation and evaluation. A move is its column, from 0."""

from zeitnot.games.choice import Choice, verdict
from zeitnot.games.connect4.bitboard import ODD_ROWS, column_squares, has_four, playable, winning_squares
from zeitnot.games.connect4.solver import Connect4Solver
from zeitnot.games.kit import grid
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.fast_game import FastGame, MoveList, checked_seat
from zeitnot.games.kit.intrinsics import Words, bit, mix, popcount, random_below
from zeitnot.games.kit.playout import Playout

NAMES = tuple("1234567")
READING_ORDER = tuple(7 * column + row for row in reversed(range(6)) for column in range(7))
CENTRE = column_squares(3)
MIDDLE = column_squares(2) | column_squares(3) | column_squares(4)


def _threat_score(stones: int, taken: int, good_rows: int) -> int:
    """In hundredths of a threat. As the columns fill up, seat 0 tends to get the odd rows and seat 1 the even."""
    threats = winning_squares(stones, taken)
    centrality = popcount(stones & MIDDLE) + popcount(stones & CENTRE)
    return 100 * (popcount(threats) + popcount(threats & good_rows)) + 20 * centrality


class Connect4(FastGame):
    """Seven columns of six. Seat 0 plays X."""

    name = "connect4"
    symbols = "-XO"

    def __init__(self) -> None:
        FastGame.__init__(self, 1)
        self._own = 0  # the stones of the side to move
        self._taken = 0
        self._won = False  # by the side that has just moved

    def fast_moves(self, moves: MoveList) -> int:
        squares = 0 if self._won else playable(self._taken)
        count = 0
        for column in range(7):
            moves.items[count] = column
            count += squares >> 7 * column & 0b111111 != 0
        return count

    def fast_play(self, move: int) -> int:
        if self.ply == self.capacity:
            self.grow()
        self.played[self.ply] = move
        self.saved[self.ply] = self._taken
        self.ply += 1
        self._own ^= self._taken
        self._taken |= playable(self._taken) & column_squares(move)
        self._won = has_four(self._own ^ self._taken)
        return 0

    def fast_undo(self) -> int:
        self.ply -= 1
        self._taken = self.saved[self.ply]
        self._own ^= self._taken
        self._won = False
        return 0

    def fast_to_move(self) -> int:
        return self.ply & 1

    def fast_is_over(self) -> bool:
        return self._won or self.ply == 42

    def fast_payoff(self) -> float:
        return (1 if self.ply & 1 else -1) if self._won else 0

    def fast_evaluate(self) -> int:
        good_rows = ODD_ROWS << (self.ply & 1)
        other = self._own ^ self._taken
        return _threat_score(self._own, self._taken, good_rows) - _threat_score(other, self._taken, ~good_rows)

    def fast_key(self) -> int:
        return mix(self._own + self._taken + 1)  # the sum is different for every position

    def fast_text(self, move: int) -> str:
        return NAMES[move]

    def fast_rank(self, moves: MoveList, count: int, depth: int) -> int:
        """A win, then a block, then the moves that make most threats, from the centre out."""
        wins = winning_squares(self._own, self._taken)
        losses = winning_squares(self._own ^ self._taken, self._taken)
        for index in range(count):
            column = moves.items[index]
            square = playable(self._taken) & column_squares(column)
            if square & wins:
                rank = 60000
            elif square & losses:
                rank = 50000
            elif square << 1 & losses:
                rank = -50000
            else:
                rank = 1000 * popcount(winning_squares(self._own | square, self._taken | square))
            moves.ranks[index] = rank - 200 * abs(column - 3)
        return 0

    def fast_playout(self, playout: Playout) -> float:
        """An informed one takes a win, and blocks a loss."""
        if self._won:
            return self.fast_payoff()
        own, taken = self._own, self._taken
        for ply in range(self.ply, 42):
            squares = playable(taken)
            if playout.informed:
                if squares & winning_squares(own, taken):
                    return 1 - 2 * (ply & 1)
                squares = squares & winning_squares(own ^ taken, taken) or squares
            square = column = 0
            while not square:
                column = random_below(playout.random, 7)
                square = squares & 0b111111 * bit(7 * column)
            if playout.room:
                playout.note(column, ply & 1)
            if has_four(own | square):
                return 1 - 2 * (ply & 1)
            own, taken = own ^ taken, taken | square
        return 0

    def expected_moves(self) -> int:
        return max(3, (16 - self.ply) // 2)

    def solver_depth(self) -> int | None:
        return max(1, 23 - self.ply)

    def solve(self, control: Control, exactly: bool = True) -> Choice:
        if FastGame.result(self) is not None:
            raise ValueError("the game is over")
        control.poll()  # which also refuses None, as the compiled solver would not
        move, score = Connect4Solver(self._own, self._taken, control).solve(exactly)
        # The winner's last stone is its (22 - |score|)th.
        distance = 2 * (22 - abs(score)) - self.ply - ((score > 0) != self.ply & 1) if exactly and score else None
        return Choice(NAMES[move], score, 42 - self.ply, control.nodes, [NAMES[move]], verdict(score), distance)

    def final_score(self) -> float:
        return (self.ply + 1) // 2 - 22 if self._won else 0

    def _load(self, position: str) -> None:
        for column in "".join(position.split()):
            FastGame.play(self, column)

    def fast_cells(self, cells: Words) -> int:
        crosses = self._own ^ self._taken if self.ply & 1 else self._own
        for row in range(6):
            for column in range(7):
                square = 7 * column + 5 - row
                cells[7 * row + column] = 2 * (self._taken >> square & 1) - (crosses >> square & 1)
        cells[42] = self.ply & 1
        return 43

    def board(self) -> str:
        """42 of `X`, `O` and `-`, row by row from the top left."""
        crosses = self._own ^ self._taken if self.ply & 1 else self._own
        return grid.write_squares(crosses, self._taken ^ crosses, READING_ORDER)

    def threats(self, seat: int) -> int:
        """How many empty squares, playable or not, would give the seat four in a row."""
        stones = self._own if checked_seat(seat) == self.ply & 1 else self._own ^ self._taken
        return popcount(winning_squares(stones, self._taken))

    def position(self) -> str:
        return "".join([NAMES[self.played[ply]] for ply in range(self.ply)])

    def __str__(self) -> str:
        return grid.draw(self.board(), NAMES, [""] * 6)
