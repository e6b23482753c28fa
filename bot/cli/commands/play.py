"""`zeitnot play`."""

import asyncio
import logging
import signal
import sys
from typing import Any

import click

from zeitnot.bot.cli.displays.wording import describe_summary
from zeitnot.bot.cli.options import TIME_HELP, json_option, run_and_report, seed_option
from zeitnot.bot.ladders.match_server.adapter import DEFAULT_TIME
from zeitnot.bot.ladders.registry import LADDERS
from zeitnot.bot.player.app import play
from zeitnot.bot.player.config import DEFAULT_GAME
from zeitnot.bot.support.processes.signals import STOP_SIGNALS
from zeitnot.bot.support.summary import Summary

logger = logging.getLogger(__name__)


@click.command("play")
@click.argument("url", required=False)
@click.option("--ladder", metavar="LADDER", help=f"The kind of server: {', '.join(LADDERS)}.  [default: zeitnot]")
@click.option("--game", metavar="GAME", help=f"A name or a .py file.  [default: the ladder's, or {DEFAULT_GAME}]")
@click.option("--agent", metavar="AGENT", help="A search such as alphabeta:depth=6, or a .py file.")
@click.option("--time", help=f"{TIME_HELP}  [default: {DEFAULT_TIME}]")
@click.option("--games", type=int, help="Exit after this many finished games.  [default: play until stopped]")
@click.option("--name", help="The bot's name on the server.  [default: made from the agent's]")
@click.option("--workers", type=int, help="Search processes; idle ones help.  [default: one a game, up to the cores]")
@click.option("--concurrency", type=int, help="Games at once, not counting correspondence.  [default: 1]")
@click.option("--max-think", type=float, metavar="SECONDS", help="The longest search, however much time there is.")
@click.option("--tls-ca", metavar="FILE", help="A certificate to trust for the server.")
@click.option("--mqtt", metavar="URL", help="Publish status and events to this mqtt:// or mqtts:// broker.")
@click.option("--mqtt-ca", metavar="FILE", help="A certificate to trust for the broker.")
@click.option("--mqtt-control", is_flag=True, default=None, help="Obey pause, resume and drain from the broker.")
@click.option("--health-file", metavar="FILE", envvar="ZEITNOT_HEALTH_FILE", help="Touch it every 5 s while connected.")
@click.option("--config", metavar="FILE", help="A TOML file, as `zeitnot init` writes. Options override it.")
@seed_option
@json_option
def command(url: str | None, as_json: bool, **options: Any) -> None:
    """Play on the server at URL.

    The first Ctrl-C finishes the live games, and a second stops at once. A refused token exits with code 3.
    SIGHUP, or a change to the --config file, reloads the configuration for the games to come.
    """
    try:
        run_and_report(lambda: asyncio.run(_play_with_signals(url, options)), describe_summary, as_json)
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


async def _play_with_signals(url: str | None, options: dict[str, Any]) -> Summary:
    drain, reload, loop = asyncio.Event(), asyncio.Event(), asyncio.get_running_loop()
    playing = asyncio.create_task(play(url, drain=drain, reload=reload, **options))

    def react() -> None:
        if drain.is_set():
            playing.cancel()
        else:
            logger.warning("Finishing the live games. Interrupt again to stop at once.")
            drain.set()

    for number in STOP_SIGNALS:  # `loop.add_signal_handler` is missing on Windows
        signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(react))
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(reload.set))
    return await playing
