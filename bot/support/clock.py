"""The clock that every deadline is measured by."""

import sys
import time

now = time.perf_counter  # seconds. Monotonic, and fine-grained on Windows too
# The CPU seconds of this thread, for spans of milliseconds. Windows counts them in steps of 15.6 ms, so there the time
# that has passed stands in.
fine_thread_time = now if sys.platform == "win32" else time.thread_time

UNTIMED_SECONDS = 1.0  # for a move that no clock and no other limit bounds
