"""Has a hung process say where it is, and end. Windows has no signal for that, so each waits on an event of its own."""

import contextlib
import ctypes
import os
import signal
import sys
from collections.abc import Callable

assert sys.platform == "win32"

from zeitnot.bot.support.windows import api  # noqa: E402

EVENT_MODIFY_STATE = 0x2
EXECUTE_ONLY_ONCE = 0x8
WaitCallback = ctypes.WINFUNCTYPE(None, ctypes.c_void_p, ctypes.c_bool)

_callbacks: list[object] = []  # Windows calls them by address, so they must live on


def request_stack(pid: int) -> None:
    """Nothing happens to a process that does not listen."""
    with contextlib.suppress(OSError):
        event = api.OpenEvent(EVENT_MODIFY_STATE, False, _event_name(pid))
        api.SetEvent(event)
        api.CloseHandle(event)


def abort_on_request() -> None:
    """`faulthandler` then writes every thread's stack.

    A thread of the system's calls C's `raise` directly. It runs no Python, so this also reaches a process that hangs
    inside one C call, with the interpreter lock held.
    """
    _on_request(ctypes.CDLL("ucrtbase")["raise"], signal.SIGABRT)


def exit_on_request(write_last_words: Callable[[], None]) -> None:
    """The function runs in another thread, once that gets the interpreter lock."""

    def answer(*_: object) -> None:
        write_last_words()
        os._exit(1)

    _on_request(WaitCallback(answer), None)


def _on_request(callback: object, argument: int | None) -> None:
    _callbacks.append(callback)
    event, wait = api.CreateEvent(None, False, False, _event_name(os.getpid())), ctypes.c_void_p()
    api.RegisterWaitForSingleObject(ctypes.byref(wait), event, callback, argument, api.INFINITE, EXECUTE_ONLY_ONCE)


def _event_name(pid: int) -> str:
    return f"zeitnot-stack-{pid}"
