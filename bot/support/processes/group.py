"""A child process together with all that it starts."""

import contextlib
import os
import signal
import subprocess
import sys
from typing import Any

# For `Popen`. In a group of its own, a process does not get the terminal's Ctrl-C. It must be given to `ProcessGroup`
# at once, as on Windows it does not run before that.
OWN_GROUP: dict[str, Any]

if sys.platform == "win32":
    from zeitnot.bot.support.windows.job_object import CREATE_SUSPENDED, JobObject
    from zeitnot.bot.support.windows.stack_request import request_stack

    OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | CREATE_SUSPENDED}

    class WindowsProcessGroup(JobObject):
        def ask_for_stack(self) -> None:
            for pid in self.pids():  # in a virtual environment, the first process only starts the real Python
                request_stack(pid)

    ProcessGroup = WindowsProcessGroup

else:
    OWN_GROUP = {"process_group": 0}

    class ProcessGroup:
        def __init__(self, pid: int) -> None:
            self._pid = pid

        def kill(self) -> None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._pid, signal.SIGKILL)

        def ask_for_stack(self) -> None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.kill(self._pid, signal.SIGUSR1)
