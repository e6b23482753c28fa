"""Fits the network to scored positions, by Adam with weight decay."""

import math

import numpy as np

from zeitnot.bot.lab.training.nnue.gradients import adam_step, add_gradients, round_rows
from zeitnot.bot.lab.training.nnue.recipe import Recipe
from zeitnot.games.kit.model import Weights
from zeitnot.games.networks.nnue_layout import (
    BUCKETS,
    MAX_OUTPUT_WEIGHT,
    MAX_ROW_WEIGHT,
    OUTPUT_ONE,
    OUTPUT_SCORE,
    ROW_ONE,
    UNITS,
)

STEP_POSITIONS = 4096
RISING_STEPS = 200  # the rate rises to its top over these, and then falls in a line to 0
MAX_BIAS = 2.0
CACHE_LINE = 64  # bytes


def _aligned_zeros(count: int, kind: type) -> np.ndarray:
    """The fit takes far longer if its vectors straddle cache lines."""
    size = count * np.dtype(kind).itemsize
    block = np.zeros(size + CACHE_LINE, np.uint8)
    start = -block.ctypes.data % CACHE_LINE
    return block[start : start + size].view(kind)


class NnueLearner:
    """`state` is all that a fit needs to go on: for rows, outputs and biases, the four arrays of `adam_step`."""

    def __init__(self, recipe: Recipe, rng: np.random.Generator) -> None:
        self._recipe = recipe
        sizes = recipe.layout.outputs_start, BUCKETS * 2 * UNITS, BUCKETS
        self.state = [_aligned_zeros(4 * size, np.float32).reshape(4, size) for size in sizes]
        rows, outputs, _ = self.state
        rows[0] = rng.normal(0, 0.04, sizes[0])
        rows[0, -UNITS:] = 0.2  # so that every unit starts out active
        outputs[0] = np.tile(rng.normal(0, 0.05, 2 * UNITS), BUCKETS)
        self._rounded = _aligned_zeros(sizes[0] + UNITS, np.int16)

    def learn(self, positions: np.ndarray, epoch: int, epochs: int, rng: np.random.Generator) -> float:
        """One pass over the positions, which are in random order. Returns the error that it met on the way."""
        starts = rng.permutation(range(0, len(positions), STEP_POSITIONS))
        limits = MAX_ROW_WEIGHT / ROW_ONE, MAX_OUTPUT_WEIGHT / OUTPUT_ONE, MAX_BIAS
        total = 0.0
        for step, start in enumerate(starts, epoch * len(starts)):
            total += self._add_gradients(positions[start : start + STEP_POSITIONS])
            rate = self._recipe.top_rate * min((step + 1) / RISING_STEPS, 1) * (1 - step / (epochs * len(starts)))
            for part, limit in zip(self.state, limits, strict=True):
                adam_step(part, rate, self._recipe.shrinking, limit)
        return math.sqrt(total / len(positions))

    def error(self, positions: np.ndarray) -> float:
        """The root mean square, in payoffs from -1 to 1."""
        total = self._add_gradients(positions)
        for part in self.state:
            part[1] = 0
        return math.sqrt(total / len(positions))

    def baseline_error(self, positions: np.ndarray) -> float:
        """That of an evaluation that always says 0."""
        return math.sqrt(np.mean(np.tanh(positions["score"] / self._recipe.payoff_scale) ** 2))

    def export(self) -> bytes:
        ones = ROW_ONE, OUTPUT_ONE, OUTPUT_SCORE
        numbers = np.concatenate([np.rint(part[0] * one) for part, one in zip(self.state, ones, strict=True)])
        return Weights(self._recipe.layout.name, numbers.astype("<i2").tobytes()).to_bytes()

    def _add_gradients(self, positions: np.ndarray) -> float:
        rows, outputs, biases = self.state
        round_rows(rows[0], self._rounded)
        by_bucket = outputs.reshape(4, BUCKETS, 2, UNITS)
        weights = self._rounded.reshape(-1, UNITS), by_bucket[0], biases[0]
        gradients = rows[1].reshape(-1, UNITS), by_bucket[1], biases[1]
        game = self._recipe.list_rows, self._recipe.layout.bucket_pieces, self._recipe.payoff_scale
        return float(add_gradients(positions, *game, *weights, *gradients))
