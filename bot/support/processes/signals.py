"""The signals that ask a program to stop."""

import signal
import sys

STOP_SIGNALS = [signal.SIGINT, signal.SIGTERM]
if sys.platform == "win32":
    STOP_SIGNALS.append(signal.SIGBREAK)  # Ctrl-Break. No process there can send SIGTERM to another
