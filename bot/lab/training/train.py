"""Learns an evaluation in rounds: play with the weights so far, then fit new ones to the games."""

import array
import contextlib
import itertools
import json
import logging
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zeitnot.bot.engine.agents.files import digest_of
from zeitnot.bot.lab.training import regression
from zeitnot.bot.lab.training.features import FeatureModel
from zeitnot.bot.lab.training.other_run import other_run_error
from zeitnot.bot.lab.training.processes import process_pool
from zeitnot.bot.lab.training.selfplay import SelfPlay, SelfPlayGame, labels, to_label
from zeitnot.bot.lab.training.teacher import close_teachers
from zeitnot.bot.search.alphabeta.search import AlphaBeta
from zeitnot.bot.support.output_files import write_file
from zeitnot.games.game import has_chance
from zeitnot.games.kit.fast_game import FastGame
from zeitnot.games.kit.model import Model
from zeitnot.games.loading.spec import GameSpec
from zeitnot.games.moves import play_text

logger = logging.getLogger(__name__)

FOLDER_VERSION = 1
FIRST_ROUND = 500  # games. Each later round doubles the total
BATCH = 50  # games
TEACHER_BATCH = 5  # games, which take far longer
HELD_OUT = 20  # one game in this many
STALE_SHARE = 1 / 8  # a fit leaves out the oldest games, whose labels came from the weakest weights


@dataclass(frozen=True)
class Fit:
    """Errors are roots of mean squares, in the units of the labels, and None where no position counts."""

    games: int
    positions: int
    training_error: float | None
    held_out_error: float | None
    baseline_error: float | None  # held out, of an evaluation that always says 0
    solved_error: float | None  # held out, on the positions with exact scores

    def __str__(self) -> str:
        errors = {
            "in training": self.training_error,
            "held out": self.held_out_error,
            "held out and solved": self.solved_error,
            "held out with no weights": self.baseline_error,
        }
        listed = ", ".join(f"{error:.3g} {name}" for name, error in errors.items() if error is not None)
        return f"After {self.games:,} games, fitted to {self.positions:,} positions. Error: {listed}."


class TrainingFolder:
    """The folder of one run: a line of settings and then a line for each game, and the weights after each round."""

    def __init__(self, folder: Path, settings: dict[str, object]) -> None:
        self.path = folder
        self._games_file = folder / "games.jsonl"
        header = json.dumps({"version": FOLDER_VERSION, **settings}) + "\n"
        folder.mkdir(exist_ok=True)
        if not self._holds_games():  # a run that failed before its first game must not block its correction
            write_file(self._games_file, header.encode())
        with self._games_file.open("rb+") as file:
            if (found := file.readline()) != header.encode():
                raise other_run_error(folder, f"another run, {found.decode(errors='replace').strip():.200}")
            lengths = [len(line) for line in file if line.endswith(b"\n")]
            file.truncate(len(found) + sum(lengths))  # a killed run may have left half a line
        self.count = len(lengths)

    def _holds_games(self) -> bool:
        if not self._games_file.exists():
            return False
        with self._games_file.open("rb") as file:
            return bool(file.readline() and file.readline())

    def add(self, games: list[SelfPlayGame]) -> None:
        with self._games_file.open("ab") as file:
            file.writelines(json.dumps(vars(game), separators=(",", ":")).encode() + b"\n" for game in games)
        self.count += len(games)

    def read(self, numbers: range) -> Iterator[tuple[int, SelfPlayGame]]:
        with self._games_file.open("rb") as file:
            for number, line in zip(numbers, itertools.islice(file, numbers.start + 1, None), strict=False):
                try:
                    yield number, SelfPlayGame(**json.loads(line))
                except (ValueError, TypeError):
                    raise ValueError(f"line {number + 2} of {self._games_file} is damaged") from None


def model_for(spec: GameSpec, features: Path | None) -> Model:
    game = spec.create()
    AlphaBeta(depth=1).prepare(game)
    if has_chance(game):
        raise ValueError(f"cannot train an evaluation for {spec.name}, which has chance")
    model = FeatureModel(features.resolve()) if features else game.trainable() if isinstance(game, FastGame) else None
    if model is None:
        raise ValueError(f"{spec.name} has no built-in weights to train; give a file of your own with --features")
    with contextlib.redirect_stdout(sys.stderr):
        model.terms(game)  # so that a faulty file fails before any game is played
    return model


def agents_of(model: Model, features: Path | None, out: Path) -> tuple[str, str]:
    """The words of the agent that plays the fit in `out`, and of the one that the training started from."""
    if features is None:
        return f"alphabeta:eval={out}", "default"
    assert isinstance(model, FeatureModel)
    return model.agent_of(out), model.agent_of(features) if model.has_evaluation else "alphabeta"


def require_suffix(out: Path, suffix: str) -> None:
    if out.suffix.lower() != suffix:
        raise ValueError(f"the name of the output must end in {suffix}, and {out.name} does not")


def fit_weights(
    spec: GameSpec,
    model: Model,
    out: Path,
    *,
    games: int,
    depth: int,
    seed: int,
    workers: int,
    teacher: str | None,
    on_games: Callable[[int], None],
    on_fit: Callable[[Fit], None],
) -> Fit:
    """Writes the weights to `out`, and keeps its work beside it. Called again, it goes on from where it was."""
    require_suffix(out, model.suffix)
    settings = {"game": spec.text, "model": model.name, "depth": depth, "seed": seed}
    if teacher is not None:
        settings |= {"teacher": teacher, "teacher_files": digest_of([teacher])[:12]}
    folder = TrainingFolder(out.resolve().with_name(f"{out.name}.training"), settings)
    evaluation, total = model.first_evaluation, min(FIRST_ROUND, games)
    model_settings = model.outcome_scale, model.opening_plies, model.random_share, model.decisive
    batch = BATCH if teacher is None else TEACHER_BATCH
    breaks_ties = isinstance(model, FeatureModel) and teacher is None  # built-in weights are fine enough
    with mapper(workers) as run_all, contextlib.redirect_stdout(sys.stderr):
        while True:
            batches = [range(start, min(start + batch, total)) for start in range(folder.count, total, batch)]
            self_play = SelfPlay(spec.word, evaluation, depth, seed, *model_settings, breaks_ties, teacher)
            for played in run_all(self_play.play, batches):
                folder.add(played)
                on_games(folder.count)
            weights_file = folder.path / f"after-{total}{model.suffix}"
            if total == games or not weights_file.exists():
                content, fit = _fit_round(spec, model, folder, total, has_teacher=teacher is not None)
                write_file(weights_file, content)
                write_file(out, content)
                on_fit(fit)
                if total == games:
                    return fit
            evaluation, total = os.fspath(weights_file), min(2 * total, games)


@contextlib.contextmanager
def mapper(workers: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` that runs on that many processes."""
    if workers <= 1:
        try:
            yield map
        finally:
            close_teachers()
        return
    with process_pool(workers) as pool:
        yield pool.map


def _score_curve(
    spec: GameSpec, model: Model, games: Iterator[tuple[int, SelfPlayGame]]
) -> regression.ScoreCurve | None:
    """What a teacher's scores have been worth in these games, in the units of the labels."""
    scores, results = array.array("d"), array.array("d")
    for _, played in games:
        if played.outcome is None:
            continue
        game, result = spec.create(), to_label(model, model.outcome_scale * played.outcome)
        for ply, move in enumerate(played.moves[: played.solved_from]):
            if (score := played.scores[ply]) is not None and ply not in played.random_plies:
                scores.append(score)
                results.append(-result if game.to_move() else result)
            play_text(game, move)
    return regression.ScoreCurve.fit(scores, results)


def _fit_round(
    spec: GameSpec, model: Model, folder: TrainingFolder, total: int, has_teacher: bool
) -> tuple[bytes, Fit]:
    """The content of the file of weights after `total` games, and how well they fit."""
    numbers = range(0 if has_teacher else int(STALE_SHARE * total), total)
    curve = _score_curve(spec, model, folder.read(numbers)) if has_teacher else None
    if has_teacher and curve is None:
        logger.info("The teacher gives no scores that foretell the results, so the results alone count.")
    fitted, held_out, solved = ([regression.Samples() for _ in range(model.stages)] for _ in range(3))
    model.begin_fit()
    number, has_prior = 0, model.prior() is not None  # a prior plays the first round, in the right units
    for number, played in folder.read(numbers):
        game, seats, all_terms = spec.create(), [], []
        for move in played.moves:
            seats.append(game.to_move())
            all_terms.append(model.terms(game))
            play_text(game, move)
        is_held_out = number % HELD_OUT == HELD_OUT - 1
        trusts_search = curve is not None if has_teacher else has_prior or number >= FIRST_ROUND
        backward = labels(played, seats, model, trusts_search, curve.result_of if curve else None)
        for ply, label in zip(reversed(range(len(seats))), backward, strict=True):
            if (terms := all_terms[ply]) is not None and label is not None:
                (held_out if is_held_out else fitted)[terms[0]].add(terms, label)
                if is_held_out and ply >= played.solved_from:
                    solved[terms[0]].add(terms, label)
    if not any(fitted):
        raise ValueError("there is nothing to fit: no game came to an end, or no position had a feature")
    weights = regression.fit(model, fitted)
    return model.export(weights), Fit(
        games=number + 1,
        positions=sum(len(samples.labels) for samples in fitted),
        training_error=regression.error(model, fitted, weights),
        held_out_error=regression.error(model, held_out, weights),
        baseline_error=regression.error(model, held_out, None),
        solved_error=regression.error(model, solved, weights),
    )
