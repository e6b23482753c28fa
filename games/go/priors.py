"""What a move promises before any playout has tried it, as a number of playouts won, or if negative, lost."""

from math import exp, log
from pathlib import Path

from zeitnot.games.go.board import GoBoard
from zeitnot.games.go.features import FEATURES, Features
from zeitnot.games.go.surroundings import is_eye
from zeitnot.games.kit.fast_game import EXCLUDED, MoveList
from zeitnot.games.kit.memory import TABLES
from zeitnot.games.kit.model import read_weights

# A weight is in hundredths. The sum of a move's weights is the logarithm of its odds of being the search's choice.
LAYOUT = "go priors 1"
SHIPPED = Path(__file__).with_name("priors.weights")
PLAYOUTS_PER_UNIT = 6.0  # of that logarithm
AVERAGE_PRIOR = -2.0  # of a move with the mean odds

WEIGHTS = TABLES.ints(FEATURES)
for _feature, _weight in enumerate(read_weights(SHIPPED).integers(LAYOUT, FEATURES)):
    WEIGHTS[_feature] = _weight


class Priors:
    """The board must not be stale. `last` is the opponent's last move, and `before` the seat's own."""

    def __init__(self, board: GoBoard, spare: GoBoard) -> None:
        self._board, self._features = board, Features(board, spare)

    def rank(self, moves: MoveList, count: int, seat: int, before: int, last: int) -> int:
        """Give priors to the first `count` moves, which are points. Returns how many of them are not excluded."""
        features = self._features
        open_points, odds = 0, 0.0
        for index in range(count):
            total = EXCLUDED
            if self._describe(moves.items[index], seat, before, last):
                total = 0
                for place in range(features.count):
                    total += WEIGHTS[features.numbers[place]]
                open_points += 1
                odds += exp(0.01 * total)
            moves.ranks[index] = total
        average = log(odds / open_points) if open_points else 0.0
        for index in range(count):
            if moves.ranks[index] != EXCLUDED:
                moves.ranks[index] = int(AVERAGE_PRIOR + PLAYOUTS_PER_UNIT * (0.01 * moves.ranks[index] - average))
        return open_points

    def features_of(self, point: int, seat: int, before: int, last: int) -> list[int]:
        """Empty for a move that is excluded."""
        count = self._features.count if self._describe(point, seat, before, last) else 0
        return [self._features.numbers[place] for place in range(count)]

    def _describe(self, point: int, seat: int, before: int, last: int) -> bool:
        if is_eye(self._board.surroundings[point], seat) or self._board.is_suicide(point, seat):
            return False
        self._features.describe(point, seat, before, last)
        return True
