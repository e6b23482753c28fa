"""Runs coroutines from plain functions, also inside a notebook, whose own event loop is already running."""

import asyncio
import contextlib
import contextvars
import queue
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")

WAKE_SECONDS = 0.2  # on Windows, Ctrl-C does not interrupt an endless wait

Call = tuple[Callable[[], Any], Future[Any]]
_callers_queue: contextvars.ContextVar["queue.SimpleQueue[Call | None]"] = contextvars.ContextVar("callers_queue")


def new_loop() -> asyncio.AbstractEventLoop:
    """One that can run processes. On Windows, Jupyter and Dask make a selector loop the default, which cannot."""
    if sys.platform == "win32":
        return asyncio.ProactorEventLoop()
    return asyncio.new_event_loop()


class BackgroundLoop:
    """An event loop on a thread of its own, until `close`. Workers end with the thread that started them."""

    def __init__(self) -> None:
        self._loop, self._closing = new_loop(), asyncio.Event()
        self._thread = threading.Thread(target=self._serve, name="zeitnot", daemon=True)
        self._thread.start()

    def run(self, coroutine: Coroutine[Any, Any, T]) -> T:
        """An interruption cancels the coroutine, and waits for it to tidy up. No signal handler is installed."""
        calls: queue.SimpleQueue[Call | None] = queue.SimpleQueue()  # None once the task is done
        started: Future[asyncio.Task[T]] = Future()

        def start() -> None:
            _callers_queue.set(calls)
            task = self._loop.create_task(coroutine)
            task.add_done_callback(lambda _: calls.put(None))
            started.set_result(task)

        self._loop.call_soon_threadsafe(start)
        try:
            _serve_calls(calls)
        except BaseException:
            task = started.result()
            self._loop.call_soon_threadsafe(task.cancel)
            while not task.done():
                with contextlib.suppress(queue.Empty):
                    calls.get(timeout=WAKE_SECONDS)
            raise
        return started.result().result()

    def close(self) -> None:
        """Cancels what is still running."""
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closing.wait())


def run_blocking(coroutine: Coroutine[Any, Any, T]) -> T:
    """On a loop that lasts as long as the coroutine."""
    with contextlib.closing(BackgroundLoop()) as loop:
        return loop.run(coroutine)


def call_outside_loop(function: Callable[[], T]) -> asyncio.Future[T]:
    """In the thread that waits for this coroutine, which is where a notebook takes input, or else in a new one."""
    call: Call = function, Future()
    if calls := _callers_queue.get(None):
        calls.put(call)
    else:
        threading.Thread(target=_make_call, args=call, daemon=True).start()  # it may never return
    return asyncio.wrap_future(call[1])


def _serve_calls(calls: "queue.SimpleQueue[Call | None]") -> None:
    while True:
        with contextlib.suppress(queue.Empty):
            if (call := calls.get(timeout=WAKE_SECONDS)) is None:
                return
            _make_call(*call)


def _make_call(function: Callable[[], Any], outcome: Future[Any]) -> None:
    if outcome.set_running_or_notify_cancel():
        try:
            outcome.set_result(function())
        except Exception as error:  # noqa: BLE001 (raised again in the coroutine)
            outcome.set_exception(error)
