"""Keeps a connection to CGOS for as long as a game is wanted, and leaves the lines to a `CgosSession`."""

import asyncio
import contextlib
import math
from urllib.parse import urlsplit

from zeitnot.bot.ladders.base import SUSPENDED, Ladder, LadderSettings, Listener
from zeitnot.bot.ladders.cgos.session import RULES, CgosSession
from zeitnot.bot.ladders.cgos.viewer import look_up_end
from zeitnot.bot.ladders.sockets import CONNECTION_ERRORS, OPEN_SECONDS, is_permanent
from zeitnot.bot.support.clock import now
from zeitnot.bot.support.network import is_loopback, send_at_once
from zeitnot.bot.support.reconnect import Reconnector, cause_of
from zeitnot.bot.support.tasks import TaskScope, wait_for
from zeitnot.games.loading.words import join_word
from zeitnot.protocol import cgos

LINGER_SECONDS = 20.0  # for which a silent connection is still read, while the next one logs in


class CgosLadder(Ladder):
    def __init__(self, settings: LadderSettings) -> None:
        parts = urlsplit(settings.url.strip())
        if not parts.hostname or not parts.port:
            raise ValueError("the URL must look like tcp://host:6809, where the port chooses the size of the board")
        assert settings.name
        assert settings.token
        cgos.check_login(settings.name, settings.token.get_secret_value())
        self._host, self._port, self._password = parts.hostname, parts.port, settings.token
        self.server, self.name = f"tcp://{parts.netloc.lower()}", settings.name
        self.is_local = is_loopback(parts.hostname)
        self.games = [join_word("go", {**settings.games[0].options, **RULES})]
        self._session: CgosSession | None = None
        self._scope = TaskScope()
        self._reconnector = Reconnector(self.server)
        self._lingering = TaskScope()
        self._changed, self._missed = asyncio.Event(), asyncio.Event()

    async def run(self, listener: Listener) -> None:
        self._lingering = TaskScope()
        await self._lingering.run(self._stay_connected(listener))

    async def _stay_connected(self, listener: Listener) -> None:
        def after_loss(error: Exception) -> float:
            listener.on_disconnect(cause_of(error))
            return self._reconnector.pause(game_live=bool(listener.live_matches()))

        while True:
            await self._reconnector.run(lambda: self._connect(listener), CONNECTION_ERRORS, after_loss, is_permanent)
            listener.on_disconnect("no game is wanted")

    def send_move(self, match: str, ply: int, move: str) -> None:
        if self._session:
            self._session.send_move(match, move, now())
            self._changed.set()

    def resign(self, match: str) -> None:
        self.send_move(match, 0, cgos.RESIGN)

    def resynchronise(self) -> None:
        self._session = None
        self._scope.stop(ConnectionError(SUSPENDED))

    def vacancies_changed(self) -> None:
        self._changed.set()

    async def _connect(self, listener: Listener) -> None:
        """Logs in once a game is wanted, and returns when none is."""
        while not (listener.vacancies() or listener.live_matches()):  # whoever is logged in gets paired
            await wait_for(self._changed, math.inf)
        async with asyncio.timeout(OPEN_SECONDS):
            reader, writer = await asyncio.open_connection(self._host, self._port)
        send_at_once(writer.transport)
        password = self._password.get_secret_value()
        session = CgosSession(self.name, password, listener, now(), lambda line: writer.write(f"{line}\n".encode()))
        self._session, self._scope = session, TaskScope()
        try:
            await self._scope.run(
                self._read(session, reader), self._watch(session, listener), self._look_up(session, listener)
            )
        finally:
            is_in_doubt = self._session is session and session.is_playing and now() >= session.due()
            self._session = None
            if is_in_doubt and (lingering := self._lingering.spawn(_read_result(session, reader))):
                lingering.add_done_callback(lambda _: writer.transport.abort())
            else:
                writer.transport.abort()

    async def _read(self, session: CgosSession, reader: asyncio.StreamReader) -> None:
        while self._session is session:
            try:
                line = await reader.readuntil()
            except (asyncio.IncompleteReadError, asyncio.LimitOverrunError):
                raise ConnectionError("it closed the connection, or sent an endless line") from None
            session.receive(line.decode(errors="replace"), now())
            if session.logged_in:
                self._reconnector.connected(session.progress)
            self._changed.set()

    async def _watch(self, session: CgosSession, listener: Listener) -> None:
        while not (cause := session.overdue(now())):
            session.offer_to_play()
            if session.missed:
                self._missed.set()
            if session.is_queued and not listener.vacancies():
                return
            await wait_for(self._changed, max(session.due() - now(), 0.001))
        raise ConnectionError(cause)

    async def _look_up(self, session: CgosSession, listener: Listener) -> None:
        while True:
            await wait_for(self._missed, math.inf)
            for match in sorted(session.missed):
                listener.on_end(await look_up_end(self._host, self._port, match))
                session.missed.discard(match)
            self._changed.set()


async def _read_result(session: CgosSession, reader: asyncio.StreamReader) -> None:
    """A silent connection may be sound, and until the next has logged in, the game's result comes on it alone."""
    with contextlib.suppress(OSError, ValueError):
        async with asyncio.timeout(LINGER_SECONDS):
            while session.is_playing and (line := await reader.readline()):
                session.receive_result(line.decode(errors="replace"))
