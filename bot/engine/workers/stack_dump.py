"""What `faulthandler` writes when a worker crashes or is asked where it hangs."""

import sys

MAX_STACK_LINES = 60  # that are shown
# On Windows it writes every thread's stack, with the agent's last, and at most 100 frames of each of 100 threads.
MAX_DUMP_LINES = 11_000 if sys.platform == "win32" else MAX_STACK_LINES
THREAD, CRASHED_THREAD = "Thread 0x", "Current thread 0x"


def one_stack(lines: list[str], was_asked_for: bool) -> list[str]:
    """Of several threads, the one that crashed, or else the main one. Nothing has crashed if the dump was asked for."""
    starts = [place for place, line in enumerate(lines) if line.startswith((THREAD, CRASHED_THREAD))]
    if not starts:
        return lines[:MAX_STACK_LINES]
    start = next((place for place in starts if lines[place].startswith(CRASHED_THREAD)), starts[-1])
    end = next((place for place in starts if place > start), None)
    cause = [] if was_asked_for else lines[: starts[0]]
    frames = [line for line in lines[start:end] if line.startswith(" ")]
    return [*cause, "Stack (most recent call first):", *frames][:MAX_STACK_LINES]
