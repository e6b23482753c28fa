"""Timers that keep time on Windows, where a wait otherwise ends only every 15.6 ms."""

import contextlib
import ctypes
import sys
import threading
import time

from zeitnot.bot.support.clock import now

# Seconds between two readings of the event loop's clock: 15.6 ms on Windows before Python 3.13, and else next to none.
LOOP_CLOCK_STEP = time.get_clock_info("monotonic").resolution
FINE_STEP_MS = 1
PROCESS_POWER_THROTTLING, IGNORE_TIMER_RESOLUTION = 4, 0x4


def begin_fine_timers() -> None:
    """Until `end_fine_timers`, the waits of this process are good to a millisecond. The pairs may be nested."""
    if sys.platform == "win32":
        from zeitnot.bot.support.windows import api

        # Windows 11 would go back to the coarse step while our window is out of sight. Older ones refuse the call.
        state = (ctypes.c_uint32 * 3)(1, IGNORE_TIMER_RESOLUTION, 0)  # the version, what to set, and its new value
        with contextlib.suppress(OSError):
            api.SetProcessInformation(api.GetCurrentProcess(), PROCESS_POWER_THROTTLING, state, ctypes.sizeof(state))
        api.timeBeginPeriod(FINE_STEP_MS)


def end_fine_timers() -> None:
    if sys.platform == "win32":
        from zeitnot.bot.support.windows import api

        api.timeEndPeriod(FINE_STEP_MS)


def timer_step() -> float:
    """The seconds that a wait of one millisecond takes here while a bot plays. Measuring it takes 15 such waits."""
    never, waits = threading.Event(), []
    begin_fine_timers()
    for _ in range(15):
        started = now()
        never.wait(0.001)
        waits.append(now() - started)
    end_fine_timers()
    return sorted(waits)[len(waits) // 2]
