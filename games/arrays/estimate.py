"""`estimate(state)`: a user's evaluation of an array, for an `ArrayGame` or a built-in board game."""

import inspect
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

from zeitnot.games.arrays.calls import ArrayCalls
from zeitnot.games.arrays.cells import CellReader
from zeitnot.games.game import Game, defines
from zeitnot.games.kit.fast_game import FastGame, built_in_base


class Estimate:
    """It stands in for an `evaluate(game)`. Called as one, it runs as Python. A search makes an `Estimator` of it."""

    def __init__(self, function: Callable[..., Any], options: Mapping[str, Any] | None = None) -> None:
        self.function = _with_defaults(getattr(function, "py_func", function), options or {})

    def __call__(self, game: Game) -> float:
        return Estimator(self, game).value()


class Estimator:
    """Estimates whatever position the game is in. The function gets a copy of the cells, which it may change."""

    def __init__(self, estimate: Estimate, game: Any) -> None:
        self._reader = CellReader(game, uses_to_array=False)
        if not self._reader.count:
            raise ValueError(f"estimate() is for an ArrayGame or a built-in board game. {game.name} needs evaluate()")
        self.calls = ArrayCalls({"estimate": estimate.function}, self._reader.count, 1)

    def value(self) -> float:
        """For the side to move."""
        self._reader.fill(self.calls.state)
        value = self.calls.call(0, 0)
        if value != value:
            self._reader.fill(self.calls.state)
            raise self.calls.explain(0, 0)
        return value


def own_estimate(game: FastGame) -> Estimate | None:
    """That of a user's subclass of a built-in game, unless it also has an `evaluate`."""
    method = inspect.getattr_static(game, "estimate", None)
    if not isinstance(method, staticmethod) or defines(game, "evaluate", built_in_base(type(game))):
        return None
    # A helper of the user's may have that name by chance.
    return Estimate(method.__func__) if list(inspect.signature(method).parameters)[:1] == ["state"] else None


def _with_defaults(function: Any, options: Mapping[str, Any]) -> Any:
    """A copy whose defaults are the options, which are then constants to the compiler."""
    if not options:
        return function
    if not isinstance(function, FunctionType) or function.__code__.co_flags & inspect.CO_VARKEYWORDS:
        raise ValueError("to take options, estimate() must be a plain function that names each of them")
    code = function.__code__
    parameters = inspect.signature(function).parameters.values()
    values = {parameter.name: options.get(parameter.name, parameter.default) for parameter in parameters}
    twin = FunctionType(code, function.__globals__, function.__name__, None, function.__closure__)
    twin.__defaults__ = tuple(list(values.values())[1 : code.co_argcount])
    twin.__kwdefaults__ = dict(list(values.items())[code.co_argcount :]) or None
    return twin
