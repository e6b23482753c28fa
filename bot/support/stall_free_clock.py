"""Time that stands still while the process does."""

import asyncio
from collections.abc import Callable

from zeitnot.bot.support.clock import now
from zeitnot.bot.support.timers import LOOP_CLOCK_STEP

BEAT_SECONDS = 0.01
BEATS_IN_A_STALL = 3
TIMER_SLACK = 2 * LOOP_CLOCK_STEP  # by which the event loop's timers may be late
SUSPENSION_BEAT_SECONDS = 0.05  # for a clock that is to notice only Ctrl-Z, sleep and the like


class StallFreeClock:
    """Monotonic seconds that stand still while the event loop cannot turn. Players are charged by it.

    When the process is suspended, starved or kept busy, a move that was sent in time waits in a socket or a pipe.
    A heartbeat on the event loop shows such a stall, and the time goes on from where it stood before it.
    """

    def __init__(self, real_time: Callable[[], float] = now, beat_seconds: float = BEAT_SECONDS) -> None:
        self._real_time = real_time
        self._beat_seconds, self._stall_seconds = beat_seconds, BEATS_IN_A_STALL * beat_seconds + TIMER_SLACK
        self._now = self._last_beat = real_time()
        self._stalled = 0.0  # seconds so far
        self._timer: asyncio.TimerHandle | None = None

    def now(self) -> float:
        real = self._real_time()
        if real - self._last_beat <= self._stall_seconds:
            self._now = real - self._stalled
        return self._now

    def stalled(self) -> float:
        """For how many seconds it has stood still, in all."""
        self.beat()
        return self._stalled

    def start(self) -> None:
        if self._timer is None:
            self._heartbeat()

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def beat(self) -> None:
        """Note that the event loop is turning."""
        real = self._real_time()
        if real - self._last_beat > self._stall_seconds:
            self._stalled = real - self._now
        self._last_beat, self._now = real, real - self._stalled

    def _heartbeat(self) -> None:
        self.beat()
        self._timer = asyncio.get_running_loop().call_later(self._beat_seconds, self._heartbeat)


class StallFreeTimer:
    """Calls back once the event loop has turned for so many seconds. A suspension costs it no more than one beat."""

    def __init__(self, seconds: float, callback: Callable[[], object]) -> None:
        self._left, self._callback = seconds, callback
        self._wait()

    def cancel(self) -> None:
        self._handle.cancel()

    def _wait(self) -> None:
        step = min(self._left, SUSPENSION_BEAT_SECONDS)
        self._left -= step
        self._handle = asyncio.get_running_loop().call_later(step, self._wait if self._left > 0 else self._callback)
