"""Plays games on this machine, several at once. Every agent in a game has a process to itself."""

import asyncio
import functools
import logging
import os
import random
from collections.abc import Iterator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager
from datetime import datetime
from typing import Protocol, Self

from zeitnot.bot.engine.agents.loading import cores_named_in, ponders_by_word
from zeitnot.bot.engine.engine import Engine
from zeitnot.bot.engine.faults import AgentLoadError
from zeitnot.bot.engine.human import HumanEngine, create_engine, is_human
from zeitnot.bot.engine.isolation.entrant_process import EntrantProcess
from zeitnot.bot.engine.isolation.isolated_process import IsolatedProcess
from zeitnot.bot.engine.workers.agent_log import AgentLog
from zeitnot.bot.engine.workers.cpu_meter import check_cpu_meter
from zeitnot.bot.engine.workers.process import FLOOD_BYTES, Confinement
from zeitnot.bot.formats.notes.model import ClockKind, FaultNote, TurnNote
from zeitnot.bot.lab.matches.models import FaultCount, FinishedGame, RunSettings, ScheduledGame, SeatReport
from zeitnot.bot.lab.matches.one_game import Entrant, play_out
from zeitnot.bot.lab.matches.order import WARM_AGENTS
from zeitnot.bot.objects.words import display_name
from zeitnot.bot.referee.match import Match
from zeitnot.bot.search.parallel import MAX_WORKERS
from zeitnot.bot.support.cores import usable_cores
from zeitnot.bot.support.text import abridged
from zeitnot.games.loading.position import Position
from zeitnot.games.loading.spec import GameSpec, parse_game

logger = logging.getLogger(__name__)


class Runner(Protocol):
    """Where games are played: this machine, or a cluster."""

    concurrency: int  # how many games it plays at once

    async def check_loads(self, agent: str) -> FaultCount | None:
        """Why the agent cannot be loaded, if it cannot."""

    async def play(self, game: ScheduledGame) -> FinishedGame:
        """An agent's fault is part of the result. A fault in the game itself raises ValueError."""


class LocalRunner(AbstractAsyncContextManager["LocalRunner"]):
    def __init__(self, settings: RunSettings, concurrency: int, game_cores: int = 1) -> None:
        if settings.clock == "cpu":
            check_cpu_meter()
        self.concurrency = concurrency
        self._game_cores = game_cores
        self._settings = settings
        self._spec = parse_game(settings.game)
        self._idle: list[Entrant] = []  # the longest idle first
        self._started: set[Engine] = set()
        cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
        self._free_cores = cores if 1 < concurrency * game_cores == len(cores) else []

    async def __aenter__(self) -> Self:
        if self._spec.is_array_game and self._settings.memory is not None:  # not out of an entrant's time and memory
            await asyncio.to_thread(self._spec.create, compiled=True)
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(self._stop(engine) for engine in list(self._started)))

    async def check_loads(self, agent: str) -> FaultCount | None:
        entrant = await self._acquire(agent)
        if isinstance(entrant, FaultCount):
            return entrant
        await self._release(entrant)
        return None

    async def play(self, game: ScheduledGame) -> FinishedGame:
        acquired = [await self._acquire(agent) for agent in game.agents]
        entrants = [entrant for entrant in acquired if isinstance(entrant, Entrant)]
        if len(entrants) < len(acquired):
            for entrant in entrants:
                await self._release(entrant)
            faults = [each if isinstance(each, FaultCount) else None for each in acquired]
            return walkover(game, faults, self._spec)

        start, moves = game.opening
        agent_seed = game.number if game.agent_seed is None else game.agent_seed
        dice, seeds = random.Random(game.seed), random.Random(f"{game.seed} {agent_seed}")
        match = Match(
            str(game.number),
            self._spec,
            (self._settings.control_of(game.seated[0]), self._settings.control_of(game.seated[1])),
            game.agents,
            rng=dice,
            start=start,
            moves=moves,
            max_plies=self._settings.max_plies,
        )
        started = datetime.now().astimezone()
        for seat, entrant in enumerate(entrants):
            if entrant.log:
                entrant.log.label = f"game {game.number + 1} seat {seat}"
        with self._own_cores(entrants):
            reports = await play_out(match, entrants, seeds, self._settings)
        for entrant, report in zip(entrants, reports, strict=True):
            if report.faults:  # its process may be hung, dead or bloated, and the next game is not to pay for that
                await self._stop(entrant.engine)
            else:
                await self._release(entrant)
            if entrant.log and self._settings.keep_output:
                report.printed = entrant.log.take_printed()
            if entrant.confinement and entrant.confinement.flooded:
                entrant.confinement.flooded = False
                text = f"it printed more than {FLOOD_BYTES >> 20} MB"
                report.faults.append(FaultCount(kind="flood", detail=text, summary=text))
        assert match.outcome
        if match.outcome.payoff is None:
            raise ValueError(match.outcome.cause)
        await _show_end(match, entrants)
        finished = game.ended(match.moves, match.outcome.payoff, match.outcome.reason, reports)
        finished.out_of_time, finished.started = match.outcome.out_of_time, started
        return finished

    @contextmanager
    def _own_cores(self, entrants: list[Entrant]) -> Iterator[None]:
        """Where the games need every core. The system would else wake several workers on one of them."""
        taken = self._free_cores[: self._game_cores]
        del self._free_cores[: self._game_cores]
        if taken:
            for entrant in entrants:
                entrant.engine.pin(taken)
        try:
            yield
        finally:
            self._free_cores += taken

    async def _acquire(self, agent: str) -> Entrant | FaultCount:
        """A warm process of that agent, or the reason why there is none."""
        for place in reversed(range(len(self._idle))):
            if self._idle[place].engine.agent == agent:
                return self._idle.pop(place)
        try:
            return await self._reload_idle(agent) or await self._start(agent)
        except AgentLoadError as error:
            return FaultCount(kind="broken", detail=abridged(str(error)), summary=abridged(error.summary))

    async def _reload_idle(self, agent: str) -> Entrant | None:
        if not self._settings.reload or not self._idle:
            return None
        entrant = self._idle.pop(0)
        if not entrant.engine.can_reload:
            await self._stop(entrant.engine)
            return None
        try:
            await entrant.engine.reload(agent)
        except AgentLoadError:
            await self._stop(entrant.engine)
            raise
        return entrant

    async def _start(self, agent: str) -> Entrant:
        confinement = self._confinement_for(agent)
        log_file = self._settings.log.file_of(agent) if self._settings.log else None
        log = AgentLog(log_file) if log_file or self._settings.keep_output else None
        engine = create_engine(
            agent,
            [self._spec.word],
            start_seconds=self._settings.load_time,
            log_faults=False,
            confinement=confinement,
            agent_modules=self._settings.agent_modules,
            uses_cpu_clock=self._settings.clock == "cpu",
            log=log,
        )
        await engine.__aenter__()
        self._started.add(engine)
        return Entrant(engine, confinement, log)

    def _confinement_for(self, agent: str) -> Confinement | None:
        """None in a plain match, whose agents are the user's own."""
        if self._settings.memory is None:
            return None
        setup = self._settings.setup_of(agent)
        process_class = IsolatedProcess if setup.isolate else EntrantProcess
        return Confinement(setup.memory, new_process=functools.partial(process_class, setup))

    async def _release(self, entrant: Entrant) -> None:
        self._idle.append(entrant)
        if len(self._idle) > WARM_AGENTS + 2 * self.concurrency:
            await self._stop(self._idle.pop(0).engine)

    async def _stop(self, engine: Engine) -> None:
        await engine.__aexit__()
        self._started.discard(engine)


async def _show_end(match: Match, entrants: list[Entrant]) -> None:
    for seat, entrant in enumerate(entrants):
        if isinstance(entrant.engine, HumanEngine):
            end = match.end_message(seat)
            verdict = "It is a draw" if end.winner is None else f"{display_name(match.players[end.winner])} wins"
            cause = "" if end.reason == "rules" else f" ({end.reason})"
            position = Position(match.spec.word, match.start, tuple(end.moves or ()), end.view)
            await entrant.engine.show_end(position, f"{verdict}{cause}.")
            return


def walkover(game: ScheduledGame, faults: list[FaultCount | None], spec: GameSpec) -> FinishedGame:
    """The result of a game that is not played. `faults` says, by seat, why an agent cannot be loaded."""
    reports = SeatReport(), SeatReport()
    for seat, fault in enumerate(faults):
        if fault:
            note = FaultNote(fault.kind, fault.summary, fault.detail)
            reports[seat].faults.append(fault)
            reports[seat].keep_turns([TurnNote(len(game.opening.moves), seat, played=False, fault=note)])
    payoff = spec.game_class.max_payoff * (0 if all(faults) else -1 if faults[0] else 1)
    return game.ended(list(game.opening.moves), payoff, "void" if all(faults) else "broken", reports)


def cores_per_game(agents: Sequence[str]) -> int:
    """The cores that one game needs. Its agents take turns on them, unless one ponders."""
    cores = max(map(cores_named_in, agents), default=1)
    return min(cores * (2 if any(map(ponders_by_word, agents)) else 1), usable_cores())


def concurrency_for(workers: int | None, game_cores: int, clock: ClockKind = "wall") -> int:
    """As many games as have cores of their own, unless more are asked for."""
    cores = usable_cores()
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise ValueError(f"workers must be from 1 to {MAX_WORKERS}, not {workers}")
    if workers and workers * game_cores > cores and clock == "wall":
        effect = "An agent that thinks by the clock will be weaker."
        logger.warning("The cores are oversubscribed: %d games at once on %d. %s", workers, cores, effect)
    return workers or cores // game_cores


def open_local_runner(settings: RunSettings, agents: Sequence[str], workers: int | None) -> LocalRunner:
    if any(map(is_human, agents)):
        if settings.clock == "cpu":
            raise ValueError("the agent human cannot play on the cpu clock")
        return LocalRunner(settings, concurrency=1)
    game_cores = cores_per_game(agents)
    concurrency = concurrency_for(workers, game_cores, settings.clock)
    load, cores = os.getloadavg()[0] if hasattr(os, "getloadavg") else 0.0, os.cpu_count() or 1
    needed = concurrency * game_cores
    is_timed = settings.clock == "wall" and (settings.time or settings.time_b)
    if is_timed and needed <= cores < load + needed - 1.5:
        logger.warning("The cores may be oversubscribed: other programs have lately kept %.1f of %d busy.", load, cores)
    return LocalRunner(settings, concurrency, game_cores)
