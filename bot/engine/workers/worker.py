"""The program that a worker process runs. It imports no more than it needs, so that it starts quickly.

The main thread searches. A second thread reads the orders from standard input, and so notices a stop, or the death
of the parent, in the middle of a search.
"""

import contextlib
import ctypes
import faulthandler
import functools
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import BinaryIO, assert_never

from zeitnot.bot.engine.agents.base import Agent
from zeitnot.bot.engine.agents.chooser import Chooser
from zeitnot.bot.engine.agents.loading import is_outside_engine, load_agent
from zeitnot.bot.engine.faults import Fault
from zeitnot.bot.engine.workers import messages, shared_memory
from zeitnot.bot.engine.workers.imports import GlobalSeeds, InstalledModulesFirst
from zeitnot.bot.engine.workers.kept_games import KeptGames
from zeitnot.bot.engine.workers.reporter import Reporter
from zeitnot.bot.search.base import Search
from zeitnot.bot.search.parallel import SharedSearch
from zeitnot.bot.support.processes.signals import STOP_SIGNALS
from zeitnot.bot.support.timers import begin_fine_timers
from zeitnot.games.choice import Choice
from zeitnot.games.game import Game
from zeitnot.games.kit import build
from zeitnot.games.kit.adapter import searchable
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.search_clock import cpu_clock, read_clock
from zeitnot.games.loading.spec import GameSpec, parse_game
from zeitnot.games.loading.user_files import keep_files_as_scripts, share_file

KEPT_GAME_KINDS = 4  # each has an agent of its own, with its tables
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36

_spare_memory: list[bytes] = []  # given up to report a MemoryError


class Worker:
    def __init__(self, agent_word: str, orders: BinaryIO, replies: BinaryIO) -> None:
        self._agent_word = agent_word
        self._orders = orders
        self._replies = replies
        self._pending: queue.SimpleQueue[messages.QueuedOrder] = queue.SimpleQueue()
        self._stopped_job = -1  # a stop names its job, so that an old one never cuts a new search
        self._loaded: dict[str, tuple[GameSpec, Agent]] = {}  # by GAME word, the last used last
        self._settings = messages.Prepare([])
        self._seeds = GlobalSeeds()
        self._games = KeptGames()
        self._block: memoryview | None = None  # shared with the other workers, for every kind of game

    def serve(self) -> None:
        threading.Thread(target=self._read_orders, daemon=True).start()
        while True:
            match order := self._pending.get():
                case messages.Prepare():
                    self._apply_settings(order)
                    self._send(self._prepare(order.games))
                case messages.Reload():
                    self._agent_word = order.agent
                    self._unload()
                    self._send(self._prepare(self._settings.games))
                case messages.Job():
                    self._search(order)
                case messages.Ponder():
                    self._ponder(order.job)
                case messages.Forget():
                    self._forget(order.player)
                case messages.Quit():
                    self._unload()
                    os._exit(0)
                case _:
                    assert_never(order)

    def write_wait(self, *_signal: object) -> None:
        """What it writes is no message, and so is taken for a stack."""
        for _, agent in self._loaded.values():
            os.write(self._replies.fileno(), f"{agent.describe_wait()}\n".encode(errors="replace"))

    def _apply_settings(self, settings: messages.Prepare) -> None:
        self._settings = settings
        InstalledModulesFirst(settings.agent_modules)
        if settings.memory_limit:
            _spare_memory.append(bytes(8 << 20))
            limit_memory(settings.memory_limit)
        if sys.platform == "linux" and (settings.uses_cpu_clock or settings.memory_limit):
            # A process whose parent has gone is then still found, to be charged or suspended.
            ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        if settings.sends_dialogue and is_outside_engine(self._agent_word):
            from zeitnot.bot.engine.agents.outside.program import Program

            Program.listener = lambda mark, line: self._send(messages.Dialogue(mark, line, time.time()))

    def _unload(self) -> None:
        for _, agent in self._loaded.values():
            agent.close()
        self._loaded.clear()

    def _read_orders(self) -> None:
        # The pipe closes when the parent ends, however it ends. A last line that was cut short is no order.
        while isinstance(order := messages.decode(self._orders.readline()), messages.Order):
            match order:
                case messages.Stop():
                    self._stopped_job = order.job_id
                case messages.Mute():
                    for descriptor in (1, 2):
                        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
                case _:
                    self._pending.put(order)
        os._exit(0)

    def _send(self, reply: messages.Reply) -> None:
        try:
            self._replies.write(messages.encode(reply))
            self._replies.flush()
        except OSError:
            os._exit(0)

    def _load(self, game_word: str) -> tuple[GameSpec, Agent]:
        loaded = self._loaded.pop(game_word, None)
        if loaded is None:
            self._seeds.seed(self._settings.seed)
            spec = parse_game(self._settings.game_copies.get(game_word, game_word))
            if spec.path:
                share_file(spec.path)  # the agent may import it
            join_others = functools.partial(self._join_others, spec)
            game = spec.create()
            running = next((agent for _, agent in self._loaded.values() if agent.also_plays(game)), None)
            loaded = spec, running or load_agent(self._agent_word, game, join_others, spec.text)
        self._loaded[game_word] = loaded
        if len(self._loaded) > KEPT_GAME_KINDS:
            del self._loaded[next(iter(self._loaded))]
        return loaded

    def _forget(self, player: str) -> None:
        self._games.forget(player)
        for _, agent in self._loaded.values():
            agent.forget(player)

    def _cores_for(self, agent: Agent) -> int:
        """The most workers on one move. A search that must be repeatable has one, unless it asks for more."""
        unasked = 1 if agent.search.stops_by_itself() else self._settings.workers
        return min(self._settings.cores or agent.cores or unasked, self._settings.usable_cores)

    def _join_others(self, spec: GameSpec, agent: Agent) -> bool:
        cores = self._cores_for(agent)
        if cores == 1 or agent.search.nodes is not None:
            return False
        size = max(cores, self._settings.workers)
        try:
            return agent.search.join(SharedSearch(size, spec, functools.partial(self._shared_block, size)))
        except OSError as error:
            print(f"The workers of {self._agent_word} cannot share a table: {error}", file=sys.stderr)  # noqa: T201
            return False

    def _shared_block(self, workers: int, size: int) -> memoryview:
        if self._block is None:
            if self._settings.shared_memory is None:
                raise OSError("the system has no shared memory")
            if limit := self._settings.memory_limit:  # the system does not count shared memory against it
                if size // workers >= limit:
                    raise ValueError(f"its table needs more than the {limit >> 20} MB that it may use")
                limit_memory(limit - size // workers)
            self._block = shared_memory.attach(self._settings.shared_memory, size)
        return self._block

    def _prepare(self, game_words: list[str]) -> messages.Traits | messages.LoadFailed:
        try:
            loaded = {word: self._load(word) for word in game_words}
            agents = [agent for _, agent in loaded.values()]
            cores = max((self._cores_for(agent) for agent in agents if agent.takes_helpers), default=1)
            asked = max((agent.cores or 0 for agent in agents), default=0)
            if cores == 1 and self._settings.cores is None and min(asked, self._settings.usable_cores) > 1:
                refusal = f"{self._agent_word} cannot use several cores at {game_words[0]}."
                raise ValueError(f"{refusal} That takes mcts, or alphabeta on a game with key() and no chance")
            return messages.Traits(
                expected_moves={word: searchable(spec.create()).expected_moves() for word, (spec, _) in loaded.items()},
                ponders=all(agent.ponders for agent in agents),
                stops_by_itself=all(agent.search.stops_by_itself() for agent in agents),
                cores=cores,
                cores_asked=self._settings.cores or asked,
                is_compiled=all(agent.search.is_compiled(spec.create()) for spec, agent in loaded.values()),
                notices=build.notices,
                options=agents[0].options if agents else {},
                outside=agents[0].outside_traits() if agents else None,
                search=agents[0].search.name if agents else "",
            )
        except ValueError as error:
            return messages.LoadFailed(str(error))
        except BaseException as error:  # noqa: BLE001 (a user's code may raise anything)
            fault, lead = _fault_of(error), f"{self._agent_word} failed to start:"
            return messages.LoadFailed(f"{lead}\n{fault.detail}", f"{lead} {fault.summary}")

    def _search(self, job: messages.Job) -> None:
        index = job.member.index if job.member else 0
        reporter = Reporter(lambda choice: self._send(messages.BestSoFar(job.id, choice)), job.member)

        def is_interrupted() -> bool:
            reporter.flush()
            return self._stopped_job == job.id

        control = Control(
            soft=job.soft,
            hard=job.hard,
            nodes=job.nodes,
            depth=job.depth,
            seed=job.seed + (index << 32),
            interrupted=is_interrupted,
            listener=reporter.publish,
            now=self._clock_for(job),
        )
        expected_moves, fault, set_up = None, None, 0.0
        with contextlib.ExitStack() as loan:  # the game is put in order after the answer has gone
            try:
                spec, agent = self._load(job.position.game)
                self._seeds.seed(job.seed)  # so that a user's agent repeats with the seed too
                game = loan.enter_context(self._games.lend(spec, job, isinstance(agent.search, Chooser)))
                expected_moves = searchable(game).expected_moves()
                set_up = control.elapsed()
                choice = _do_job(agent, job, game, control) if agent.takes_helpers or index == 0 else None
            except BaseException as error:  # noqa: BLE001 (a user's code may raise anything)
                choice, fault = control.best, _fault_of(error)
            self._send(messages.Done(job.id, choice, fault, control.elapsed() - set_up, expected_moves))
        if fault:
            self._games.forget(job.player)

    def _clock_for(self, job: messages.Job) -> Callable[[], float]:
        if not self._settings.uses_cpu_clock:
            return read_clock
        loaded = self._loaded.get(job.position.game)
        return cpu_clock(self._cores_for(loaded[1]) if loaded and job.member else 1)

    def _ponder(self, job: messages.Job) -> None:
        if not self._pending.empty():
            return
        control = Control(hard=job.hard, seed=job.seed, interrupted=lambda: not self._pending.empty())
        with contextlib.suppress(Exception, SystemExit):  # a fault that matters shows again on our own turn
            spec, agent = self._load(job.position.game)
            with self._games.lend(spec, job, may_be_changed=False) as game:
                _search_for(agent, job)
                agent.ponder(game, control)


def _do_job(agent: Agent, job: messages.Job, game: Game, control: Control) -> Choice | None:
    search = _search_for(agent, job)
    if job.sets_up_game:
        agent.set_up_game(game)
        return None
    if job.finds_dead_stones:
        return Choice("pass", depth=0, pv=agent.dead_stones(game))
    return search.search(game, control)


def _search_for(agent: Agent, job: messages.Job) -> Search:
    search = agent.search_for(job.player)
    search.member = job.member if agent.takes_helpers else None
    search.lines = job.lines
    agent.set_clock(job.clock)
    return search


def _fault_of(error: BaseException) -> Fault:
    _spare_memory.clear()
    return Fault.of_error(error)


def limit_memory(size: int) -> None:
    """Past it, an allocation raises MemoryError. Only Linux counts all of a process's private memory."""
    if sys.platform == "linux":
        import resource

        inherited = resource.getrlimit(resource.RLIMIT_DATA)[1]
        size = size if inherited == resource.RLIM_INFINITY else min(size, inherited)
        resource.setrlimit(resource.RLIMIT_DATA, (size, size))


def _write_stacks_to(replies: BinaryIO, write_instead: Callable[..., None] | None) -> None:
    """On a crash, and when the parent asks a hung worker. Its request calls `write_instead`, if there is one."""
    faulthandler.enable(replies, all_threads=sys.platform == "win32")  # there the request comes in another thread
    if sys.platform == "win32":
        from zeitnot.bot.support.windows import stack_request

        if write_instead:
            stack_request.exit_on_request(write_instead)
        else:
            stack_request.abort_on_request()
    elif write_instead:
        signal.signal(signal.SIGUSR1, write_instead)
    else:
        faulthandler.register(signal.SIGUSR1, replies, all_threads=False, chain=True)


def main(agent_word: str) -> None:
    # Keep the pipes for ourselves. An agent then reads nothing, and what it prints goes to standard error.
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if sys.platform == "linux":  # this also reaches a worker that hangs inside one C call
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    hang_up = [] if sys.platform == "win32" else [signal.SIGHUP]
    for number in (*STOP_SIGNALS, *hang_up):  # the parent still needs us, to finish its games
        signal.signal(number, lambda *_: None)
    worker = Worker(agent_word, orders, replies)
    _write_stacks_to(replies, worker.write_wait if is_outside_engine(agent_word) else None)
    begin_fine_timers()
    sys.setswitchinterval(0.0002)  # how long a stop can wait for the interpreter lock
    build.logger.disabled = True  # the engine passes the notices on, once for all its workers
    keep_files_as_scripts()
    worker.serve()
