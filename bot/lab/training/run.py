"""`train`: one run of either kind, with its closing match."""

import contextlib
import dataclasses
import logging
import math
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from zeitnot.bot.lab.matches.closing import MOVE_TIME, closing_match
from zeitnot.bot.lab.training.result import TrainingResult
from zeitnot.bot.lab.validation import check_count
from zeitnot.bot.objects.words import AgentLike, GameLike, agent_word, game_word
from zeitnot.bot.support.cores import usable_cores
from zeitnot.bot.support.output_files import output_path
from zeitnot.games.checkers.rules import Checkers
from zeitnot.games.chess.rules import Chess
from zeitnot.games.go.rules import Go
from zeitnot.games.loading.spec import GameSpec, parse_game
from zeitnot.games.loading.text_files import StrPath, typed_path

if TYPE_CHECKING:
    from zeitnot.bot.lab.training.nnue.recipe import Recipe
    from zeitnot.bot.lab.training.train import Fit

logger = logging.getLogger(__name__)

DEFAULT_MINUTES, DEFAULT_GAMES, DEFAULT_DEPTH = 10, 4000, 2
DEFAULT_NNUE_GAMES, DEFAULT_EPOCHS = 100_000, 20
DEFAULT_RECORDS = 20_000  # games
MAX_DEPTH, MAX_EPOCHS, MAX_NNUE_GAMES = 100, 10_000, 10**8
MAX_POOL = 61  # the most processes in a pool, on Windows
PROGRESS_SECONDS = 5.0
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# The closing match takes half as long as the training did, within these bounds, or ends after its share of games.
CLOSING_SECONDS = 30, 300
CLOSING_GAMES = 2, 1000
CLOSING_GAMES_SHARE = 0.2
GO_MOVE_TIME = "0.05/move"  # as one simulation on a large board takes long

NEEDED_OPTION = {"minutes": "network", "cluster": "network", "epochs": "nnue"}
REFUSED_OPTIONS = {
    "network": ("features", "games", "depth", "nnue"),
    "features": ("nnue",),
    "records": ("network", "nnue", "features", "teacher", "depth"),
}


def train(
    game: GameLike = "othello",
    *,
    network: bool = False,
    minutes: float | None = None,
    features: StrPath | None = None,
    teacher: AgentLike | None = None,
    out: StrPath | None = None,
    games: int | None = None,
    depth: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    nnue: bool = False,
    epochs: int | None = None,
    records: StrPath | None = None,
) -> TrainingResult:
    """Learn an evaluation from self-play. Called again with the same `out`, it goes on from where it stopped."""
    started = time.monotonic()
    flags = {"network": network, "nnue": nnue}
    values: dict[str, object] = {"minutes": minutes, "cluster": cluster, "epochs": epochs, "records": records}
    values |= {"features": features, "teacher": teacher, "games": games, "depth": depth}
    _check_together({name for name in flags if flags[name]} | {name for name in values if values[name] is not None})
    if epochs is not None:
        check_count("epochs", epochs, MAX_EPOCHS)
    if teacher is not None and depth is not None:
        raise ValueError("--depth does not go with --teacher, which has its own limits, as in alphabeta:depth=4")
    if minutes is not None and not 0 < minutes < math.inf:
        raise ValueError(f"--minutes must be a number above 0, not {minutes:g}")
    if callable(features):
        raise ValueError("features is the path of a .py file, because the fitted weights are written into a copy of it")
    for name, count, most in (("games", games, 2**62), ("depth", depth, MAX_DEPTH), ("workers", workers, MAX_POOL)):
        if count is not None:
            check_count(name, count, most)
    teacher_word = None if teacher is None else agent_word(teacher)
    with _as_value_errors(), _one_thread_each():
        if network:
            from zeitnot.bot.lab.training.network.run import NetworkRun

            spec, pool = parse_game(game_word(game)), min(usable_cores(), MAX_POOL)
            path = output_path(out or f"{_file_stem(spec)}-network.weights")
            minutes = minutes or DEFAULT_MINUTES
            return NetworkRun(spec, path, minutes, teacher_word, seed, workers, pool, cluster, started).train()
        files = [None if file is None else typed_path(file) for file in (features, out)]
        games = games or (DEFAULT_NNUE_GAMES if nnue else DEFAULT_GAMES if records is None else DEFAULT_RECORDS)
        run = WeightsRun(games, depth or DEFAULT_DEPTH, seed, workers, teacher_word, started)
        if nnue:
            return run.train_nnue(parse_game(game_word(game)), files[1], epochs or DEFAULT_EPOCHS)
        if records is not None:
            return run.train_priors(parse_game(game_word(game)), typed_path(records), files[1])
        return run.train(parse_game(game_word(game)), *files)


def _check_together(given: set[str]) -> None:
    """`given` has the names of the options."""
    for name, needed in NEEDED_OPTION.items():
        if name in given and needed not in given:
            raise ValueError(f"--{name} needs --{needed}")
    for name, refused in REFUSED_OPTIONS.items():
        for other in refused:
            if {name, other} <= given:
                raise ValueError(f"--{other} does not go with --{name}")


@dataclasses.dataclass
class WeightsRun:
    games: int
    depth: int
    seed: int
    workers: int | None
    teacher: str | None
    started: float  # on `time.monotonic`
    _shown: float = 0.0  # seconds into the run, when progress was last logged

    def train(self, spec: GameSpec, features: Path | None, out: Path | None) -> TrainingResult:
        from zeitnot.bot.lab.training.train import agents_of, fit_weights, model_for

        model = model_for(spec, features)
        out = out or (
            features.with_name(f"{features.stem}_fitted.py") if features else Path(_file_stem(spec) + model.suffix)
        )
        if out.resolve() in (spec.path, features and features.resolve()):
            raise ValueError(f"--out would overwrite {out}, which is the training's own input")
        fit = fit_weights(
            spec,
            model,
            output_path(out),
            games=self.games,
            depth=self.depth,
            seed=self.seed,
            workers=self._pool_size(),
            teacher=self.teacher,
            on_games=self._show_games,
            on_fit=logger.info,
        )
        return self._close(spec, out, fit, *agents_of(model, features, out))

    def train_nnue(self, spec: GameSpec, out: Path | None, epochs: int) -> TrainingResult:
        check_count("games", self.games, MAX_NNUE_GAMES)
        recipe = self._recipe_for(spec)
        from zeitnot.bot.lab.training.nnue.fit import fit_nnue

        out = out or Path(f"{recipe.layout.game}-nnue.weights")
        fit = fit_nnue(
            recipe,
            output_path(out),
            games=self.games,
            epochs=epochs,
            seed=self.seed,
            workers=self._pool_size(),
            on_games=self._show_games,
        )
        return self._close(spec, out, fit, f"alphabeta:eval={out}", "default")

    def _recipe_for(self, spec: GameSpec) -> "Recipe":
        kind = type(spec.create())
        if kind is Checkers:
            if self.teacher is not None:
                raise ValueError("--teacher does not go with --nnue in checkers, which learns from self-play")
            from zeitnot.bot.lab.training.nnue.checkers_games import CheckersRecipe

            return CheckersRecipe(self.depth)
        if kind is not Chess:
            raise ValueError(f"--nnue is for --game chess or checkers, not {spec.name}; --network learns any game")
        if self.teacher is None or not self.teacher.lower().startswith("uci:"):
            raise ValueError("--nnue needs a UCI engine as its teacher in chess, as in --teacher uci:stockfish")
        from zeitnot.bot.lab.training.nnue.chess_games import ChessRecipe

        return ChessRecipe(self.teacher)

    def train_priors(self, spec: GameSpec, records: Path, out: Path | None) -> TrainingResult:
        if type(spec.create()) is not Go:
            raise ValueError(f"--records is for --game go, not {spec.name}")
        from zeitnot.bot.lab.training.go_patterns import fit_patterns

        out = out or Path("go-patterns.weights")
        fit = fit_patterns(records, output_path(out), self.games, self.seed)
        return self._close(spec, out, fit, f"mcts:policy={out}", "default", GO_MOVE_TIME)

    def _close(
        self, spec: GameSpec, out: Path, fit: "Fit", fitted: str, start: str, clock: str = MOVE_TIME
    ) -> TrainingResult:
        seconds = _within(CLOSING_SECONDS, round(self._elapsed() / 2))
        games = _within(CLOSING_GAMES, round(CLOSING_GAMES_SHARE * self.games))
        logger.info("Wrote %s. It now plays %s, for up to %d s.", out, start, seconds)
        closing = closing_match(
            fitted, start, spec, seconds=seconds, games=games, time=clock, workers=self.workers, seed=self.seed
        )
        return TrainingResult(
            out=str(out),
            agent=closing.better,
            fitted_agent=fitted,
            start_agent=start,
            **dataclasses.asdict(fit),
            closing_games=closing.games,
            elo=closing.elo,
            elo_low=closing.elo_low,
            elo_high=closing.elo_high,
            verdict=str(closing),
            seconds=self._elapsed(),
        )

    def _pool_size(self) -> int:
        return self.workers or min(os.cpu_count() or 1, MAX_POOL)

    def _elapsed(self) -> float:
        return time.monotonic() - self.started

    def _show_games(self, played: int) -> None:
        if self._elapsed() - self._shown >= PROGRESS_SECONDS:
            self._shown = self._elapsed()
            logger.info("Played %s of %s games in %.0f s", f"{played:,}", f"{self.games:,}", self._shown)


def _file_stem(spec: GameSpec) -> str:
    """Windows allows no colon in a file's name, and an AGENT word would end at it."""
    return spec.name.replace(":", "-")


@contextlib.contextmanager
def _as_value_errors() -> Iterator[None]:
    """A missing library and a full disk are the user's to mend."""
    try:
        yield
    except ModuleNotFoundError as error:
        packages = "numba" if error.name == "numba" else "numpy scipy"
        raise ValueError(f"training needs {error.name}; install it with: pip install {packages}") from error
    except OSError as error:
        raise ValueError(f"cannot write {error.filename or 'the training folder'}: {error.strerror}") from error


@contextlib.contextmanager
def _one_thread_each() -> Iterator[None]:
    """Each worker has a core to itself. NumPy reads these variables as it is imported, which a game's file may do."""
    added = [variable for variable in THREAD_VARIABLES if variable not in os.environ]
    os.environ.update(dict.fromkeys(added, "1"))
    try:
        yield
    finally:
        for variable in added:
            os.environ.pop(variable, None)


def _within(bounds: tuple[int, int], number: int) -> int:
    return max(bounds[0], min(bounds[1], number))
