"""Where and how the server listens."""

import asyncio
import ipaddress
import logging
import socket
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any
from weakref import WeakSet

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.protocol import State

from zeitnot.bot.server.buffers import BoundedConnection, Buffers
from zeitnot.bot.server.limits import Limits
from zeitnot.bot.support.network import send_at_once
from zeitnot.bot.support.windows.accepting import retry_failed_accepts

logger = logging.getLogger(__name__)


class SocketLog(logging.LoggerAdapter[logging.Logger]):
    """The log for `websockets`, which would otherwise copy every frame, tokens included, into a debug log."""

    def isEnabledFor(self, level: int) -> bool:  # noqa: N802
        return level >= logging.WARNING and super().isEnabledFor(level)


@asynccontextmanager
async def listen(
    handler: Callable[[ServerConnection], Awaitable[None]],
    place: str,
    *,
    buffered_bytes: int = Limits.buffered_bytes,
    **options: Any,
) -> AsyncIterator[tuple[Server, int]]:
    """Yields the listener and its port. `options` are those of `websockets.serve`, and `place` is for an error."""
    buffers, connections = Buffers(buffered_bytes), WeakSet[ServerConnection]()  # the library lists only open ones

    class Connection(BoundedConnection):
        def __init__(self, *arguments: Any, **settings: Any) -> None:
            super().__init__(*arguments, buffers=buffers, **settings)

        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            super().connection_made(transport)
            send_at_once(transport)
            connections.add(self)

    retry_failed_accepts(asyncio.get_running_loop())
    try:
        listener = await serve(handler, create_connection=Connection, logger=SocketLog(logger), **options)
    except OSError as error:
        raise ValueError(f"cannot listen on {place}: {error.strerror or error}") from None
    async with listener:
        try:
            yield listener, listener.sockets[0].getsockname()[1]
        finally:  # the library would not stop before each silent socket's handshake had timed out
            for connection in list(connections):
                if connection.state is State.CONNECTING:
                    connection.transport.abort()


async def resolve(host: str, port: int) -> list[str]:
    """The addresses to listen on. With port 0 there is only one, since each would get a port of its own."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(
            host.strip("[]") or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE
        )
    except (OSError, UnicodeError) as error:
        raise ValueError(f"cannot find the host {host!r}: {error}") from None
    addresses = sorted({str(entry[4][0]) for entry in found}, key=lambda address: (":" in address, address))
    return addresses if port else addresses[:1]


def url_of(host: str, address: str, port: int, secure: bool) -> str:
    """What a client on this machine connects to."""
    if ipaddress.ip_address(address).is_unspecified:
        host = "::1" if ":" in address else "127.0.0.1"
    host = host.strip("[]")
    return f"{'wss' if secure else 'ws'}://{f'[{host}]' if ':' in host else host}:{port}"


def server_tls_context(certificate: Path | None, key: Path | None) -> ssl.SSLContext | None:
    if certificate is None:
        if key is not None:
            raise ValueError("a TLS key needs its certificate: add --tls-cert")
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key, password="")  # never ask at the terminal
    except OSError as error:
        files = f"the TLS certificate {certificate} with the unencrypted PEM key {key or certificate}"
        raise ValueError(f"cannot load {files}: {error}") from None
    return context
