"""The folder of one run: its settings, and a file of positions for each batch of games."""

import json
import random
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from zeitnot.bot.lab.training.nnue.recipe import Recipe
from zeitnot.bot.lab.training.other_run import other_run_error
from zeitnot.bot.support.output_files import open_output, write_file

FOLDER_VERSION = 1
BATCH = 1000  # games


@dataclass(frozen=True)
class PositionFolder:
    path: Path
    recipe: Recipe
    seed: int

    def open(self) -> None:
        settings = json.dumps({"version": FOLDER_VERSION, "kind": "nnue", **asdict(self.recipe), "seed": self.seed})
        file = self.path / "settings.json"
        self.path.mkdir(exist_ok=True)
        if all(entry == file for entry in self.path.iterdir()):  # a run that failed at once must not block the next
            write_file(file, settings)
        if (found := file.read_text(errors="replace") if file.exists() else "of another kind") != settings:
            raise other_run_error(self.path, f"another run, {found:.200}")

    def file_of(self, games: range) -> Path:
        return self.path / f"games-{games.start}-{games.stop}.npy"

    def play(self, network: Path | None, games: range) -> None:
        """A batch is the same whichever process plays it."""
        positions = self.recipe.play(len(games), random.Random(f"{self.seed} {games.start}"), network)
        with open_output(self.file_of(games)) as file:
            np.save(file, positions)

    def read(self, games: range) -> np.ndarray:
        try:
            positions: np.ndarray = np.load(self.file_of(games), mmap_mode="r")
            if positions.dtype == self.recipe.position_type and positions.ndim == 1:
                return positions
        except (ValueError, EOFError):
            pass
        raise ValueError(f"{self.file_of(games)} is damaged; delete it, and its games are played again")


def batches_of(games: int) -> list[range]:
    return [range(start, min(start + BATCH, games)) for start in range(0, games, BATCH)]
