"""Fits the network to scored positions, by Adam with weight decay."""

import math

import numpy as np

from zeitnot.bot.lab.training.nnue.gradients import PAYOFF_SCALE, adam_step, add_gradients, round_rows
from zeitnot.games.chess import nnue_layout as layout
from zeitnot.games.chess.nnue_layout import BIASES_START, BUCKETS, OUTPUTS_START, ROWS, UNITS, WEIGHT_COUNT
from zeitnot.games.kit.model import Weights

STEP_POSITIONS = 4096
TOP_RATE = 0.0015  # the rate rises to this over the first steps, and then falls in a line to 0
RISING_STEPS = 200
SHRINKING = 0.1  # of each weight at a step, times the rate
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

    def __init__(self, rng: np.random.Generator) -> None:
        sizes = OUTPUTS_START, BIASES_START - OUTPUTS_START, WEIGHT_COUNT - BIASES_START
        self.state = [_aligned_zeros(4 * size, np.float32).reshape(4, size) for size in sizes]
        rows, outputs, _ = self.state
        rows[0] = rng.normal(0, 0.04, sizes[0])
        rows[0, -UNITS:] = 0.2  # so that every unit starts out active
        outputs[0] = np.tile(rng.normal(0, 0.05, 2 * UNITS), BUCKETS)
        self._rounded = _aligned_zeros((ROWS + 1) * UNITS, np.int16)

    def learn(self, positions: np.ndarray, epoch: int, epochs: int, rng: np.random.Generator) -> float:
        """One pass over the positions, which are in random order. Returns the error that it met on the way."""
        starts = rng.permutation(range(0, len(positions), STEP_POSITIONS))
        limits = layout.MAX_ROW_WEIGHT / layout.ROW_ONE, layout.MAX_OUTPUT_WEIGHT / layout.OUTPUT_ONE, MAX_BIAS
        total = 0.0
        for step, start in enumerate(starts, epoch * len(starts)):
            total += self._add_gradients(positions[start : start + STEP_POSITIONS])
            rate = TOP_RATE * min((step + 1) / RISING_STEPS, 1) * (1 - step / (epochs * len(starts)))
            for part, limit in zip(self.state, limits, strict=True):
                adam_step(part, rate, SHRINKING, limit)
        return math.sqrt(total / len(positions))

    def error(self, positions: np.ndarray) -> float:
        """The root mean square, in payoffs from -1 to 1."""
        total = self._add_gradients(positions)
        for part in self.state:
            part[1] = 0
        return math.sqrt(total / len(positions))

    def export(self) -> bytes:
        ones = layout.ROW_ONE, layout.OUTPUT_ONE, layout.OUTPUT_SCORE
        numbers = np.concatenate([np.rint(part[0] * one) for part, one in zip(self.state, ones, strict=True)])
        return Weights(layout.NNUE_LAYOUT, numbers.astype("<i2").tobytes()).to_bytes()

    def _add_gradients(self, positions: np.ndarray) -> float:
        rows, outputs, biases = self.state
        round_rows(rows[0], self._rounded)
        by_bucket = outputs.reshape(4, BUCKETS, 2, UNITS)
        weights = self._rounded.reshape(-1, UNITS), by_bucket[0], biases[0]
        return float(add_gradients(positions, *weights, rows[1].reshape(-1, UNITS), by_bucket[1], biases[1]))


def baseline_error(positions: np.ndarray) -> float:
    """That of an evaluation that always says 0."""
    return math.sqrt(np.mean(np.tanh(positions["score"] / PAYOFF_SCALE) ** 2))
