"""Scores the leaves of a search, by a built-in evaluation or a user's."""

import math
from collections.abc import Callable
from typing import Any

from zeitnot.bot.search.scores import order_of, outcome_of, outcome_score, value_of
from zeitnot.games.arrays.estimate import Estimate, Estimator
from zeitnot.games.arrays.game import ArrayGame, evaluate_by_estimate
from zeitnot.games.game import Game
from zeitnot.games.kit.adapter import searchable
from zeitnot.games.kit.pruning import Pruning
from zeitnot.games.moves import legal_texts
from zeitnot.games.networks.inference import NetworkEvaluator
from zeitnot.games.networks.network import Network


class Evaluator:
    """Scores whatever position `game` is in. Without a function, it uses the compiled evaluation of the game."""

    def __init__(self, game: Game, function: Callable[[Any], float] | Network | None) -> None:
        self.fast = searchable(game)
        self.has_scale = function is None  # whether scores are hundredths of a unit, so that margins mean something
        self._game = game
        self._guards_key = self.fast is game
        if isinstance(game, ArrayGame) and function is evaluate_by_estimate:
            function = Estimate(type(game).estimate)
        self._function: Any = function
        self._network = NetworkEvaluator(function, game) if isinstance(function, Network) else None
        self._is_blind = function is Game.evaluate  # which is always 0
        self._estimator = Estimator(function, game) if isinstance(function, Estimate) else None
        if self._estimator is not None:
            self._estimator.calls.compile()

    def is_compiled(self) -> bool:
        """Whether it scores an unfinished game without calling Python."""
        if self._network is not None:
            return self._network.is_compiled
        return self._estimator.calls.address != 0 if self._estimator is not None else self.has_scale or self._is_blind

    def pruning(self) -> Pruning:
        """What the game allows, less what does not suit a user's evaluation."""
        allowed = self.fast.pruning() or Pruning()
        if self.has_scale:
            return allowed
        # Its scale is unknown, and it may ask a built-in game for a history, in which a skipped turn has no place.
        null_moves = allowed.null_moves and self.fast is not self._game
        return Pruning(reduction=allowed.reduction, extends=allowed.extends, null_moves=null_moves)

    def estimate(self) -> int:
        """The score of an unfinished game."""
        if self._function is None:
            return self.fast.fast_evaluate()
        return order_of(self.evaluation())

    def evaluation(self) -> float:
        """The same as a plain number, in the evaluation's own units."""
        if self._function is None:
            return self.fast.fast_evaluate() / 100.0
        if self._network is not None:
            return self._network.value(self.fast.fast_to_move())
        if self._estimator is not None:
            return self._estimator.value()
        if self._is_blind:
            return 0.0
        ply = self.fast.ply
        key = self.fast.fast_key() if self._guards_key else 0
        answer = self._function(self._game)
        # Compiled code would go on to play moves that are no longer legal.
        if self.fast.ply != ply or (self._guards_key and self.fast.fast_key() != key):
            raise ValueError(f"the evaluation must undo what it plays. It left this position:\n{describe(self._game)}")
        # The usual answers skip the checks, which take as long as a simple evaluation.
        if type(answer) is float or (type(answer) is int and -1_000_000_000 < answer < 1_000_000_000):
            value = float(answer)
        elif is_number(answer):
            value = as_float(answer)
        else:
            raise _no_number(answer, self._game)
        if value != value:
            raise ValueError(f"the evaluation returned NaN in this position:\n{describe(self._game)}")
        return value

    def outcome(self, ply: int) -> int:
        """The score of a game that has ended `ply` plies from the root."""
        payoff = self.fast.fast_payoff()
        return outcome_score(-payoff if self.fast.fast_to_move() else payoff, ply)

    def value(self, score: int) -> float | None:
        """The score in the evaluation's own units, or None if it is a win, a loss or infinite."""
        if outcome_of(score) is not None:
            return None
        value = score / 100 if self.has_scale else value_of(score)
        return value if math.isfinite(value) else None


def is_number(value: Any) -> bool:
    """An array of one counts, as that is what a model gives for one position."""
    return hasattr(value, "__float__") and math.prod(getattr(value, "shape", ())) == 1


def as_float(number: Any) -> float:
    try:
        return float(number.item() if getattr(number, "shape", None) else number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def _no_number(answer: object, game: Game) -> ValueError:
    message = f"the evaluation returned {answer!r:.40}, not a number, in this position:\n{describe(game)}"
    if isinstance(answer, str) or str(answer) in legal_texts(game):
        message += "\nevaluate(game) scores a position. To return a move, write choose(game, seconds) in its place."
    return ValueError(message)


def describe(game: Game) -> str:
    """The position for an error message: its picture and, where it has one, the text that sets it up again."""
    position = getattr(game, "position", None)
    return f"{game}\n{position()}" if callable(position) else str(game)
