"""A child process for an event loop that has none of its own: Windows' selector loop, which notebooks use."""

import asyncio
import contextlib
import queue
import subprocess
import threading
from collections.abc import Callable
from typing import IO, Any

READ_BYTES = 1 << 16


class ThreadedTransport(asyncio.SubprocessTransport):
    """As much of a transport as `ChildProcess` uses. Each pipe has a thread, and they are unbuffered."""

    def __init__(self, protocol: asyncio.SubprocessProtocol, process: "subprocess.Popen[bytes]") -> None:
        super().__init__()
        assert process.stdin
        self._loop, self._protocol, self._process = asyncio.get_running_loop(), protocol, process
        self._input = ThreadedWriter(process.stdin)
        protocol.connection_made(self)
        outputs = {1: process.stdout, 2: process.stderr}
        _start_thread(self._wait, [_start_thread(self._read, fd, pipe) for fd, pipe in outputs.items() if pipe])

    def get_pid(self) -> int:
        return self._process.pid

    def get_returncode(self) -> int | None:
        return self._process.returncode

    def get_pipe_transport(self, fd: int) -> asyncio.BaseTransport | None:
        return self._input if fd == 0 else None

    def is_closing(self) -> bool:
        return self._input.is_closing()

    def close(self) -> None:
        self._input.close()
        self._process.kill()

    def _read(self, fd: int, pipe: IO[bytes]) -> None:
        with pipe:
            while data := pipe.read(READ_BYTES):
                self._call_in_loop(self._protocol.pipe_data_received, fd, data)

    def _wait(self, readers: list[threading.Thread]) -> None:
        self._process.wait()
        self._call_in_loop(self._protocol.process_exited)
        for reader in readers:
            reader.join()
        self._call_in_loop(self._protocol.connection_lost, None)

    def _call_in_loop(self, callback: Callable[..., object], *arguments: object) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(callback, *arguments)


class ThreadedWriter(asyncio.WriteTransport):
    """A full pipe never holds up the event loop."""

    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__()
        self._unwritten: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()  # None is the end
        self._is_closing = False
        _start_thread(self._write_all, pipe)

    def write(self, data: "bytes | bytearray | memoryview[Any]") -> None:
        self._unwritten.put(bytes(data))

    def is_closing(self) -> bool:
        return self._is_closing

    def close(self) -> None:
        self._is_closing = True
        self._unwritten.put(None)

    def _write_all(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:  # the process has gone
            while (data := self._unwritten.get()) is not None:
                while data:
                    data = data[pipe.write(data) :]


def _start_thread(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread
