"""The network between a bot and a stand-in: a TCP relay that can fail as networks do."""

import asyncio
import contextlib

from zeitnot.bot.support.network import send_at_once


class Line:
    def __init__(self, *writers):
        self.writers = writers
        self.is_silent = False
        self.opening = b""  # the first chunk that it carried


class Wire:
    def __init__(self, port):
        self.lag = 0.0  # seconds for a round trip
        self.is_down = False  # new connections are closed at once
        self.refusals = 0  # so are this many more
        self.connections = 0  # ever made
        self._port = port
        self._lines = set()
        self._tasks = set()

    async def open(self):
        self._server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        return self._server.sockets[0].getsockname()[1]

    async def close(self):
        self._server.close()
        self.is_down = True
        self.cut()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def cut(self, but=None):
        """`but` spares the connections that began with those bytes."""
        for line in self._lines:
            for writer in () if but and line.opening.startswith(but) else line.writers:
                writer.transport.abort()

    def silence(self):
        """The open connections carry nothing more, not even the news that one end has closed."""
        for line in self._lines:
            line.is_silent = True

    async def _relay(self, client_reader, client_writer):
        self.connections += 1
        if self.is_down or self.refusals:
            self.refusals = max(0, self.refusals - 1)
            client_writer.transport.abort()
            return
        self._tasks.add(task := asyncio.current_task())
        send_at_once(client_writer.transport)
        line = Line(client_writer)
        self._lines.add(line)
        try:
            reader, writer = await asyncio.open_connection("127.0.0.1", self._port)
            line.writers = client_writer, writer
            onward = asyncio.create_task(self._carry(line, client_reader, writer))
            back = asyncio.create_task(self._carry(line, reader, client_writer))
            await asyncio.wait([onward, back], return_when=asyncio.FIRST_COMPLETED)
            if line.is_silent:
                await onward
            onward.cancel()
            back.cancel()
        except OSError:
            pass
        finally:
            for writer in line.writers:
                writer.close()
            self._lines.discard(line)
            self._tasks.discard(task)

    async def _carry(self, line, reader, writer):
        """Each chunk arrives half a round trip after it was sent, and in order."""
        loop, in_transit = asyncio.get_running_loop(), asyncio.Queue()

        async def deliver():
            while True:
                due, chunk = await in_transit.get()
                if due > loop.time():
                    await asyncio.sleep(due - loop.time())
                if not chunk:
                    return
                if not (line.is_silent or writer.is_closing()):
                    writer.write(chunk)

        async with asyncio.TaskGroup() as group:
            group.create_task(deliver())
            with contextlib.suppress(OSError):
                while chunk := await reader.read(1 << 16):
                    line.opening = line.opening or chunk
                    in_transit.put_nowait((loop.time() + self.lag / 2, chunk))
            in_transit.put_nowait((loop.time() + self.lag / 2, b""))
