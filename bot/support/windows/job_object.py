"""A process and all that it starts, which Windows keeps together in a job object."""

import contextlib
import ctypes
import sys
import weakref
from collections.abc import Iterator

assert sys.platform == "win32"

from zeitnot.bot.support.windows import api  # noqa: E402

CREATE_SUSPENDED = 0x4
PROCESS_TERMINATE, PROCESS_SET_QUOTA, PROCESS_SUSPEND_RESUME = 0x1, 0x100, 0x800
BASIC_PROCESS_ID_LIST, EXTENDED_LIMIT_INFORMATION = 3, 9
DIE_ON_UNHANDLED_EXCEPTION = 0x400  # a crash then waits for no dialog box
KILL_ON_JOB_CLOSE = 0x2000
MAX_LISTED = 4096  # processes
KILLED = 1  # the exit code


class BasicLimits(ctypes.Structure):
    _fields_ = (
        ("user_times", ctypes.c_int64 * 2),
        ("flags", ctypes.c_uint32),
        ("working_set_sizes", ctypes.c_size_t * 2),
        ("active_processes", ctypes.c_uint32),
        ("affinity", ctypes.c_size_t),
        ("priority_and_scheduling", ctypes.c_uint32 * 2),
    )


class ExtendedLimits(ctypes.Structure):
    _fields_ = (("basic", BasicLimits), ("io_counters", ctypes.c_uint64 * 6), ("memory", ctypes.c_size_t * 4))


class ProcessIdList(ctypes.Structure):
    _fields_ = (("assigned", ctypes.c_uint32), ("listed", ctypes.c_uint32), ("pids", ctypes.c_size_t * MAX_LISTED))


class JobObject:
    """Its processes end with `kill`, with this object or with this process, however that ends."""

    def __init__(self, pid: int) -> None:
        """The process was made with `CREATE_SUSPENDED`, so that it has started no other yet. It now begins to run."""
        self._handle = api.CreateJobObject(None, None)
        weakref.finalize(self, api.CloseHandle, self._handle)
        self._suspended: list[int] = []
        limits = ExtendedLimits(BasicLimits(flags=KILL_ON_JOB_CLOSE | DIE_ON_UNHANDLED_EXCEPTION))
        api.SetInformationJobObject(
            self._handle, EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
        )
        with _opened(pid) as process:
            api.AssignProcessToJobObject(self._handle, process)
            api.NtResumeProcess(process)

    def pids(self) -> list[int]:
        found = ProcessIdList()
        with contextlib.suppress(OSError):  # there are more than fit
            api.QueryInformationJobObject(
                self._handle, BASIC_PROCESS_ID_LIST, ctypes.byref(found), ctypes.sizeof(found), None
            )
        return list(found.pids[: found.listed])

    def kill(self) -> None:
        api.TerminateJobObject(self._handle, KILLED)

    def suspend(self) -> None:
        """Until `resume`. A process may start another before its own turn comes, so the list is read again."""
        while running := [pid for pid in self.pids() if pid not in self._suspended]:
            self._suspended += running
            for pid in running:
                with contextlib.suppress(OSError), _opened(pid) as process:  # it may just have ended
                    api.NtSuspendProcess(process)

    def resume(self) -> None:
        for pid in set(self._suspended) & set(self.pids()):
            with contextlib.suppress(OSError), _opened(pid) as process:
                api.NtResumeProcess(process)
        self._suspended = []


@contextlib.contextmanager
def _opened(pid: int) -> Iterator[int]:
    process = api.OpenProcess(PROCESS_TERMINATE | PROCESS_SET_QUOTA | PROCESS_SUSPEND_RESUME, False, pid)
    try:
        yield process
    finally:
        api.CloseHandle(process)
