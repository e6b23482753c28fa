"""The match that ends a training or a tuning: the new agent against the one that it started from."""

import asyncio
import contextlib
import logging
from dataclasses import dataclass

from zeitnot.bot.lab.matches.driver import Driver, open_runner, run_settings
from zeitnot.bot.lab.matches.models import FAULT_NAMES, FinishedGame, RunSettings
from zeitnot.bot.lab.matches.openings import Openings
from zeitnot.bot.lab.matches.runner import LocalRunner, Runner, concurrency_for, cores_per_game
from zeitnot.bot.lab.matches.score import MatchResult, MatchScore
from zeitnot.bot.lab.validation import check_count
from zeitnot.bot.storage.checkpoints import Checkpoint
from zeitnot.bot.support.blocking import run_blocking
from zeitnot.bot.support.clock import now
from zeitnot.bot.support.tasks import cancel_and_wait
from zeitnot.games.loading.spec import GameSpec

logger = logging.getLogger(__name__)

MOVE_TIME = "0.01/move"
MIN_GAMES = 20  # with fewer, the interval itself is a guess
LATE_SHARE = 0.05  # of the moves that may be late, or of the games that may be lost on time, without a warning
EXTRA_PLIES = 12  # as the short openings run out. Two moves a turn then still give thousands


@dataclass(frozen=True)
class ClosingMatch:
    """For the new agent, with a 95% interval. What is infinite or unknown is None."""

    games: int
    score: float | None  # its share of the points
    elo: float | None
    elo_low: float | None
    elo_high: float | None
    better: str  # the new agent's word if it scored over half, and else the old one's

    def __str__(self) -> str:
        if self.score is None:
            return "Too few games to tell: no pair of games against the start was finished in time."
        played = f"it scored {self.score:.0%} in {self.games:,} games against the start"
        if self.games < MIN_GAMES:
            return f"Too few games to tell: {played}."
        if self.elo_low is not None and self.elo_low > 0:
            verdict = "A gain"
        elif self.elo_high is not None and self.elo_high < 0:
            verdict = "Worse than the start"
        else:
            verdict = "No clear gain"
        elo = _signed(self.elo, "+inf" if self.score else "-inf")
        interval = f"from {_signed(self.elo_low, '-inf')} to {_signed(self.elo_high, '+inf')}"
        return f"{verdict}: {played}, which is {elo} Elo (95%: {interval})."


def closing_match(
    new: str,
    old: str,
    spec: GameSpec,
    *,
    seconds: float,
    games: int = 1000,
    time: str = MOVE_TIME,
    workers: int | None = None,
    cluster: str | None = None,
    seed: int = 0,
) -> ClosingMatch:
    """Plays until `games` are done or `seconds` have passed, start-up included. Only whole pairs count.

    It resumes nothing, and writes no file. An agent that cannot be loaded raises ValueError.
    """
    deadline = now() + seconds
    check_count("games", games)
    agents, settings = (new, old), run_settings(spec, time, "fallback")
    openings = Openings(spec, extra_plies=EXTRA_PLIES)
    openings.shuffle(seed)
    score = MatchScore(None, openings.has_luck)

    async def play() -> None:
        # The workers are stopped outside the time limit, so that it cannot cut their stopping short.
        async with contextlib.AsyncExitStack() as stack:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(deadline - now()):
                    runner = await stack.enter_async_context(_open_runner(settings, agents, workers, cluster))
                    await _check_loads(runner, agents)
                    checkpoint = stack.enter_context(contextlib.closing(Checkpoint(None, FinishedGame, seed, False)))
                    driver = Driver(runner, checkpoint, openings, agents, [None, None])
                    await driver.play_round([(0, 1)], range(games - games % 2), lambda game, _: score.add(game))

    if seconds > 0:
        run_blocking(play())
    _warn_of_faults(score.games, agents)
    result = score.result()
    _warn_of_lateness(result)
    better = new if result.score is not None and result.score > 0.5 else old
    return ClosingMatch(2 * sum(result.pairs), result.score, result.elo, result.elo_low, result.elo_high, better)


def _open_runner(
    settings: RunSettings, agents: tuple[str, str], workers: int | None, cluster: str | None
) -> contextlib.AbstractAsyncContextManager[Runner]:
    """Without the warning that the cores have lately been busy, as it was the training that kept them so."""
    if cluster is not None:
        return open_runner(settings, agents, workers, cluster)
    game_cores = cores_per_game(agents)
    return LocalRunner(settings, concurrency_for(workers, game_cores), game_cores)


async def _check_loads(runner: Runner, agents: tuple[str, str]) -> None:
    checks = [asyncio.create_task(runner.check_loads(agent)) for agent in agents]
    try:
        if fault := next(filter(None, await asyncio.gather(*checks)), None):
            raise ValueError(fault.detail)
    finally:
        await cancel_and_wait(checks)


def _warn_of_faults(games: list[FinishedGame], agents: tuple[str, str]) -> None:
    """An agent that fails has its moves made for it, so the score says little. Lateness has its own warning."""
    for side, agent in enumerate(agents):
        faults = (fault for game in games for fault in game.seats[(game.number + side) % 2].faults)
        if fault := next((fault for fault in faults if fault.kind != "late"), None):
            logger.warning("%s failed in the closing match (%s): %s", agent, FAULT_NAMES[fault.kind], fault.summary)


def _warn_of_lateness(result: MatchResult) -> None:
    late = result.late_moves + result.opponent["late_moves"]
    lost = result.time_losses + result.opponent["time_losses"]
    if late > LATE_SHARE * 2 * result.moves or lost > LATE_SHARE * result.games:
        found = f"{late:,} answers came late, and {lost:,} of {result.games:,} games were lost on time"
        advice = "The machine is busy or the agents are slow, so check with `zeitnot match` and more time"
        logger.warning("The closing match is not to be trusted: %s. %s.", found, advice)


def _signed(elo: float | None, infinite: str) -> str:
    return infinite if elo is None else f"{round(elo):+d}"
