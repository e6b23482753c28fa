"""Shares workers among more turns than there are workers. No I/O, and the time is passed in."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from zeitnot.bot.engine.turn import Decision, Fault, Turn
from zeitnot.games.choice import Choice

MIN_SHARE = 0.001  # seconds
MIN_RESUMED = 0.2  # seconds that a turn must have left for another stretch of search to be worth it


@dataclass(eq=False)
class Task:
    """A turn that is not yet answered."""

    turn: Turn
    best: Choice | None = None
    started: float | None = None  # when its present stretch in a worker began; None while it waits
    thought: float = 0.0  # seconds of earlier stretches
    searched: float = 0.0
    yield_at: float = math.inf  # when its share of the worker runs out
    closes_at: float = math.inf  # when it is answered, now that no leader is searching it
    hurried: bool = False  # any answer will do
    fault: Fault | None = None

    @property
    def soft_at(self) -> float:
        return self.turn.arrived + self.turn.budget.soft

    @property
    def hard_at(self) -> float:
        return self.turn.arrived + self.turn.budget.hard

    @property
    def think_left(self) -> float:
        return self.turn.max_think - self.thought

    def offer(self, choice: Choice) -> bool:
        """Keep an answer from the worker, unless it is illegal or an earlier stretch saw further."""
        if choice.move not in self.turn.legal:
            self.fault = Fault("mismatch", f"{choice.move!r} is not among the legal moves {' '.join(self.turn.legal)}")
            return False
        if self.thought and self.best and not choice.proven and (choice.depth or 0) < (self.best.depth or 0):
            return False
        self.best = choice
        return True

    def blame_silence(self, now: float) -> None:
        """The time is up. No answer is the agent's fault if it had most of that time, and not just the end of it."""
        if self.best or self.fault or self.started is None:
            return
        if now - self.started > min(self.started - self.turn.arrived, self.turn.max_think):
            self.fault = Fault("late", f"it gave no answer in {now - self.started:.3f} s")

    def retry_with_more_time(self, now: float, most: float) -> bool:
        """A search that `max_think` ended without any answer gets twice as long, as that beats a random move."""
        self.pause(now)
        if self.best or self.fault or not self.turn.max_think <= self.thought < most or now >= self.soft_at:
            return False
        self.turn = replace(self.turn, max_think=3 * self.thought)
        return True

    def pause(self, now: float) -> None:
        if self.started is not None:
            self.thought += now - self.started
        self.started, self.yield_at, self.closes_at = None, math.inf, math.inf

    def decision(self, now: float) -> Decision:
        self.pause(now)
        choice = self.best or Choice(random.Random(self.turn.seed).choice(self.turn.legal))
        waiting = max(0.0, now - self.turn.arrived - self.thought)
        fallback = self.best is None and len(self.turn.legal) > 1
        return Decision(choice, self.thought, waiting, self.searched or self.thought, fallback, self.fault)


def urgency(task: Task) -> tuple[float, float]:
    """The key that sorts the most urgent first."""
    return task.soft_at, task.turn.arrived


def fair_share(waiting: Sequence[Task], workers: int, now: float) -> float:
    """The longest that every turn can hold a worker, if each that is waiting is to get as much by its soft limit.

    `waiting` is sorted by urgency. Ahead of the first in line are those that run now, so it ends the second round.
    """
    shares = [(task.soft_at - now) / (place // workers + 2) for place, task in enumerate(waiting)]
    return max(MIN_SHARE, min(shares, default=math.inf))


def can_resume(task: Task, most_urgent: Task, now: float) -> bool:
    """Whether a turn that has to give way should search on later, and not be answered now."""
    left = task.soft_at - now
    return min(left, task.think_left - (now - (task.started or now))) > MIN_RESUMED and left > 4 * (
        most_urgent.soft_at - now
    )
