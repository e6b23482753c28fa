"""`zeitnot train`."""

import dataclasses
from typing import Any

import click

from zeitnot.bot.cli.options import game_option, json_option, report
from zeitnot.bot.lab.training.result import TrainingResult
from zeitnot.bot.lab.training.run import (
    DEFAULT_DEPTH,
    DEFAULT_EPOCHS,
    DEFAULT_GAMES,
    DEFAULT_MINUTES,
    DEFAULT_NNUE_GAMES,
    DEFAULT_RECORDS,
    MAX_DEPTH,
    MAX_EPOCHS,
    MAX_POOL,
    train,
)

FILE = click.Path(dir_okay=False)


@click.command("train")
@game_option
@click.option("--network", is_flag=True, help="Learn a network from the rules alone.")
@click.option("--minutes", type=float, help=f"For --network: the time to take, in all.  [default: {DEFAULT_MINUTES}]")
@click.option("--nnue", is_flag=True, help="Learn the network of checkers, or that of chess from a UCI --teacher.")
@click.option(
    "--epochs",
    type=click.IntRange(1, MAX_EPOCHS),
    help=f"For --nnue: passes over the positions.  [default: {DEFAULT_EPOCHS}]",
)
@click.option("--records", type=click.Path(), help="Learn the priors of Go from this SGF file, or folder of them.")
@click.option("--features", type=FILE, help="A .py file with features(game). Without it, the game's own weights.")
@click.option("--teacher", metavar="AGENT", help="The agent that plays the games and labels their positions.")
@click.option("--out", type=FILE, help="The file to write.  [default: GAME.weights, or FEATURES_fitted.py]")
@click.option(
    "--games",
    type=click.IntRange(1),
    help=f"Games to learn from, in all.  [default: {DEFAULT_GAMES}, with --nnue {DEFAULT_NNUE_GAMES},"
    f" with --records {DEFAULT_RECORDS}]",
)
@click.option(
    "--depth", type=click.IntRange(1, MAX_DEPTH), help=f"Of the search in self-play.  [default: {DEFAULT_DEPTH}]"
)
@click.option("--seed", type=int, default=0, show_default=True, help="The same seed gives the same weights.")
@click.option("--workers", type=click.IntRange(1, MAX_POOL), help="Processes that play.  [default: one for each core]")
@click.option("--cluster", metavar="ADDRESS", help="For --network: play on the Dask cluster whose scheduler is there.")
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Learn an evaluation from self-play. Run it again to go on from where it stopped, or with more games."""
    result = train(**options)
    report(result, "\n".join([_describe_fit(result), result.verdict, _advice(result)]), as_json)


def _describe_fit(result: TrainingResult) -> str:
    if "curve" in result:
        learnt = f"After {result.games:,} games, learnt from {result.positions:,} positions."
        return f"{learnt} The curve is in {result.curve}"
    from zeitnot.bot.lab.training.train import Fit  # which needs NumPy

    return str(Fit(**{field.name: result[field.name] for field in dataclasses.fields(Fit)}))


def _advice(result: TrainingResult) -> str:
    if result.agent == result.fitted_agent:
        return f"Wrote {result.out}. Play it with --agent {result.agent}"
    return f"Wrote {result.out}, but it did not beat the start. Keep to --agent {result.agent}"
