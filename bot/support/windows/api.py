"""The functions of Windows that we call. Most of them raise OSError where they fail."""

import ctypes
import sys
from collections.abc import Callable
from typing import Any

assert sys.platform == "win32"

from ctypes.wintypes import BOOL, DWORD, HANDLE, LONG, LPCWSTR, LPVOID, UINT  # noqa: E402

INFINITE = 0xFFFFFFFF


def _function(library: str, name: str, result: Any, *parameters: Any, fails_with_0: bool = True) -> Callable[..., Any]:
    function = getattr(ctypes.WinDLL(library, use_last_error=True), name)
    function.restype, function.argtypes = result, parameters
    if fails_with_0:
        function.errcheck = _check
    return function  # type: ignore[no-any-return]


def _check(result: Any, *_call: object) -> Any:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


AssignProcessToJobObject = _function("kernel32", "AssignProcessToJobObject", BOOL, HANDLE, HANDLE)
CloseHandle = _function("kernel32", "CloseHandle", BOOL, HANDLE)
CreateEvent = _function("kernel32", "CreateEventW", HANDLE, LPVOID, BOOL, BOOL, LPCWSTR)
CreateJobObject = _function("kernel32", "CreateJobObjectW", HANDLE, LPVOID, LPCWSTR)
GetCurrentProcess = _function("kernel32", "GetCurrentProcess", HANDLE)
OpenEvent = _function("kernel32", "OpenEventW", HANDLE, DWORD, BOOL, LPCWSTR)
OpenProcess = _function("kernel32", "OpenProcess", HANDLE, DWORD, BOOL, DWORD)
QueryInformationJobObject = _function(
    "kernel32", "QueryInformationJobObject", BOOL, HANDLE, UINT, LPVOID, DWORD, LPVOID
)
RegisterWaitForSingleObject = _function(
    "kernel32", "RegisterWaitForSingleObject", BOOL, LPVOID, HANDLE, LPVOID, LPVOID, DWORD, DWORD
)
SetEvent = _function("kernel32", "SetEvent", BOOL, HANDLE)
SetInformationJobObject = _function("kernel32", "SetInformationJobObject", BOOL, HANDLE, UINT, LPVOID, DWORD)
SetProcessInformation = _function("kernel32", "SetProcessInformation", BOOL, HANDLE, UINT, LPVOID, DWORD)
TerminateJobObject = _function("kernel32", "TerminateJobObject", BOOL, HANDLE, UINT)

NtResumeProcess = _function("ntdll", "NtResumeProcess", LONG, HANDLE, fails_with_0=False)
NtSuspendProcess = _function("ntdll", "NtSuspendProcess", LONG, HANDLE, fails_with_0=False)
timeBeginPeriod = _function("winmm", "timeBeginPeriod", UINT, UINT, fails_with_0=False)  # noqa: N816
timeEndPeriod = _function("winmm", "timeEndPeriod", UINT, UINT, fails_with_0=False)  # noqa: N816
