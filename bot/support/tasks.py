"""Groups of tasks that end together."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from typing import Any

from zeitnot.bot.support.timers import LOOP_CLOCK_STEP

CANCEL_SECONDS = 0.25  # for a cancelled task to tidy up, before it is cancelled again


async def cancel_and_wait(tasks: Iterable[asyncio.Future[Any]]) -> None:
    """Returns once all have ended. Their errors are dropped."""
    ending = list(tasks)
    for task in ending:
        task.cancel()
    await asyncio.gather(*ending, return_exceptions=True)


class TaskScope:
    """For one `run`. Unlike a TaskGroup, it can be told to stop from outside, and it raises a task's error as it is."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[object]] = set()
        self._stopped = asyncio.Event()
        self._error: BaseException | None = None

    @property
    def is_stopped(self) -> bool:
        return self._stopped.is_set()

    async def run(self, *main_work: Coroutine[Any, Any, object]) -> None:
        """Until one of these returns, any task fails, or `stop` is called. No task outlives the call."""
        try:
            for work in main_work:
                if task := self.spawn(work):
                    task.add_done_callback(lambda _: self.stop())
            await self._stopped.wait()
        finally:
            self.stop()
            while self._tasks and (await asyncio.wait(self._tasks, timeout=CANCEL_SECONDS))[1]:
                for task in self._tasks:  # a library may have swallowed the cancellation
                    task.cancel()
        if self._error:
            raise self._error

    def spawn(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[object] | None:
        """A task that may return without ending the others. None if the scope has stopped."""
        if self.is_stopped:
            work.close()
            return None
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def stop(self, error: BaseException | None = None) -> None:
        """No task takes another step, and `run` raises the error. Only the first call counts."""
        if not self.is_stopped:
            self._error = error
            self._stopped.set()
            for task in self._tasks:
                task.cancel()

    def _finished(self, task: asyncio.Task[object]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.stop()
            self._error = self._error or error


async def wait_for(event: asyncio.Event, seconds: float) -> None:
    """Until the event is set or the time is up. The event is then cleared."""
    timer = asyncio.get_running_loop().call_later(min(seconds, 3600), event.set)
    try:
        await event.wait()
    finally:
        timer.cancel()
        event.clear()


def call_within(seconds: float, callback: Callable[[], object]) -> asyncio.TimerHandle:
    """As `call_later`, but a coarse clock in the loop makes it early and never late. The callback looks at the time.

    A loop runs whatever is due within one step of its clock. So a shorter wait is never late, and a longer one is late
    by one step at most.
    """
    if seconds > LOOP_CLOCK_STEP:
        seconds -= LOOP_CLOCK_STEP
    return asyncio.get_running_loop().call_later(seconds, callback)
