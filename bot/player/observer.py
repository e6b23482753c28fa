"""How records, displays and telemetry follow the player."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from zeitnot.bot.engine.turn import Decision, Turn
from zeitnot.bot.ladders.base import ChatLine, Snapshot
from zeitnot.bot.support.summary import Summary
from zeitnot.games.choice import Choice
from zeitnot.protocol.messages import End

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Status:
    state: str  # "running", "paused" or "draining"
    connected: bool  # to the ladder
    live_games: int
    summary: Summary


class Observer:
    """Each call comes on the event loop, after any move has been handed to the adapter. None may wait."""

    def status(self, status: Status) -> None:
        """Something in it may have changed."""

    def started(self, snapshot: Snapshot) -> None:
        """This run has its first sight of a game, which may be a resumed one."""

    def updated(self, snapshot: Snapshot) -> None:
        """A game is in a new position, its first included."""

    def thinking(self, snapshot: Snapshot, choice: Choice) -> None:
        """A search has a better answer."""

    def moved(self, snapshot: Snapshot, turn: Turn, decision: Decision) -> None:
        """We have answered the snapshot."""

    def charged(self, match: str, ply: int, transit: float) -> None:
        """The server charged our move at that ply so many seconds more than we spent on it."""

    def stalled(self, match: str, ply: int, seconds: float) -> None:
        """A flag has fallen in that game, and this process had just stood still for so long."""

    def incident(self, snapshot: Snapshot, kind: str, detail: str) -> None:
        """`kind` is `disconnect`, `reconnect` or `illegal_move`."""

    def heard(self, snapshot: Snapshot, line: ChatLine) -> None:
        """Somebody has written in the game's chat."""

    def counted(self, snapshot: Snapshot, lead: float) -> None:
        """Black's, by our view of the dead stones, some time after a game of Go has `ended` with a count."""

    def ended(self, snapshot: Snapshot | None, end: End) -> None:
        """`snapshot` is the last one, or None for a game that ended before this run saw it."""


class Observers:
    def __init__(self, observers: Iterable[Observer]) -> None:
        self._observers = list(observers)

    def add(self, observer: Observer) -> None:
        self._observers.append(observer)

    def notify(self, call: Callable[[Observer], None]) -> None:
        """An observer that fails must never cost a game."""
        for observer in self._observers:
            try:
                call(observer)
            except Exception:
                logger.exception("%s failed, and play goes on.", type(observer).__name__)
