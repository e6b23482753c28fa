"""Keeps a server listening when a client hangs up before it is accepted.

Windows reports that as an error of the accept, and its default event loop then closes the listening socket for good.
"""

import asyncio
import logging
import socket
from typing import Any

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 0.1  # after failures in a row, as when the system is out of sockets
FAILURES_IN_A_ROW = 100


def retry_failed_accepts(loop: asyncio.AbstractEventLoop) -> None:
    """asyncio has no public way to, so this wraps the one method that fails. A selector loop needs nothing."""
    proactor = getattr(loop, "_proactor", None)
    if proactor is None or "accept" in vars(proactor):
        return
    accept_once = proactor.accept

    async def accept(listener: socket.socket) -> Any:
        failures = 0
        while True:
            try:
                return await accept_once(listener)
            except OSError as error:
                if listener.fileno() == -1:  # the server has closed
                    raise
                logger.debug("Could not accept a connection: %s", error)
                failures += 1
                await asyncio.sleep(PAUSE_SECONDS if failures > FAILURES_IN_A_ROW else 0)

    proactor.accept = lambda listener: loop.create_task(accept(listener))
    logging.getLogger("asyncio").addFilter(_is_no_failed_accept)


def _is_no_failed_accept(record: logging.LogRecord) -> bool:
    """asyncio waits for each accept in a second task too, and would log its error with a traceback."""
    return "IocpProactor.accept.<locals>.accept_coro" not in record.getMessage()
