"""The block of memory that all the workers of one engine map.

It has no name in any file system, so it goes with the last process that holds it, however that one ends.
"""

import contextlib
import mmap
import os
import secrets
import sys

Handle = int | str  # a file descriptor that workers inherit, or on Windows the name of a mapping


def create() -> Handle | None:
    """An empty block, which the workers give a size if they need it. None if the system has none to give."""
    name = f"zeitnot-{secrets.token_hex(8)}"
    if sys.platform == "win32":
        return name
    with contextlib.suppress(AttributeError, OSError):  # on Linux. The size of /dev/shm does not limit it
        return os.memfd_create(name)  # type: ignore[attr-defined, no-any-return, unused-ignore]
    with contextlib.suppress(ImportError, OSError):
        import _posixshmem  # type: ignore[import-not-found]  # `multiprocessing` would start a process to watch over it

        descriptor: int = _posixshmem.shm_open(f"/{name}", os.O_CREAT | os.O_EXCL | os.O_RDWR, mode=0o600)
        _posixshmem.shm_unlink(f"/{name}")
        return descriptor
    return None


def close(handle: Handle | None) -> None:
    if isinstance(handle, int):
        os.close(handle)


def attach(handle: Handle, size: int) -> memoryview:
    """Map the block. Every worker gives the same size. Raises OSError if there is not that much memory."""
    if sys.platform == "win32":
        return memoryview(mmap.mmap(-1, size, tagname=str(handle)))
    assert isinstance(handle, int)
    if hasattr(os, "posix_fallocate"):  # a page that the system cannot supply later would be a SIGBUS
        os.posix_fallocate(handle, 0, size)
    else:
        with contextlib.suppress(OSError):  # macOS lets only the first worker set the size
            os.ftruncate(handle, size)
    if os.fstat(handle).st_size < size:
        raise OSError(f"the system gave no {size >> 20} MB of shared memory")
    return memoryview(mmap.mmap(handle, size))
