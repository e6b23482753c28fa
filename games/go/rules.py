"""The game of Go: area scoring, and what it tells a search."""

from collections.abc import Iterable

from zeitnot.games.go.board import EMPTY, PASS, GoBoard
from zeitnot.games.go.ending import closing_moves
from zeitnot.games.go.notation import point_names
from zeitnot.games.go.ownership import Ownership
from zeitnot.games.go.pace import moves_to_plan_for
from zeitnot.games.go.policy import PlayoutPolicy
from zeitnot.games.go.priors import Priors, prior_weights
from zeitnot.games.go.state import GoState
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.fast_game import EXCLUDED, MoveList
from zeitnot.games.kit.model import Weights
from zeitnot.games.kit.playout import Playout

DEAD_STONE_PLAYOUTS = 400
FEW_MOVES = 20  # if no more than these bring the end nearer, all are searched, however unlikely


class Go(GoState):
    """Seat 0 plays Black, written `X`. The game ends after `passes` passes in a row, or for 0, never.

    `dead` says how dead stones leave the board: only when `captured`, or also as `agreed` at the end.
    """

    name = "go"
    symbols = "-XO"
    default_search = "mcts"
    suits_rave = True

    def _set_up(self, size: int, stones: dict[str, int], seat: int) -> int:
        GoState._set_up(self, size, stones, seat)
        self._spare = GoBoard(size)
        # Made when a search first needs them, as they would double the cost of each copy and of a referee's game.
        self._made_policy: PlayoutPolicy | None = None
        self._made_priors: Priors | None = None
        return 0

    def _policy(self) -> PlayoutPolicy:
        if self._made_policy is None:
            self._made_policy = PlayoutPolicy(self._spare, self.komi)
        return self._made_policy

    def _priors(self) -> Priors:
        if self._made_priors is None:
            self._made_priors = Priors(self._board, self._spare)
        return self._made_priors

    def fast_payoff(self) -> float:
        """A search cannot wait for the many playouts by which `result` judges dead stones."""
        area = self._ownership(8, 0).area_without_dead() if self._removes_dead else self._board.count_area()
        return self._payoff_of(area)

    def _payoff_of(self, area: int) -> float:
        return (area > self.komi) - (area < self.komi)

    def fast_evaluate(self) -> int:
        return (1 - 2 * self._seat) * round(100 * (self._board.count_area() - self.komi))

    def expected_moves(self) -> int:
        self.require_setup()
        self._board.refresh()
        return moves_to_plan_for(self.size, self.size * self.size - self._board.empty_count)

    # For Monte Carlo search.

    def fast_playout(self, playout: Playout) -> float:
        return self._policy().payoff(self._board, self._seat, self._move_before(1), playout)

    def fast_priors(self, moves: MoveList, count: int) -> bool:
        self._board.refresh()
        open_points = self._priors().rank(moves, count - 1, self._seat, self._move_before(2), self._move_before(1))
        if not open_points or self._wins_by_passing():
            moves.ranks[count - 1] = 100 if open_points else 0
        else:
            moves.ranks[count - 1] = -12 if open_points < 2 * self.size and not self._passes else EXCLUDED
        return True

    def use_priors(self, weights: Weights | None) -> None:
        self.require_setup()
        self._priors().weights = None if weights is None else prior_weights(weights)

    def move_features(self) -> dict[str, list[int]]:
        """For fitting the priors: the numbers of the features of each move that the search would try."""
        self.require_setup()
        before, last = self._move_before(2), self._move_before(1)
        points = self._points()
        self._priors().begin(self._seat)
        found = {point: self._priors().features_of(point, self._seat, before, last) for point in points}
        return {self._names[point]: features for point, features in found.items() if features}

    def _feature_rows(self, move: str) -> tuple[bytes, int]:
        """Quicker than `move_features`: a row for each legal point, and which of them is the move's, or -1."""
        self.require_setup()
        moves, wanted, row = self._listed, self.fast_parse(move), -1
        count = max(self.fast_moves(moves) - 1, 0)
        for index in range(count):
            if moves.items[index] == wanted:
                row = index
        return self._priors().feature_rows(moves, count, self._seat, self._move_before(2), self._move_before(1)), row

    def _pattern_keys(self, move: str) -> list[int]:
        """Those of the large patterns around a point."""
        self.require_setup()
        self._board.refresh()
        return self._priors().pattern_keys(self._point(move), self._seat, self._move_before(1))

    def sensible_moves(self, control: Control) -> list[str] | None:
        self.require_setup()
        self._board.refresh()
        if self._wins_by_passing():
            return ["pass"]
        if not self._passes and 4 * self._board.empty_count > 3 * self.size * self.size:
            return None
        moves = closing_moves(self._board, self._seat, self._points(), self.komi, not self._removes_dead, control)
        if len(moves) > FEW_MOVES and self._priors().begin(self._seat).has_patterns:
            likely = self._likely_points()
            moves = [move for move in moves if move in likely or move == PASS] if likely & set(moves) else moves
        return [self._names[move] for move in moves]

    def _likely_points(self) -> set[int]:
        """Those that the priors do not exclude."""
        moves = self._listed
        count = self.fast_moves(moves) - 1
        self._priors().rank(moves, count, self._seat, self._move_before(2), self._move_before(1))
        return {moves.items[index] for index in range(count) if moves.ranks[index] != EXCLUDED}

    def _points(self) -> list[int]:
        """The legal moves but the pass."""
        return [self._listed.items[index] for index in range(self.fast_moves(self._listed) - 1)]

    def _move_before(self, plies: int) -> int:
        return self.played[self.ply - plies] if self.ply >= plies else PASS

    def _wins_by_passing(self) -> bool:
        if self._removes_dead or self._passes + 1 != self._passes_to_end:
            return False
        return self._payoff_of(self._board.count_area()) == 1 - 2 * self._seat

    def _ownership(self, playouts: int, seed: int) -> Ownership:
        self.require_setup()
        ownership = Ownership(self._board, self.komi, Control(seed=seed), True)
        ownership.sample(playouts)
        return ownership

    # For people and their programs.

    def result(self) -> float | None:
        self.require_setup()
        if not self.fast_is_over():
            return None
        score = Go.score(self, Go.dead_stones(self) if self._removes_dead else ())
        return float((score > 0) - (score < 0))

    def score(self, dead: Iterable[str] = ()) -> float:
        """Black's area less White's and komi, once the stones on the `dead` points are off the board."""
        self.require_setup()
        points = [self._point(name) for name in dead]
        self._spare.copy_stones(self._board)
        for point in points:
            self._spare.colour[point] = EMPTY
        return self._spare.count_area() - self.komi

    def owners(self, dead: Iterable[str] = ()) -> str:
        """Who gets each point in that score, written as in `board`."""
        Go.score(self, dead)
        return "".join(["O-X"[1 + self._spare.owner[point]] for point in point_names(self.size)])

    def _point(self, name: str) -> int:
        point = self.fast_parse(str(name).strip())
        if point <= PASS:
            raise ValueError(f"{name!r:.40} is no point of a {self.size}x{self.size} board")
        return point

    def dead_stones(self, seed: int = 0) -> list[str]:
        """An estimate, by playouts, of the stones that cannot escape capture. Stones in seki are alive."""
        dead = self._ownership(DEAD_STONE_PLAYOUTS, seed).dead_points()
        return [self._names[point] for point in dead]

    def sample_playout(self, seed: int = 0) -> list[tuple[int, str]]:
        """The seats and moves of one of the default search's playouts, without its passes. The game is unchanged."""
        self.require_setup()
        playout = Playout(Control(seed=seed), True, True)
        self.fast_playout(playout)
        return [(playout.trace[ply] & 1, self._names[playout.trace[ply] >> 1]) for ply in range(playout.length)]
