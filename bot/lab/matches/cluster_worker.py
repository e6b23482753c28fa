"""What runs in a Dask worker: the user's files unpacked, and a runner that stays warm from one game to the next."""

import asyncio
import importlib.metadata
import tempfile
import threading
from collections.abc import Coroutine, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import distributed

from zeitnot.bot.engine.agents.files import files_of, named_files
from zeitnot.bot.engine.agents.loading import AGENT_NAMES, is_outside_engine
from zeitnot.bot.formats.notes.model import FaultNote
from zeitnot.bot.lab.matches.models import FaultCount, FinishedGame, RunSettings, ScheduledGame, SeatReport
from zeitnot.bot.lab.matches.runner import LocalRunner
from zeitnot.bot.support.blocking import new_loop
from zeitnot.bot.support.tasks import cancel_and_wait
from zeitnot.games.loading.words import join_word, split_word
from zeitnot.games.registry import BUILT_IN_GAMES

T = TypeVar("T")

MAX_BUNDLE_BYTES = 256 << 20
IDLE_SECONDS = 60.0  # without a task, after which the client is taken to be gone


@dataclass(frozen=True)
class Bundle:
    id: str
    settings: RunSettings
    files: dict[str, bytes]  # by their path from the root
    places: dict[str, str]  # that path, by how a word spells the file


def pack(run_id: str, settings: RunSettings, agents: Sequence[str]) -> Bundle:
    """An outside engine is not sent: it must be installed on the workers."""
    words = [settings.game, *(agent for agent in agents if not is_outside_engine(agent))]
    paths = {path for word in words for path in files_of(word)}
    try:
        if sum(path.stat().st_size for path in paths) > MAX_BUNDLE_BYTES:
            raise ValueError(f"the files to send to the cluster come to more than {MAX_BUNDLE_BYTES >> 20} MB")
        files = {_place_of(path): path.read_bytes() for path in paths}
    except OSError as error:
        raise ValueError(f"cannot send {error.filename} to the cluster: {error.strerror}") from None
    places = {spelling: _place_of(path) for word in words for spelling, path in named_files(word).items()}
    return Bundle(run_id, settings, files, places)


def _place_of(path: Path) -> str:
    return path.relative_to(path.anchor).as_posix()


class ClusterWorker:
    """Its event loop has a thread of its own, since an agent's process ends with the thread that started it."""

    def __init__(self, bundle: Bundle) -> None:
        self.tasks = 0
        self.idle_timer: threading.Timer | None = None
        self._places = bundle.places
        self._folder = tempfile.TemporaryDirectory(prefix="zeitnot-", dir=distributed.get_worker().local_directory)
        self._root = Path(self._folder.name).resolve()
        for place, content in bundle.files.items():
            (self._root / place).parent.mkdir(parents=True, exist_ok=True)
            (self._root / place).write_bytes(content)
        settings = bundle.settings.model_copy(update={"game": self.localise(bundle.settings.game)})
        self.runner = LocalRunner(settings, concurrency=1)
        self._loop, self._closing = new_loop(), asyncio.Event()
        self._thread = threading.Thread(target=self._serve, name="zeitnot", daemon=True)
        self._thread.start()

    def localise(self, word: str) -> str:
        """The word, with this machine's copies of its files."""
        if not any(spelling in word for spelling in self._places) or is_outside_engine(word):
            return word

        def local(text: str) -> str:
            return str(self._root / self._places[text]) if text in self._places else text

        parts = split_word(word, [*AGENT_NAMES, *BUILT_IN_GAMES])
        return join_word(local(parts.head), {name: local(value) for name, value in parts.options.items()})

    def restore_paths(self, fault: FaultCount) -> FaultCount:
        """Puts the paths that the user knows in place of those of the copies."""
        fault.detail, fault.summary = self._restored(fault.detail), self._restored(fault.summary)
        return fault

    def restore_report(self, report: SeatReport) -> None:
        """As `restore_paths`, for all its faults."""
        report.faults = [self.restore_paths(fault) for fault in report.faults]
        turns = report.turns
        for place, turn in enumerate(turns):
            if fault := turn.fault:
                note = FaultNote(fault.kind, self._restored(fault.summary), self._restored(fault.trace))
                turns[place] = replace(turn, fault=note)
        report.keep_turns(turns)

    def _restored(self, text: str) -> str:
        return text.replace(str(self._root), "")

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()
        self._folder.cleanup()

    def _serve(self) -> None:
        async def until_closed() -> None:
            async with self.runner:
                await self._closing.wait()
                await cancel_and_wait(task for task in asyncio.all_tasks() if task is not asyncio.current_task())

        with asyncio.Runner(loop_factory=lambda: self._loop) as loop_runner:
            loop_runner.run(until_closed())


_workers: dict[str, ClusterWorker] = {}  # by the id of their bundle
_lock = threading.Lock()


@contextmanager
def worker_for(bundle: Bundle) -> Iterator[ClusterWorker]:
    with _lock:
        worker = _workers[bundle.id] = _workers.get(bundle.id) or ClusterWorker(bundle)
        worker.tasks += 1
        worker.runner.concurrency = max(worker.runner.concurrency, worker.tasks)
        if worker.idle_timer:
            worker.idle_timer.cancel()
    try:
        yield worker
    finally:
        with _lock:
            worker.tasks -= 1
            if not worker.tasks:
                worker.idle_timer = threading.Timer(IDLE_SECONDS, _close, [bundle.id])
                worker.idle_timer.daemon = True
                worker.idle_timer.start()


def _close(run_id: str) -> None:
    with _lock:
        worker = _workers.pop(run_id, None)
    if worker:
        worker.close()


# What the client asks a worker to run.


def version() -> str:
    return importlib.metadata.version("zeitnot")


def receive(bundle: Bundle) -> Bundle:
    return bundle


def check_loads(bundle: Bundle, agent: str) -> FaultCount | None:
    with worker_for(bundle) as worker:
        fault = worker.run(worker.runner.check_loads(worker.localise(agent)))
        return fault and worker.restore_paths(fault)


def play(bundle: Bundle, game: ScheduledGame) -> FinishedGame:
    with worker_for(bundle) as worker:
        game = game.model_copy(update={"agents": tuple(map(worker.localise, game.agents))})
        finished = worker.run(worker.runner.play(game))
        for report in finished.seats:
            worker.restore_report(report)
        return finished


async def close(run_id: str) -> None:
    await asyncio.to_thread(_close, run_id)
