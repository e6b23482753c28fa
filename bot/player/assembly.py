"""A player with all that it runs on: its workers, its store and its chat. A reload replaces what has changed."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Self

from zeitnot.bot.engine.agents.files import digest_of
from zeitnot.bot.engine.engine import Engine
from zeitnot.bot.engine.human import create_engine
from zeitnot.bot.ladders.base import Ladder, LadderSettings
from zeitnot.bot.ladders.policy import Policy
from zeitnot.bot.player.books import Book
from zeitnot.bot.player.correspondence import CorrespondenceEngine
from zeitnot.bot.player.live_game import PlayerSettings
from zeitnot.bot.player.observer import Observer
from zeitnot.bot.player.observers.chat import Chat, ChatSection
from zeitnot.bot.player.observers.game_files import RecordsSection
from zeitnot.bot.player.observers.recorder import ProgressLog, Recorder
from zeitnot.bot.player.player import Player
from zeitnot.bot.storage.bot_store import BotStore
from zeitnot.bot.storage.database import RecordsDroppedError
from zeitnot.bot.support.cores import usable_cores
from zeitnot.bot.support.result import UnsavedResultError

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class BotOptions:
    """Those that a reload can change, beside the ladder's."""

    agent: str
    workers: int | None = None
    policy: Policy = field(default_factory=Policy)
    book: Book | None = None
    chat: ChatSection = field(default_factory=ChatSection)
    records: RecordsSection = field(default_factory=RecordsSection)

    @property
    def worker_count(self) -> int:
        return self.workers or min(self.policy.concurrency, usable_cores())


@dataclass
class LoadedAgent:
    """One version of an agent, in warm workers."""

    engine: Engine
    slow_engine: CorrespondenceEngine
    source: tuple[object, ...]  # all that it was made from
    stack: AsyncExitStack

    @classmethod
    async def load(cls, options: BotOptions, games: Sequence[str], seed: int, last: Self | None = None) -> Self:
        """Returns the `last` if nothing has changed, the agent's files included."""
        source = options.agent, options.worker_count, tuple(games), await asyncio.to_thread(digest_of, [options.agent])
        if last and last.source == source:
            return last
        stack = AsyncExitStack()
        engine = await stack.enter_async_context(
            create_engine(options.agent, games, options.worker_count, load_seed=seed)
        )
        slow_engine = CorrespondenceEngine(engine, games)
        stack.push_async_callback(slow_engine.close)
        return cls(engine, slow_engine, source, stack)


class RunningBot:
    """`ready_bot` makes one."""

    def __init__(self, ladder: Ladder, player: Player, recorder: Recorder, agent: LoadedAgent, seed: int) -> None:
        self.player, self.recorder = player, recorder
        self._ladder, self._seed = ladder, seed
        self._agents = [agent]  # the last is for the games to come
        self._chat = Chat(ladder, ChatSection(), agent.engine.agent)
        if ladder.has_chat:
            player.add_observer(self._chat)

    def configure(self, options: BotOptions, is_new_agent: bool = False) -> None:
        agent, counts_go = self._agents[-1], self._ladder.has_chat and options.chat.score
        self.recorder.configure(options.records, options.agent if is_new_agent else None)
        self._chat.configure(options.chat, options.agent)
        self.player.configure(PlayerSettings(agent.engine, options.policy, options.book, agent.slow_engine, counts_go))

    async def reload(self, options: BotOptions, settings: LadderSettings, games: Sequence[str]) -> None:
        """All of it, or if the agent cannot be loaded, nothing. `games` are the ladder's under those settings."""
        agent = await LoadedAgent.load(options, games, self._seed, self._agents[-1])
        if is_new_agent := agent is not self._agents[-1]:
            self._agents.append(agent)
        self._ladder.reconfigure(settings)
        self.configure(options, is_new_agent)

    async def close_unused_agents(self) -> None:
        for agent in [agent for agent in self._agents if not self.player.uses(agent.engine)]:
            await agent.stack.aclose()
            self._agents.remove(agent)

    async def close_agents(self) -> None:
        async with AsyncExitStack() as stack:
            for agent in self._agents:
                stack.push_async_callback(agent.stack.aclose)


@asynccontextmanager
async def ready_bot(
    ladder: Ladder,
    options: BotOptions,
    *,
    games: int | None = None,
    seed: int | None = None,
    observers: Iterable[Observer] = (),
) -> AsyncIterator[RunningBot]:
    """With warm workers and an open store. It connects when its player is run.

    Leaving the block raises UnsavedResultError if any of its games could not be recorded.
    """
    if games is not None and games < 1:
        raise ValueError(f"games must be at least 1, not {games}")
    load_seed = secrets.randbits(32) if seed is None else seed
    agent = await LoadedAgent.load(options, ladder.games, load_seed)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(agent.stack.aclose)
        store = await BotStore.open(ladder.server, ladder.name)
        recorder = Recorder(store, ladder, options.agent)
        stack.push_async_callback(recorder.files.close)
        observers = [recorder, ProgressLog(), *observers]
        player = Player(
            ladder,
            agent.engine,
            options.policy,
            games=games,
            seed=seed,
            observers=observers,
            unfinished=store.unfinished,
        )
        bot = RunningBot(ladder, player, recorder, agent, load_seed)
        stack.push_async_callback(bot.close_agents)
        bot.configure(options)
        try:
            yield bot
        except BaseException as error:
            try:
                await store.close(hurry=not isinstance(error, Exception))
            except RecordsDroppedError as dropped:
                logger.error("%s", dropped)
            raise
        try:
            await store.close()
        except RecordsDroppedError as dropped:
            raise UnsavedResultError(str(dropped), player.summary) from None
