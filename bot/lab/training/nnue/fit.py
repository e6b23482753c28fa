"""Plays the games that a run still lacks, and fits the network to all of them."""

import functools
import logging
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from zeitnot.bot.lab.training.nnue.folder import PositionFolder, batches_of
from zeitnot.bot.lab.training.nnue.learner import NnueLearner
from zeitnot.bot.lab.training.nnue.recipe import Recipe
from zeitnot.bot.lab.training.train import Fit, mapper, require_suffix
from zeitnot.bot.support.output_files import open_output, write_file
from zeitnot.games.kit.model import SUFFIX

logger = logging.getLogger(__name__)

SAMPLE = 1_000_000  # of the fitted positions, for the training error


def fit_nnue(
    recipe: Recipe, out: Path, *, games: int, epochs: int, seed: int, workers: int, on_games: Callable[[int], None]
) -> Fit:
    """Writes the network to `out`, and keeps its work beside it. Called again, it goes on from where it was."""
    require_suffix(out, SUFFIX)
    folder = PositionFolder(out.resolve().with_name(f"{out.name}.training"), recipe, seed)
    folder.open()
    network, total = None, min(recipe.first_round or games, games)
    while True:
        _play_missing(folder, batches_of(total), network, workers, on_games)
        network = folder.path / f"after-{total}{SUFFIX}"
        if total == games or not network.exists():
            content, fit = _fit_round(folder, total, epochs)
            write_file(out, content)
            if total == games:
                return fit
            write_file(network, content)
            logger.info(fit)
        total = min(2 * total, games)


def _play_missing(
    folder: PositionFolder, batches: list[range], network: Path | None, workers: int, on_games: Callable[[int], None]
) -> None:
    missing = [batch for batch in batches if not folder.file_of(batch).exists()]
    played = sum(map(len, batches)) - sum(map(len, missing))
    with mapper(min(workers, len(missing))) as run_all:
        for batch, _ in zip(missing, run_all(functools.partial(folder.play, network), missing), strict=True):
            played += len(batch)
            on_games(played)


def _fit_round(folder: PositionFolder, games: int, epochs: int) -> tuple[bytes, Fit]:
    """The content of the network's file after that many games, and how well it fits."""
    batches = batches_of(games)
    held_out = np.array(folder.read(batches.pop())) if len(batches) > 1 else np.empty(0)
    positions = np.concatenate([folder.read(batch) for batch in batches])
    if not len(positions):
        raise ValueError("there is nothing to fit: no quiet position was scored")
    positions = positions[_generator(folder.seed, "order").permutation(len(positions))]
    learner = _learn(folder.recipe, positions, epochs, folder.seed, folder.path / f"fit-{games}-{epochs}.npz")
    return learner.export(), Fit(
        games=games,
        positions=len(positions),
        training_error=learner.error(positions[:SAMPLE]),
        held_out_error=learner.error(held_out) if len(held_out) else None,
        baseline_error=learner.baseline_error(held_out) if len(held_out) else None,
        solved_error=None,
    )


def _learn(recipe: Recipe, positions: np.ndarray, epochs: int, seed: int, checkpoint: Path) -> NnueLearner:
    learner = NnueLearner(recipe, _generator(seed, "weights"))
    done = _restore(learner, checkpoint) if checkpoint.exists() else 0
    for epoch in range(done, epochs):
        error = learner.learn(positions, epoch, epochs, _generator(seed, f"epoch {epoch}"))
        with open_output(checkpoint) as file:
            np.savez(file, *learner.state, done=epoch + 1)
        logger.info("Epoch %d of %d, over %s positions. Error: %.4f", epoch + 1, epochs, f"{len(positions):,}", error)
    return learner


def _restore(learner: NnueLearner, checkpoint: Path) -> int:
    """Returns the number of epochs that are done."""
    try:
        with np.load(checkpoint) as saved:
            for index, part in enumerate(learner.state):
                part[:] = saved[f"arr_{index}"]
            return int(saved["done"])
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
        raise ValueError(f"{checkpoint} is damaged; delete it, and the fit starts again") from None


def _generator(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng(list(f"{seed} {purpose}".encode()))
