"""`play`: the bot, put together."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from zeitnot.bot.ladders.base import Ladder, LadderSettings
from zeitnot.bot.ladders.policy import Policy
from zeitnot.bot.objects.words import AgentLike, GameLike, agent_word, game_words
from zeitnot.bot.player.assembly import BotOptions, ready_bot
from zeitnot.bot.player.books import Book
from zeitnot.bot.player.config import BotSetup, load_setup
from zeitnot.bot.player.observer import Observer
from zeitnot.bot.player.observers.health import HealthFile
from zeitnot.bot.player.player import Player
from zeitnot.bot.player.reloading import Reloader
from zeitnot.bot.settings.file import ConfigFile
from zeitnot.bot.storage.identity import default_name
from zeitnot.bot.support.network import is_loopback
from zeitnot.bot.support.summary import Summary
from zeitnot.bot.support.tasks import TaskScope, cancel_and_wait
from zeitnot.games.loading.text_files import StrPath

logger = logging.getLogger(__name__)


async def play(
    url: str | None = None,
    *,
    ladder: str | None = None,
    game: GameLike | Sequence[GameLike] | None = None,
    agent: AgentLike | None = None,
    time: str | float | None = None,
    games: int | None = None,
    name: str | None = None,
    workers: int | None = None,
    concurrency: int | None = None,
    max_think: float | None = None,
    seed: int | None = None,
    tls_ca: StrPath | None = None,
    health_file: StrPath | None = None,
    mqtt: str | None = None,
    mqtt_ca: StrPath | None = None,
    mqtt_control: bool | None = None,
    config: StrPath | None = None,
    drain: asyncio.Event | None = None,
    reload: asyncio.Event | None = None,
) -> Summary:
    """Play on a server until `games` have finished. Setting `drain` finishes the live games and starts no more.

    A keyword that is left out comes from the TOML file `config`, or else is the command's default. A change to that
    file, or setting `reload`, loads it, the agent and the books again for the games to come. Bad options,
    and a server that refuses the bot, raise ValueError. So do games that could not be recorded, at the end, and the
    error's `result` is then the summary. Cancelling it stops its workers at once.
    """
    agent = None if agent is None else agent_word(agent)
    game = None if game is None else game_words(game)

    def read_file() -> ConfigFile:
        file = ConfigFile(config)
        file.override("play", url=url, ladder=ladder, game=game, agent=agent, time=time, games=games, name=name)
        file.override("play", workers=workers, seed=seed, tls_ca=tls_ca, health_file=health_file)
        file.override("policy", concurrency=concurrency, max_think=max_think)
        file.override("mqtt", url=mqtt, tls_ca=mqtt_ca, control=mqtt_control)
        return file

    reloader = Reloader(None if config is None else Path(config), read_file, reload or asyncio.Event())
    setup = await load_setup(read_file(), drain)
    broker, drain = setup.broker(), drain or asyncio.Event()
    async with AsyncExitStack() as stack:
        settings = _settings_for(setup)
        if settings.name is None and not setup.kind.needs_secret:
            label = re.split(r"[^\w-]", Path(setup.play.agent.partition(".py")[0]).name)[0]
            settings = replace(settings, name=stack.enter_context(default_name(label)))
        adapter = setup.kind.create(settings)
        await TaskScope().run(adapter.prepare(), drain.wait())
        if drain.is_set():  # while it still waited for the server
            return Summary()
        bot = await stack.enter_async_context(
            ready_bot(adapter, setup.options, games=setup.play.games, seed=setup.play.seed)
        )
        player = bot.player
        if broker:
            from zeitnot.bot.player.mqtt.telemetry import telemetry  # a bot without MQTT never loads aiomqtt

            await stack.enter_async_context(telemetry(broker, setup.mqtt, adapter, player))
        chores = _drain_on(drain, player), reloader.run(bot, setup, settings), bot.recorder.keep_pruning()
        background = [asyncio.create_task(chore) for chore in chores]  # if one of these fails, play goes on
        stack.push_async_callback(cancel_and_wait, background)
        if setup.play.health_file:
            player.add_observer(health := HealthFile(setup.play.health_file))
            background.append(asyncio.create_task(health.keep_fresh()))
        return await player.run()


@asynccontextmanager
async def ready_player(
    ladder: Ladder,
    agent: str,
    *,
    policy: Policy | None = None,
    games: int | None = None,
    workers: int | None = None,
    seed: int | None = None,
    book: Book | None = None,
    observers: Iterable[Observer] = (),
) -> AsyncIterator[Player]:
    """As `ready_bot`, for a bot without a configuration file."""
    options = BotOptions(agent=agent, workers=workers, policy=policy or Policy(), book=book)
    async with ready_bot(ladder, options, games=games, seed=seed, observers=observers) as bot:
        yield bot.player


def _settings_for(setup: BotSetup) -> LadderSettings:
    if not setup.settings.url:
        raise ValueError(f"give the server's URL, such as {setup.kind.example_url}, or set url in [play]")
    url = urlsplit(setup.settings.url)
    if url.scheme == "http" and not is_loopback(url.hostname or ""):
        logger.warning("The token travels unencrypted over http://. Use https:// if the server has it.")
    return setup.with_token()


async def _drain_on(event: asyncio.Event, player: Player) -> None:
    await event.wait()
    player.drain()
