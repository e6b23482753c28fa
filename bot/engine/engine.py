"""From a turn to a legal move, in time. The deadline belongs to the event loop, never to a worker."""

import asyncio
import logging
import math
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Self, Unpack

from zeitnot.bot.engine.agents.loading import is_outside_engine
from zeitnot.bot.engine.budget import Budget, budget
from zeitnot.bot.engine.faults import Fault
from zeitnot.bot.engine.pending_turn import PendingTurn
from zeitnot.bot.engine.schedule import Scheduler
from zeitnot.bot.engine.turn import Decision, MoverClock, Turn, TurnOptions
from zeitnot.bot.engine.workers.agent_log import AgentLog
from zeitnot.bot.engine.workers.messages import BestSoFar, Done, Prepare, Traits
from zeitnot.bot.engine.workers.pool import START_SECONDS, Pool
from zeitnot.bot.engine.workers.process import Confinement, WorkerProcess
from zeitnot.bot.search.parallel import MAX_WORKERS
from zeitnot.bot.support.clock import UNTIMED_SECONDS, now
from zeitnot.bot.support.cores import usable_cores
from zeitnot.bot.support.shell import replay_hint
from zeitnot.bot.support.tasks import call_within
from zeitnot.bot.support.timers import begin_fine_timers, end_fine_timers
from zeitnot.games.choice import Choice
from zeitnot.games.kit.build import say_once, warn_once_if_uncompiled
from zeitnot.games.loading.position import Position
from zeitnot.games.loading.text_files import StrPath

logger = logging.getLogger(__name__)

EXPECTED_MOVES = 25  # in a game that the workers were not warmed for
CPU_POLL_SECONDS = 0.001  # the shortest wait for CPU time to pass


class Engine:
    """One agent on a pool of workers. Entering it warms them for `games`, or raises AgentLoadError.

    Idle workers help with the turns that are being searched. `cores` replaces the agent's option of that name.
    `load_seed` and `agent_modules` are as in `Prepare`. With `uses_cpu_clock`, every time and budget is in the CPU
    seconds of the workers and of what they start, so an agent that sleeps is never cut off.
    """

    traits: Traits

    def __init__(
        self,
        agent: StrPath,
        games: Sequence[str],
        workers: int = 1,
        *,
        cores: int | None = None,
        start_seconds: float = START_SECONDS,
        log_faults: bool = True,
        confinement: Confinement | None = None,
        load_seed: int = 0,
        agent_modules: Sequence[str] = (),
        uses_cpu_clock: bool = False,
        log: AgentLog | None = None,
    ) -> None:
        if not 1 <= workers <= MAX_WORKERS:
            raise ValueError(f"workers must be from 1 to {MAX_WORKERS}, not {workers}")
        if not isinstance(agent, str | os.PathLike):
            raise ValueError(f"here an agent is a word or a path, so that a worker can load it, not {agent!r:.60}")
        self.agent = os.fspath(agent)
        limit = confinement.memory << 20 if confinement else None
        self._prepare = Prepare(
            list(games), workers, usable_cores(), cores, limit, None, load_seed, list(agent_modules)
        )
        self._prepare = replace(self._prepare, uses_cpu_clock=uses_cpu_clock, sends_dialogue=log is not None)
        self._log_faults = log_faults
        self._pool = Pool(
            self.agent,
            self._prepare,
            on_reply=self._reply,
            on_death=self._death,
            on_idle=self._wake,
            start_seconds=start_seconds,
            confinement=confinement,
            log=log,
        )
        self._scheduler = Scheduler(self._pool, workers, self._prepare.usable_cores, self._answer)
        self._was_answered = False  # whether the last turn was, and not given up
        self._answers: dict[PendingTurn, asyncio.Future[Decision]] = {}
        self._timer: asyncio.Handle | None = None

    async def __aenter__(self) -> Self:
        warn_once_if_uncompiled()
        try:
            self.traits = await self._pool.start()
        except BaseException:
            await self._pool.close()
            raise
        for notice in self.traits.notices:
            say_once(notice)
        self._scheduler.allow_groups(self.traits.cores, were_asked_for=self.traits.cores_asked > 0)
        if (asked := self.traits.cores_asked) > (usable := self._prepare.usable_cores):
            logger.warning("%s gets %d of the %d cores asked for, as there are no more.", self.agent, usable, asked)
        begin_fine_timers()
        return self

    async def __aexit__(self, *_: object) -> None:
        end_fine_timers()
        for answer in self._answers.values():
            answer.cancel()
        self._answers.clear()
        self._scheduler.turns.clear()
        self._scheduler.groups.clear()
        await self._pool.close(awaits_stops=self._was_answered)

    def now(self) -> float:
        """The clock that its turns are timed by."""
        return self._pool.cpu_meter.read() if self._prepare.uses_cpu_clock else now()

    @property
    def can_reload(self) -> bool:
        return self._pool.can_reload

    @property
    def is_settled(self) -> bool:
        return self._pool.is_settled

    async def reload(self, agent: str) -> None:
        """Become another agent that searches on one core, without starting a process. Raises AgentLoadError."""
        self.agent = agent
        self.traits = await self._pool.reload(agent)

    def expected_moves(self, player: str, game: str) -> int:
        """How many more moves the player has to think about, as of its last search. No game code runs in the loop."""
        return self._scheduler.expected_moves.get(player) or self.traits.expected_moves.get(game, EXPECTED_MOVES)

    def new_turn(
        self,
        position: Position,
        legal: Sequence[str],
        player: str = "",
        *,
        clock: MoverClock | None = None,
        at_most: Budget | None = None,
        untimed: float = UNTIMED_SECONDS,
        **options: Unpack[TurnOptions],
    ) -> Turn:
        """A turn whose budget is a share of the clock, and within `at_most`.

        If neither the turn nor the agent has any limit, it is searched for `untimed` seconds.
        """
        limits = at_most or Budget()
        if clock:
            expected = self.expected_moves(player, position.game)
            limits = limits.within(budget(clock.control, clock.clock, expected, clock.lag))
        if "arrived" not in options:
            options["arrived"] = self.now()
        turn = Turn(position, legal, player, limits, **options)
        has_other_limit = turn.max_think < math.inf or (at_most or Budget()) != Budget()
        if clock and self._passes_on(clock) and not has_other_limit:
            turn = replace(turn, budget=clock.outside_budget(limits), clock=clock.for_outside_engine())
        return replace(turn, max_think=untimed) if turn.is_unlimited and not self.traits.stops_by_itself else turn

    async def decide(self, turn: Turn) -> Decision:
        """A legal move by the turn's hard limit, whatever the agent does. Cancelling it stops the search."""
        if len(turn.legal) == 1 and not turn.search_forced:
            return Decision(Choice(turn.legal[0], depth=0, nodes=0))
        pending = PendingTurn(turn)
        answer: asyncio.Future[Decision] = asyncio.get_running_loop().create_future()
        self._answers[pending], self._was_answered = answer, False
        self._scheduler.turns.append(pending)
        self._wake()
        try:
            return await answer
        finally:
            if self._answers.pop(pending, None):
                self._scheduler.remove(pending, self.now())
                self._wake()

    async def set_up_game(self, turn: Turn) -> Fault | None:
        """Have an outside engine do what it would else do on the clock, in the first turn of that game."""
        if self.traits.outside is None:
            return None
        set_up = replace(turn, budget=Budget(), max_think=math.inf, search_forced=True, sets_up_game=True)
        try:
            return (await asyncio.wait_for(self.decide(set_up), START_SECONDS)).fault
        except TimeoutError:
            return Fault("late", f"it was not ready for a new game after {START_SECONDS:g} s")

    def ponder(self, player: str, position: Position, clock: MoverClock | None = None) -> None:
        """If the agent ponders, let it think about the opponent's turn. Its worker stays free for any turn.

        `clock` is the player's own, as it will be on its next turn.
        """
        if self.traits.ponders and position.view is None:
            told = clock.for_outside_engine() if clock and self._passes_on(clock) else None
            self._scheduler.ponder(player, position, told)

    async def settle(self) -> None:
        """Between turns, wait until the workers have nothing left to do. Those of an entrant are then suspended."""
        await self._pool.settle()

    def pin(self, cores: Sequence[int]) -> None:
        """Keep the workers' searches on those cores from now on. Only Linux does."""
        self._pool.pin(cores)

    def hurry(self, player: str) -> None:
        """Answer the player's turn as soon as a search has given any answer."""
        for pending in self._answers:
            if pending.turn.player == player:
                pending.hurried = True
        self._wake()

    def forget(self, player: str) -> None:
        """The player's game is over."""
        self._scheduler.forget(player)

    def _passes_on(self, clock: MoverClock) -> bool:
        outside = self.traits.outside if is_outside_engine(self.agent) else None  # an entrant could claim to be one
        return outside is not None and clock.goes_to(outside)

    def _wake(self) -> None:
        """Plan again, once all the turns that arrived together are in."""
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_soon(self._plan)

    def _plan(self) -> None:
        if (again_at := self._scheduler.plan(self.now())) < math.inf:
            delay = again_at - self.now()
            if self._prepare.uses_cpu_clock:  # it may run on every core at once, or stand still
                delay = max(delay / self._prepare.usable_cores, CPU_POLL_SECONDS)
            # By way of `_wake`, so that an answer that the loop reads in the same round still counts.
            self._timer = call_within(delay, self._wake)

    def _reply(self, worker: WorkerProcess, reply: BestSoFar | Done) -> None:
        if self._scheduler.take_reply(worker, reply, self.now()):
            self._wake()

    def _death(self, worker: WorkerProcess) -> None:
        self._wake()
        cause = f"its process {worker.describe_exit()}"
        fault = Fault(worker.exit_fault_kind, cause, "\n".join([cause, *worker.stack_dump]))
        if self._scheduler.take_death(worker, fault, self.now()) and self._log_faults:
            logger.warning("%s lost one of the workers on a move, and the others went on: %s", self.agent, fault.detail)

    def _answer(self, pending: PendingTurn) -> None:
        answer, self._was_answered = self._answers.pop(pending), True
        if not answer.done():
            answer.set_result(pending.decision(self.now()))
        if pending.fault and self._log_faults:  # reported once the move is on its way
            asyncio.get_running_loop().call_soon(self._report, pending.turn, pending.fault)

    def _report(self, turn: Turn, fault: Fault) -> None:
        hint = replay_hint(turn.position, self.agent, turn.seed)
        logger.error("%s failed, so the best move at hand was played: %s\n%s", self.agent, fault.detail, hint)
