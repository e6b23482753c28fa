"""`zeitnot demo`."""

import asyncio
import logging
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

import click

from zeitnot.bot.cli.displays.scoreboard import Scoreboard
from zeitnot.bot.cli.displays.wording import describe_summary
from zeitnot.bot.cli.options import TIME_HELP, agent_option, game_option, json_option, report
from zeitnot.bot.ladders.base import LadderSettings
from zeitnot.bot.ladders.match_server.adapter import ZeitnotLadder
from zeitnot.bot.player.app import ready_player
from zeitnot.bot.server.app import serve
from zeitnot.bot.support.summary import Summary
from zeitnot.bot.support.tasks import cancel_and_wait
from zeitnot.games.kit.build import COMPILED
from zeitnot.games.loading.spec import GameSpec, parse_game
from zeitnot.protocol.clock import TimeControl


@click.command("demo")
@game_option
@click.option("--time", default="5+0.05", show_default=True, help=TIME_HELP)
@click.option("--games", type=int, default=1, show_default=True)
@agent_option
@click.option("--opponent", default="default", show_default=True, metavar="AGENT", help="The second bot's agent.")
@json_option
def command(game: str, time: str, games: int, agent: str, opponent: str, as_json: bool) -> None:
    """Watch two bots play on a local server, over real sockets."""
    if not logging.getLogger("zeitnot").isEnabledFor(logging.DEBUG):
        logging.getLogger("zeitnot").setLevel(logging.WARNING)  # the scoreboard says it all
    summary = asyncio.run(_demo(parse_game(game), TimeControl.parse(time), games, {"ada": agent, "bob": opponent}))
    report(summary | {"compiled": COMPILED}, f"ada played {describe_summary(summary)}", as_json)


async def _demo(spec: GameSpec, time: TimeControl, games: int, agents: dict[str, str]) -> Summary:
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        offered = [] if spec.is_built_in else [spec.word]
        server = await stack.enter_async_context(serve(port=0, game=offered, database=folder / "server.sqlite3"))
        board = Scoreboard(spec, f"{spec.text} at {time} on {server.url}, {'compiled' if COMPILED else 'uncompiled'}")
        players = []
        for name, agent in agents.items():
            ladder = ZeitnotLadder(LadderSettings(url=server.url, games=[spec], name=name, time=time))
            players.append(await stack.enter_async_context(ready_player(ladder, agent, games=games, observers=[board])))
        stack.enter_context(board.shown())
        runs = [asyncio.create_task(player.run()) for player in players]
        try:
            return (await asyncio.gather(*runs))[0]
        finally:
            await cancel_and_wait(runs)
