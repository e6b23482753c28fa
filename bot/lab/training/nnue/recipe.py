"""What the fit of an NNUE needs to know about one game, and where its positions come from."""

import random
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from zeitnot.games.networks.nnue_layout import NnueLayout


@dataclass(frozen=True)
class Recipe(ABC):
    """The fields of a subclass are the settings that a run must keep to."""

    layout: ClassVar[NnueLayout]
    squares: ClassVar[int]
    payoff_scale: ClassVar[float]  # a score, in hundredths, is fitted as the payoff tanh(score / payoff_scale)
    top_rate: ClassVar[float]  # of Adam
    shrinking: ClassVar[float]  # of each weight at a step, times the rate
    # The games that are played before the first fit. Each later round doubles the total. None is for a single round.
    first_round: ClassVar[int | None] = None

    @staticmethod
    @abstractmethod
    def list_rows(squares: np.ndarray, side: int, active: np.ndarray) -> int:
        """A `RowLister`."""

    @abstractmethod
    def play(self, count: int, rng: random.Random, network: Path | None) -> np.ndarray:
        """The positions of that many games, from `pack`. `network` is the fit of the last round."""

    @abstractmethod
    def pieces_of(self, boards: list[str]) -> np.ndarray:
        """For each board as the game's `board()` gives it, the codes from 0 to 15 that `list_rows` takes."""

    @property
    def position_type(self) -> np.dtype[np.void]:
        """Each byte of `squares` holds the pieces of two, the first in its low bits. The score is for `side`."""
        return np.dtype([("squares", "u1", self.squares // 2), ("score", "<i2"), ("side", "u1")])

    def pack(self, boards: list[str], scores: list[int], sides: list[int]) -> np.ndarray:
        """Each board counts once."""
        pieces = self.pieces_of(boards)
        positions = np.empty(len(boards), self.position_type)
        positions["squares"] = pieces[:, ::2] | pieces[:, 1::2] << 4
        positions["score"], positions["side"] = scores, sides
        _, firsts = np.unique(positions["squares"].copy().view(f"V{self.squares // 2}"), return_index=True)
        return positions[firsts]
