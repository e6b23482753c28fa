"""Estimates who will own each point, by playing the game out many times."""

from zeitnot.games.go.board import EMPTY, PASS, GoBoard
from zeitnot.games.go.policy import PlayoutPolicy
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.memory import Memory
from zeitnot.games.kit.playout import Playout

STYLES = 4  # of playouts: neither seat is cautious, Black is, White is, or both are


class Ownership:
    """The board must not change while this is in use. `control` gives the random numbers, and can stop it.

    A sacrifice kills a group with one large eye, and loses a seki, and a playout cannot tell which it will do. So with
    `minds_seki`, each seat is cautious in half of the playouts, and makes none. At each point it then counts as
    playing in the way that does better there.
    """

    def __init__(self, board: GoBoard, komi: float, control: Control, minds_seki: bool) -> None:
        if not isinstance(board, GoBoard):
            raise TypeError("ownership needs a Board")
        self._board, self._komi = board, komi
        self._board.refresh()
        self._spare = GoBoard(self._board.size)
        self._policy = PlayoutPolicy(self._spare, komi)
        self._playout = Playout(control, True, False)
        self._memory = Memory()
        self._styles = STYLES if minds_seki else 1
        # For each point and style, the playouts that gave the point to Black, less White's.
        self._totals = self._memory.ints(STYLES * self._board.cells)
        self.playouts = self.black_wins = 0

    def sample(self, playouts: int) -> int:
        """Add playouts, in multiples of 8. The seats take turns to begin."""
        for _ in range(playouts):
            self._playout.control.poll()
            style = self._policy.cautious_seats = (self.playouts >> 1) % self._styles
            ko, self._board.ko = self._board.ko, PASS  # it binds only one of the seats
            self._policy.play_out(self._board, self.playouts & 1, PASS, self._playout, 8 * self._board.cells)
            self._board.ko = ko
            self.black_wins += self._spare.count_area() > self._komi
            for point in range(self._spare.cells):
                self._totals[STYLES * point + style] += self._spare.owner[point]
            self.playouts += 1
        return 0

    def share(self, point: int, seat: int) -> float:
        """From 1 for a point that the seat always got, to -1 for one that it always lost."""
        first = STYLES * point
        total = 1.0 * self._totals[first]
        if self._styles == STYLES:
            bold, black_cautious = self._totals[first], self._totals[first + 1]
            white_cautious, both_cautious = self._totals[first + 2], self._totals[first + 3]
            black_secures = max(min(bold, white_cautious), min(black_cautious, both_cautious))
            white_concedes = min(max(bold, black_cautious), max(white_cautious, both_cautious))
            total = STYLES * (black_secures + white_concedes) / 2.0
        return (1.0 - 2 * seat) * total / self.playouts

    def is_disputed(self, point: int) -> bool:
        return -0.7 < self.share(point, 0) < 0.7

    def disputed_points(self) -> int:
        count = 0
        for point in range(self._board.cells):
            count += self._board.colour[point] <= EMPTY and self.is_disputed(point)
        return count

    def is_dead(self, point: int) -> bool:
        """Whether a stone stands there, and its chain's points mostly went to the enemy."""
        board = self._board
        if board.colour[point] >= EMPTY:
            return False
        total, stone = 0.0, point
        for _ in range(board.stones[board.chain[point]]):
            total += self.share(stone, board.colour[point])
            stone = board.next_stone[stone]
        return total < -0.2 * board.stones[board.chain[point]]

    def dead_points(self) -> list[int]:
        return [point for point in range(self._board.cells) if self.is_dead(point)]

    def area_without_dead(self) -> int:
        """Black's area less White's, once the dead stones are off the board."""
        for point in range(self._board.cells):
            self._spare.colour[point] = EMPTY if self.is_dead(point) else self._board.colour[point]
        return self._spare.count_area()

    def counted_owner(self, point: int) -> int:
        """By the last `area_without_dead`: 1 for Black, -1 for White, or 0."""
        return self._spare.owner[point]
