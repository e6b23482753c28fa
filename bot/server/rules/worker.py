"""The program that a rules process runs. It takes one job at a time.

A watchdog thread, which needs no interpreter lock, writes the stack and ends the process if the game takes too long.
So the limit holds inside a C call too, is not used up while the server is busy, and outlasts the server's death.
"""

import faulthandler
import functools
import gc
import os
import random
import re
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, assert_never

from zeitnot.bot.referee.rules import Rules, Ruling
from zeitnot.bot.server.rules.jobs import JOBS, REPLIES, CheckOptions, Draw, Judge, Reply, WriteFile
from zeitnot.bot.server.rules.pictures import MatchReplay, draw
from zeitnot.bot.server.rules.recently_used import RecentlyUsed
from zeitnot.bot.support.processes.signals import STOP_SIGNALS
from zeitnot.games.kit import build
from zeitnot.games.loading.blame import summarise_error
from zeitnot.games.loading.spec import GameSpec, parse_game, parse_public_game
from zeitnot.games.loading.words import OPENSPIEL
from zeitnot.protocol.messages import Picture

LOAD_SECONDS = 60.0
RENEW_SECONDS = 0.05  # at least, between two settings of the watchdog, which each start a thread
KEPT_USERS_GAMES = 1024
KEPT_BUILT_IN_GAMES = 16  # Go's are large, and quick to replay
KEPT_REPLAYS = 32

OfferedGame = tuple[str, str, str]  # a user's game as the server loaded it: its GAME word, its name and its version


class Watchdog:
    def __init__(self, seconds: float, output: BinaryIO) -> None:
        self._seconds, self._output = seconds, output
        self._set_at = 0.0

    def __enter__(self) -> None:
        self._set_at = time.monotonic()
        faulthandler.dump_traceback_later(self._seconds + RENEW_SECONDS, file=self._output, exit=True)

    def __exit__(self, *error: object) -> None:
        faulthandler.cancel_dump_traceback_later()

    def renew(self) -> None:
        """The limit is for one ply, so that a long match can be replayed."""
        if time.monotonic() - self._set_at > RENEW_SECONDS:
            self.__enter__()


class RulesWorker:
    def __init__(self, offered: Sequence[OfferedGame], watchdog: Watchdog) -> None:
        self._watchdog = watchdog
        self._rng = random.SystemRandom()
        self.specs: list[GameSpec] = []
        self.unloadable: dict[str, str] = {}  # the cause, by the game's name
        for word, name, version in offered:
            try:
                self.specs.append(spec := parse_game(word))
                if (spec.name, str(spec.game_class.version)) != (name, version):
                    raise ValueError("it has another name or version")
            except (ValueError, SystemExit) as error:
                self.unloadable[name] = f"{name} has changed since the server started, which needs a restart: {error}"
        self._parse_game = functools.lru_cache(256)(self._parse_new_game)
        self._users_games = RecentlyUsed[Rules](KEPT_USERS_GAMES)
        self._built_in_games = RecentlyUsed[Rules](KEPT_BUILT_IN_GAMES)
        self._replays = RecentlyUsed[MatchReplay](KEPT_REPLAYS)

    def answer(self, line: bytes) -> bytes:
        """A job that runs out of memory gets a second try, without the other matches' games."""
        for _ in range(2):
            try:
                with self._watchdog:
                    return REPLIES.dump_json(self._reply_to(line))
            except (Exception, SystemExit) as error:  # noqa: BLE001
                if not isinstance(error, MemoryError) and not isinstance(error.__cause__, MemoryError):
                    return refusal(str(error) if isinstance(error, ValueError | SystemExit) else summarise_error(error))
            for kept in (self._users_games, self._built_in_games, self._replays):
                kept.clear()
            gc.collect()
        return refusal("the game needs more memory than `rules_megabytes` allows")

    def _reply_to(self, line: bytes) -> Reply:
        match job := JOBS.validate_json(line):
            case CheckOptions():
                return Reply(text=self._parse_game(job.game).text)
            case Judge():
                return Reply(ruling=self._judge(job))
            case Draw():
                return Reply(pictures=self._draw(job))
            case WriteFile():
                from zeitnot.bot.formats.files import write_games  # late: it is rarely needed

                return Reply(text=write_games([job.record]))
            case _:
                assert_never(job)

    def _parse_new_game(self, text: str) -> GameSpec:
        if cause := self.unloadable.get(text.partition("," if text.startswith(OPENSPIEL) else ":")[0]):
            raise ValueError(cause)
        return next((spec for spec in self.specs if spec.text == text), None) or parse_public_game(text, self.specs)

    def _judge(self, job: Judge) -> Ruling:
        spec = self._parse_game(job.game)
        kept = self._built_in_games if spec.is_built_in else self._users_games
        rules = kept.take(job.match)
        if rules is None or rules.moves != job.moves[: len(rules.moves)]:
            rules = Rules(spec, job.start, self._rng)
        rules.play(job.moves[len(rules.moves) :], self._watchdog.renew)
        if job.forfeit:
            rules.forfeit(*job.forfeit)
        if rules.is_out_of_memory:
            raise MemoryError
        ruling = rules.ruling(job.known)
        if not ruling.outcome:
            kept.keep(job.match, rules)
        return ruling

    def _draw(self, job: Draw) -> list[Picture]:
        pictures = []
        for picture in draw(job, self._parse_game(job.game), self._replays):
            self._watchdog.renew()
            if picture:
                pictures.append(picture)
        return pictures


def refusal(text: str) -> bytes:
    return REPLIES.dump_json(Reply(refusal=text.encode(errors="replace").decode()))


def _limit_growth(megabytes: int, specs: Sequence[GameSpec]) -> None:
    """To so much more than it takes to hold one of each game. Only Linux counts all of a process's private memory."""
    if sys.platform == "linux":
        import resource

        games = [spec.create() for spec in specs]
        for game in games:
            with suppress(Exception, SystemExit):
                game.legal_moves()  # which may import a library, or fill a table
        status = Path("/proc/self/status").read_text(errors="replace")
        size = (int(re.findall(r"VmData:\s*(\d+) kB", status)[0]) << 10) + (megabytes << 20)
        inherited = resource.getrlimit(resource.RLIMIT_DATA)[1]
        size = size if inherited == resource.RLIM_INFINITY else min(size, inherited)
        resource.setrlimit(resource.RLIMIT_DATA, (size, size))


def main(offered: Sequence[OfferedGame], seconds: float, megabytes: int) -> None:
    """Its first reply says that it is ready, with a refusal if it lacks a game."""
    # Keep the pipes for ourselves. A game then reads nothing, and what it prints goes to standard error.
    jobs, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    for number in STOP_SIGNALS:  # or stopping the service would abort the match in hand
        signal.signal(number, lambda *_: None)
    faulthandler.enable(replies, all_threads=False)
    build.logger.disabled = True  # the server has given the same notices

    def send(reply: bytes) -> None:
        replies.write(reply + b"\n")
        replies.flush()

    with Watchdog(LOAD_SECONDS, replies):
        worker = RulesWorker(offered, Watchdog(seconds, replies))
        _limit_growth(megabytes, worker.specs)
    with suppress(OSError):  # the server has gone
        send(refusal("; ".join(worker.unloadable.values())) if worker.unloadable else REPLIES.dump_json(Reply()))
        for line in jobs:
            send(worker.answer(line))
    os._exit(0)  # without waiting for any thread that a game has started
