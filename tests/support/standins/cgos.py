"""The Computer Go Server: lines over TCP, one game at a time. Its terms are `size` and `komi`."""

import asyncio
import contextlib

from tests.support.standins.base import StandIn, now
from tests.support.standins.boards import GoBoard
from zeitnot.bot.support.network import send_at_once

COLUMNS = "ABCDEFGHJKLMNOPQRST"
FORGIVEN = 0.25  # seconds of each move
INFO_SECONDS = 60


class Cgos(StandIn):
    ladder, scheme, offered = "cgos", "tcp", ("go",)

    def __init__(self, time="300", has_archive=True, **options):
        """With an archive, it shows finished games to viewers."""
        super().__init__(time=time.partition("+")[0], **options | {"concurrency": 1})  # it has only sudden death
        self.logins = 0
        self.on_connection = None  # called before the first question
        self._archive = {} if has_archive else None  # by id, what follows it in a viewer's `setup`
        self.is_online = False  # waiting to be paired
        self._writer = None
        self._history = []  # each move, and the milliseconds that its player had left

    @property
    def options(self):
        return super().options | {"name": self.name}

    @property
    def arguments(self):
        return [*super().arguments, "--name", self.name]

    def too_many_requests(self, count=1, retry_after=None):
        """It has no such reply, so it turns connections away."""
        self.wire.refusals = count

    def bad_gateway(self, count=2):
        self.wire.refusals = count

    async def listen(self, stack):
        server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        stack.callback(server.close)
        return server.sockets[0].getsockname()[1]

    async def _serve(self, reader, writer):
        with contextlib.suppress(OSError, asyncio.CancelledError), contextlib.closing(writer):
            send_at_once(writer.transport)
            answers = []
            if self.on_connection:
                self.on_connection()
            for question in ("protocol genmove_analyze", "username", "password"):
                writer.write(f"{question}\n".encode())
                answers.append((await reader.readline()).decode().strip())
                if answers[0].startswith("v1"):
                    await self._show_games(reader, writer)
                    return
            self.logins += 1
            if not answers[0].startswith("e1") or answers[1:] != [self.name, self.token]:
                writer.write(b"Error: Sorry, password doesn't match\n")
                return
            await self._converse(reader, writer)

    async def _show_games(self, reader, writer):
        for number, words in list((self._archive or {}).items())[-40:]:
            writer.write(f"match {number} {' '.join(words[:6])} {words[-1]}\n".encode())
        while line := await reader.readline():
            request, number = line.decode().split()
            if request == "observe":
                writer.write(f"setup {number} {' '.join((self._archive or {}).get(number, '?'))}\n".encode())

    async def _converse(self, reader, writer):
        if self._writer:
            self._writer.close()
        self._writer, self.is_online = writer, not self.tables
        self.repeat()
        self.offer_games()
        try:
            while self._writer is writer:
                try:
                    async with asyncio.timeout(INFO_SECONDS):
                        line = await reader.readline()
                except TimeoutError:
                    self._say("info Maximum time until next round: 09:48")
                    continue
                if not line:
                    return
                if self._writer is writer:
                    self._hear(line.decode().strip())
        finally:
            if self._writer is writer:
                self._writer, self.is_online = None, False

    def _hear(self, line):
        table = next(iter(self.tables.values()), None)
        if table is None:
            self.is_online |= line == "ready"
            self.offer_games()
        elif line == "resign":
            self.finish(table, 1 - table.seat, "resign")
        elif not self.uses_up("moves_to_drop") and self.bot_moves(table, self._point(line, table.board.size)):
            self.finish(table, 1 - table.seat, "illegal")

    @staticmethod
    def _point(word, size):
        if word.lower() == "pass":
            return None
        return (COLUMNS.find(word[0].upper()), size - int(word[1:])) if word[1:].isdigit() else (-1, -1)

    def _say(self, line):
        if self._writer and not self._writer.is_closing():
            self._writer.write(f"{line}\n".encode())

    def new_board(self, table):
        return GoBoard(table.terms.get("size", 9), table.terms.get("komi", 7.0))

    def elapsed(self, table):
        return max(0.0, now() - table.turn_began - FORGIVEN)

    def send_challenge(self, table):
        self.is_online = False
        self.begin(table)  # nobody is asked

    def send_start(self, table):
        self._history = []
        self.send_again(table)

    def send_again(self, table):
        size, komi, white, black, main = self._header(table)
        self._say(" ".join(["setup", str(int(table.id)), size, komi, main, white, black, *self._history]))
        self._ask(table)

    def _header(self, table):
        white, black = (self.name if table.seat == seat else table.opponent for seat in (1, 0))
        board, main = table.board, round(table.pace.main * 1000)
        return str(board.size), str(board.komi), f"{white}(1800?)", f"{black}(1712)", str(main)

    def send_move(self, table, mover, used):
        point = table.board.moves[-1]
        word = "pass" if point is None else f"{COLUMNS[point[0]]}{table.board.size - point[1]}"
        word = self.rng.choice([word.lower(), word.upper()])  # as its player typed it
        self._history.append(f"{word} {round(table.clocks[mover].left * 1000)}")
        if mover != table.seat and not self.uses_up("confirmations_to_drop"):
            self._say(f"play {'bw'[mover]} {self._history[-1]}")
            self._ask(table)

    def _ask(self, table):
        if table.board.turn == table.seat and table.board.passes < 2:
            left = table.clocks[table.seat].left - (now() - table.turn_began)
            self._say(f"genmove {'bw'[table.seat]} {round(left * 1000)}")

    def send_end(self, table):
        margin = f"{abs(table.board.lead()):.1f} " if table.reason == "rules" else table.reason.title()
        drawn = "Draw" if table.reason == "rules" else "Abort"
        result = drawn if table.winner is None else f"{'BW'[table.winner]}+{margin}"
        self._say(f"gameover 2026-01-01 {result}")
        if self._archive is not None:
            resignation = ["resign 1000"] if table.reason == "resign" else []
            words = ["2026-01-01", "12:00", *self._header(table), *self._history, *resignation, result.strip()]
            self._archive = dict([*self._archive.items(), (str(int(table.id)), words)][-50:])
