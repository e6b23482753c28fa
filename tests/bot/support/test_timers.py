import asyncio
import random

from tests.support.standins.injected_time import JumpingLoop
from zeitnot.bot.support import tasks
from zeitnot.bot.support.timers import timer_step

STEP = 1 / 64  # seconds


class CoarseLoop(JumpingLoop):
    """Its clock ticks as Windows' does before Python 3.13."""

    def __init__(self):
        super().__init__()
        self._clock_resolution = STEP

    def time(self):
        return self.selector.moment // STEP * STEP


async def worst_lateness(set_timer):
    """Of deadlines that are kept as the engine keeps them, while messages arrive in between."""
    loop, rng, worst = asyncio.get_running_loop(), random.Random(1), 0.0
    for _ in range(200):
        loop.selector.moment += rng.uniform(0, STEP)
        deadline, message_after = loop.selector.moment + rng.uniform(0.02, 0.1), rng.uniform(0, 0.015)
        while (left := deadline - loop.selector.moment) > 0:
            woken = loop.create_future()
            set_timer(left, lambda woken=woken: woken.set_result(None))
            loop.selector.moment += message_after
            message_after = 0
            await woken
        worst = max(worst, -left)
    return worst


def test_a_deadline_is_kept_on_a_coarse_clock(monkeypatch):
    monkeypatch.setattr(tasks, "LOOP_CLOCK_STEP", STEP)
    with asyncio.Runner(loop_factory=CoarseLoop) as runner:
        assert runner.run(worst_lateness(runner.get_loop().call_later)) > 0.01
        assert runner.run(worst_lateness(tasks.call_within)) < 0.0001


def test_the_timers_step_is_in_seconds():
    assert 0.0001 < timer_step() < 1
