"""Tries things in a new Python, so that a library which crashes or hangs is reported and does not end the report."""

import subprocess
import sys

from zeitnot.bot.support.text import MAX_LINE, one_line

LIMIT_SECONDS = 60  # a virus scanner can make a first import this slow


class ChildFailedError(Exception):
    """Its text is one line."""


def run_python(*arguments: str) -> str:
    """Returns the standard output."""
    command = [sys.executable, "-P", "-X", "utf8", *arguments]
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=LIMIT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise ChildFailedError(f"it had not finished after {LIMIT_SECONDS} s") from None
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2]
        raise ChildFailedError(one_line(last_line[:MAX_LINE]) or f"Python ended with code {done.returncode}")
    return done.stdout
