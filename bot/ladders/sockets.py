"""Opens websockets to a server, and tells a slow one from a dead one."""

import asyncio
import contextlib
import socket
import ssl
from pathlib import Path

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidMessage, InvalidStatus, InvalidURI, WebSocketException
from websockets.uri import parse_uri

from zeitnot.bot.support.network import is_loopback, send_at_once, tls_context

OPEN_SECONDS = 10.0
SILENCE_SECONDS = 15.0  # without a pong, before a connection that cannot be replaced is given up
FLUSH_SECONDS = 2.0
MAX_FRAME_BYTES = 4 << 20

CONNECTION_ERRORS = (OSError, EOFError, UnicodeError, WebSocketException)


def is_permanent(error: BaseException) -> bool:
    """Whether a failure to connect points to a wrong URL, and not to a server that is starting or busy."""
    if isinstance(error, InvalidStatus):
        return error.response.status_code < 500 and error.response.status_code != 429
    if isinstance(error, InvalidMessage):
        return not isinstance(error.__cause__, EOFError | OSError)
    return isinstance(error, ssl.SSLError | UnicodeError) or (
        isinstance(error, socket.gaierror) and error.errno != socket.EAI_AGAIN
    )


class Dialer:
    def __init__(self, url: str, tls_ca: Path | None = None) -> None:
        """`tls_ca` is a certificate to trust, for a server whose own is not publicly signed."""
        try:
            self._uri = parse_uri(url.strip())
        except (InvalidURI, ValueError) as error:
            cause = error.msg if isinstance(error, InvalidURI) else error
            raise ValueError(
                f"the URL must look like ws://host:8765 or wss://host, and this one does not: {cause}"
            ) from None
        self._url = url.strip()
        self.is_local = is_loopback(self._uri.host)
        host = f"[{self._uri.host}]" if ":" in self._uri.host else self._uri.host
        self.address = f"{'wss' if self._uri.secure else 'ws'}://{host}:{self._uri.port}{self._uri.path.rstrip('/')}"
        self._tls = tls_context(tls_ca) if self._uri.secure else None

    async def open(self) -> ClientConnection:
        connection = await connect(
            self._url,
            ssl=self._tls,
            proxy=None if self.is_local else True,
            compression=None,
            open_timeout=OPEN_SECONDS,
            ping_interval=None,
            close_timeout=1,
            max_size=MAX_FRAME_BYTES,
            max_queue=1024,
        )
        send_at_once(connection.transport)
        return connection

    async def probe(self, connection: ClientConnection, timeout: float) -> ClientConnection | None:
        """Ping. After `timeout` seconds, race the pong against a new connection, and return that if it wins.

        On a link that is only slow the pong wins, so the timeout can be short. Raises TimeoutError if neither comes.
        """
        pong = asyncio.ensure_future(_ping(connection))
        spare: asyncio.Task[ClientConnection] | None = None
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                while not (await asyncio.wait([pong], timeout=timeout))[0]:
                    spare = asyncio.create_task(self.open())
                    await asyncio.wait([pong, spare], return_when=asyncio.FIRST_COMPLETED)
                    if spare.done() and not spare.exception() and not pong.done():
                        winner, spare = spare.result(), None
                        return winner
            pong.result()
        finally:
            pong.cancel()
            if spare and not spare.cancel() and not spare.exception():
                spare.result().transport.abort()
        return None


async def send_from(outbox: asyncio.Queue[str], connection: ClientConnection) -> None:
    """A close is left for the reader to report, as the last frame before it may say why."""
    with contextlib.suppress(ConnectionClosed):
        while True:
            await connection.send(await outbox.get())
            outbox.task_done()


async def flush(outbox: asyncio.Queue[str], connection: ClientConnection) -> None:
    """Wait a little for the server to have read all that `send_from` was given."""
    with contextlib.suppress(*CONNECTION_ERRORS):
        async with asyncio.timeout(FLUSH_SECONDS):
            await outbox.join()
            await _ping(connection)


async def _ping(connection: ClientConnection) -> None:
    await (await connection.ping())
