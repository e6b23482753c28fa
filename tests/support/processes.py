"""What a user or a service manager does to a running command, on any system. A process is anything with a `pid`."""

import ctypes
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

IS_WINDOWS = sys.platform == "win32"
IS_WINE = IS_WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")
# For `Popen`. On Windows Ctrl-C reaches every process of a console, so a command that is to get it needs its own.
INTERRUPTIBLE = {"creationflags": subprocess.CREATE_NO_WINDOW} if IS_WINDOWS else {}
PRESS_CTRL_C = """
import ctypes, sys
windows = ctypes.windll.kernel32
windows.FreeConsole()
assert windows.AttachConsole(int(sys.argv[1]))
windows.GenerateConsoleCtrlEvent(0, 0)
"""


def send_signal(process, number):
    """SIGINT or SIGTERM. On Windows, Ctrl-C stands for both."""
    if IS_WINDOWS:
        pressing = [sys._base_executable, "-S", "-c", PRESS_CTRL_C, str(process.pid)]
        subprocess.run(pressing, capture_output=True)  # which is interrupted too
    else:
        process.send_signal(number)


def interrupt(process):
    send_signal(process, signal.SIGINT)


def terminate(process):
    send_signal(process, signal.SIGTERM)


def interpreter(process):
    """As a `psutil.Process`. On Windows, zeitnot.exe and a virtual environment's python.exe only start Python."""
    found = psutil.Process(process.pid)
    while IS_WINDOWS and found.cmdline()[0] != sys._base_executable and (started := children(found)):
        found = started[0]
    return found


def children(process, recursive=False):
    """Those that are ours: not the conhost.exe that Windows gives to a console."""
    found = []
    for child in psutil.Process(process.pid).children(recursive):
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):  # it has ended, or on Windows has not yet begun
            if not (IS_WINDOWS and "conhost.exe" in child.cmdline()[0]):
                found.append(child)
    return found
