"""How fast the rules of an `ArrayGame` and an `estimate` run inside a search. All times are CPU time."""

from collections.abc import Callable
from typing import NamedTuple

from zeitnot.bot.lab.check.direct_calls import estimate_each, play_at_random
from zeitnot.bot.lab.check.random_games import RandomGames, is_choice
from zeitnot.bot.support.clock import fine_thread_time
from zeitnot.games.arrays.estimate import Estimate, Estimator
from zeitnot.games.kit.adapter import searchable

SHARE = 0.2  # of a check's time
POSITIONS = 200  # in one alone, the processor would foresee every branch
GAMES = 20
MAX_PLIES = 150


class Speed(NamedTuple):
    games_per_second: float
    plies_per_second: float


def speed_of_rules(games: RandomGames) -> Speed:
    """In random games, as Monte Carlo search plays them."""
    game, control, plies = searchable(games.create()), games.control(), []
    count, seconds = _repeat(games, lambda times: plies.append(play_at_random(game, control, times)))
    return Speed(count / seconds, sum(plies) / seconds)


def cost_of_estimate(games: RandomGames, estimate: Estimate) -> float:
    """Seconds for a call, with the copying of the cells. 0 if no seat ever moves."""
    lines = []
    for _ in games.rounds(GAMES, SHARE):
        game = games.create()
        lines += [list(moves) for moves in games.walk(game, MAX_PLIES) if is_choice(game)]
    lines, games.moves = games.rng.sample(lines, min(len(lines), POSITIONS)), None
    if not lines:
        return 0
    first = Estimator(estimate, games.create())
    first.calls.compile()
    estimators = []
    for number in games.rounds(len(lines), SHARE):
        estimators.append(Estimator(estimate, games.replay(lines[number])))
        estimators[-1].calls.share_code(first.calls)
        estimators[-1].value()  # so that a slow one gets fewer positions
    count, seconds = _repeat(games, lambda times: estimate_each(estimators, times))
    return seconds / (count * len(estimators))


def _repeat(games: RandomGames, work: Callable[[int], object]) -> tuple[int, float]:
    """Doubles the work until the time is used. Returns how often it was done, and the seconds."""
    count, started = 0, fine_thread_time()
    for doublings in games.rounds(24, SHARE / 2):
        games.steps += 1
        work(2**doublings)
        count += 2**doublings
    return count, max(fine_thread_time() - started, 1e-9)
