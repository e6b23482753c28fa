"""Fits the priors of Go to what the search chooses against itself: `python -m zeitnot.bot.lab.training.go_priors FILE`.

The games are played with the shipped weights, `games/go/priors.weights`. To ship the new ones, write them there.
"""

import array
import random
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
import numpy as np
from scipy import optimize

from zeitnot.bot.lab.training.regression import Samples
from zeitnot.bot.search.mcts.search import MonteCarlo
from zeitnot.bot.support.output_files import write_file
from zeitnot.games.go.features import FEATURES
from zeitnot.games.go.priors import LAYOUT, SMALL_BOARD_FILE
from zeitnot.games.go.rules import Go
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.model import Weights, read_weights

DECIDED = 0.75  # a score beyond which any move will do, so that the choice teaches nothing
SHRINKING = 1.0  # what a squared weight adds to the loss
ITERATIONS = 40


class Choices:
    """Positions, as a row of features for each move, with the share of the search's favour that the move got."""

    def __init__(self) -> None:
        self.starts = array.array("i")  # each position's first row
        self.rows = Samples()  # labelled with the shares

    def add(self, game: Go, visits: Mapping[str, int]) -> None:
        """The visits are squared, as a short search gives some to moves that it then rejects."""
        moves = game.move_features()
        if total := sum(visits.get(move, 0) ** 2 for move in moves):
            self.starts.append(len(self.rows.labels))
            for move, features in moves.items():
                self.rows.add((0, features, None), visits.get(move, 0) ** 2 / total)


def play_game(choices: Choices, size: int, nodes: int, rng: random.Random) -> None:
    game, search = Go(size=size), MonteCarlo(nodes=nodes, memory=32, policy=str(SMALL_BOARD_FILE))
    game.use_priors(read_weights(SMALL_BOARD_FILE))  # or a large board would list its patterns among the features
    for _ in range(2):
        game.play(rng.choice(game.legal_moves()[:-1]))
    while choice := search.search(game.copy(), Control(seed=rng.getrandbits(32))):
        if choice.move == "pass" or abs(choice.score or 0) > DECIDED or search.tree is None:
            return
        choices.add(game, {move: visits for move, _, visits, _ in search.tree.branches(0)})
        game.play(choice.move)


def fit(choices: Choices) -> list[float]:
    """The weights under which the choices are likeliest, if a move's odds are the exponential of their sum."""
    if not choices.starts:
        raise ValueError("the games had no position to learn from; give more games, or a larger board")
    rows = choices.rows.matrix(FEATURES, np.ones(len(choices.rows)))
    starts, shares = np.asarray(choices.starts), np.asarray(choices.rows.labels)
    counts = np.diff(starts, append=len(shares))
    scale = (rows.T @ (shares + np.repeat(1 / counts, counts)) / 2 + 2 * SHRINKING) ** -0.5  # so rare ones keep up

    def loss(scaled: Any) -> tuple[float, Any]:
        weights = scaled * scale
        sums = rows @ weights
        odds = np.exp(sums)
        totals = np.add.reduceat(odds, starts)
        slope = rows.T @ (odds / np.repeat(totals, counts) - shares) + 2 * SHRINKING * weights
        return np.log(totals).sum() - shares @ sums + SHRINKING * weights @ weights, slope * scale

    found = optimize.minimize(loss, np.zeros(FEATURES), jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS})
    return [float(weight) for weight in found.x * scale]


def export(weights: list[float]) -> bytes:
    return Weights.of_integers(LAYOUT, [round(100 * weight) for weight in weights]).to_bytes()


@click.command(help=__doc__)
@click.argument("file", type=click.Path(dir_okay=False, writable=True, path_type=Path))
@click.option("--games", type=click.IntRange(1), default=1000, show_default=True)
@click.option("--size", type=click.IntRange(5, 19), default=9, show_default=True)
@click.option("--nodes", type=click.IntRange(10), default=1000, show_default=True, help="Simulations for each move.")
@click.option("--seed", type=int, default=0, show_default=True)
def main(file: Path, games: int, size: int, nodes: int, seed: int) -> None:
    if not file.parent.is_dir():
        raise click.UsageError(f"cannot write {file}: its folder does not exist")
    choices, rng = Choices(), random.Random(seed)
    for _ in range(games):
        play_game(choices, size, nodes, rng)
    try:
        write_file(file, export(fit(choices)))
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    click.echo(f"Fitted {FEATURES} weights to {len(choices.starts)} positions, and wrote {file}.")


if __name__ == "__main__":
    main()
