"""`zeitnot serve`."""

import asyncio
import gc
import json
import logging
import signal
import sys
from contextlib import redirect_stdout
from typing import Any, TextIO

import click

from zeitnot.bot.cli.options import json_option
from zeitnot.bot.server.app import serve
from zeitnot.bot.server.config import DEFAULT_HOST, DEFAULT_PORT
from zeitnot.bot.support.processes.signals import STOP_SIGNALS

logger = logging.getLogger(__name__)


@click.command("serve")
@click.option("--config", metavar="FILE", help="A TOML file whose [server] section sets up a competition.")
@click.option("--host", help=f"Any but loopback needs ZEITNOT_ACCESS_KEY.  [default: {DEFAULT_HOST}]")
@click.option("--port", type=int, help=f"0 takes any free port.  [default: {DEFAULT_PORT}]")
@click.option("--game", multiple=True, metavar="FILE", help="Also offer the game in this .py file. Can be repeated.")
@click.option("--database", metavar="FILE", help="Where to keep names and matches.  [default: in the data folder]")
@click.option("--tls-cert", metavar="FILE", help="A PEM certificate chain, to serve wss://.")
@click.option("--tls-key", metavar="FILE", help="Its private key, if that is in a file of its own.")
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Run a match server and its page until Ctrl-C. Live matches go on when it is started again."""
    output = sys.stdout
    with redirect_stdout(sys.stderr):  # for what users' games print
        asyncio.run(_run(options, output, as_json))


async def _run(options: dict[str, Any], output: TextIO, as_json: bool) -> None:
    async with serve(**options) as server:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()

        def on_signal(number: int, frame: object) -> None:
            signal.signal(number, signal.SIG_DFL)  # a second one ends the process at once, which loses nothing
            loop.call_soon_threadsafe(stop.set)

        for number in STOP_SIGNALS:
            signal.signal(number, on_signal)
        # With thousands of connections, the collector's pauses are most of the slowest moves' delay.
        gc.freeze()
        gc.set_threshold(10_000)
        logger.info("Matches are kept in %s", server.database)
        text = f"Listening on {server.url}\nWatch and play at {server.page}"
        click.echo(json.dumps({"url": server.url, "page": server.page}) if as_json else text, file=output)
        await stop.wait()
