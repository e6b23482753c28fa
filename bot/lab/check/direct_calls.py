"""Calls a user's functions of an array as a search does. A call from Python would cost more than the function."""

from __future__ import annotations

from zeitnot.games.arrays.calls import ArrayCalls
from zeitnot.games.arrays.estimate import Estimator
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.fast_game import FastGame
from zeitnot.games.kit.playout import Playout


def call_operation(calls: ArrayCalls, operation: int, move: int) -> float:
    """NaN if compiled code failed."""
    return calls.call(operation, move)


def play_at_random(game: FastGame, control: Control, games: int) -> int:
    """Returns how many moves the seats made."""
    playout, plies = Playout(control, informed=False, traced=True), 0
    for _ in range(games):
        playout.length = 0
        game.fast_playout(playout)
        plies += playout.length
    return plies


def estimate_each(estimators: list[Estimator], times: int) -> int:
    for _ in range(times):
        for estimator in estimators:
            estimator.value()
    return 0
