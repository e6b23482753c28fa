"""Fits a model's weights to labelled positions by least squares or logistic regression.

Only training imports NumPy and SciPy. In single precision, the solver would go astray on millions of positions.
"""

import array
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from zeitnot.games.kit.model import Model, Terms

MAX_ITERATIONS = 60
NEWTON_STEPS = 4  # for a model with a `lead_scale`. Any other is linear, and takes one
TOLERANCE = 1e-5  # of the gradient, as a share of the first
WIDTHS = [2 ** (step / 2) for step in range(-4, 11)]  # that `ScoreCurve` tries, in typical scores
LEAST_CORRELATION = 0.05  # of scores with results. Below it, the scores are noise


class Samples:
    """Labelled positions of one stage, as the rows of a sparse matrix."""

    def __init__(self) -> None:
        self.labels = array.array("f")
        self._ends = array.array("i", [0])
        self._indices = array.array("i")
        self._factors = array.array("d")

    def add(self, terms: Terms, label: float) -> None:
        _, indices, factors = terms
        self.labels.append(label)
        self._indices.extend(indices)
        self._ends.append(len(self._indices))
        if factors is not None:
            self._factors.fromlist(list(factors))

    def __len__(self) -> int:
        return len(self._indices)

    def matrix(self, size: int, ones: Any) -> Any:
        """It shares the memory of the samples, and of `ones` if the model has no factors."""
        factors = np.asarray(self._factors) if self._factors else ones[: len(self)]
        matrix = sparse.csr_array((len(self.labels), size), dtype=float)
        matrix.data, matrix.indices, matrix.indptr = factors, np.asarray(self._indices), np.asarray(self._ends)
        return matrix


def fit(model: Model, stages: list[Samples]) -> list[list[float]]:
    ones = np.ones(max(map(len, stages)), float)
    matrices = [samples.matrix(model.size, ones) for samples in stages]
    prior = np.array(model.prior() or np.zeros((model.stages, model.size)), float)
    offsets = np.zeros_like(prior)
    for _ in range(1 if model.lead_scale is None else NEWTON_STEPS):
        goal, curvatures = -_penalty_slope(model, offsets), []
        for stage, (matrix, samples) in enumerate(zip(matrices, stages, strict=True)):
            predicted = _predictions(model, matrix @ (prior[stage] + offsets[stage]))
            misses = np.asarray(samples.labels, float) - predicted
            if model.lead_scale is None:
                curvatures.append(np.ones_like(misses))
            else:  # of the cross-entropy, scaled so that near a lead of 0 it is the squared error of the score
                misses *= model.lead_scale
                curvatures.append(1 - np.square(predicted))
            goal[stage] += matrix.T @ misses
        offsets += _solve(model, matrices, curvatures, goal)
    weights: list[list[float]] = (prior + offsets).tolist()
    return weights


def _predictions(model: Model, scores: Any) -> Any:
    return scores if model.lead_scale is None else np.tanh(scores / model.lead_scale)


def _penalty_slope(model: Model, weights: Any) -> Any:
    result = model.shrinking * weights
    steps = model.smoothing * np.diff(weights, axis=0)
    result[1:] += steps
    result[:-1] -= steps
    return result


def _solve(model: Model, matrices: list[Any], curvatures: list[Any], goal: Any) -> Any:
    """The normal equations, by conjugate gradients, so that rare terms learn from the neighbouring stages."""
    transposes = [matrix.T for matrix in matrices]

    def normal(flat: Any) -> Any:
        weights = flat.reshape(goal.shape)
        result = _penalty_slope(model, weights)
        for stage, matrix in enumerate(matrices):
            result[stage] += transposes[stage] @ (curvatures[stage] * (matrix @ weights[stage]))
        return result.ravel()

    diagonal = np.array([_weighted_squares(*pair) for pair in zip(matrices, curvatures, strict=True)], float)
    solution, _ = linalg.cg(
        linalg.LinearOperator((goal.size, goal.size), normal, dtype=float),
        goal.ravel(),
        rtol=TOLERANCE,
        maxiter=MAX_ITERATIONS,
        M=_preconditioner(diagonal + model.shrinking, model.smoothing),
    )
    return solution.reshape(goal.shape)


def _weighted_squares(matrix: Any, row_weights: Any) -> Any:
    """The sum for each column."""
    squares = sparse.csr_array(matrix.shape, dtype=float)
    squares.data, squares.indices, squares.indptr = np.square(matrix.data), matrix.indices, matrix.indptr
    return squares.T @ row_weights


def _preconditioner(diagonal: Any, smoothing: float) -> Any:
    """Solves the problem as if each term stood alone. Along the stages it is then tridiagonal (Thomas's algorithm)."""
    diagonal[1:] += smoothing
    diagonal[:-1] += smoothing
    diagonal[diagonal == 0] = 1
    for stage in range(1, len(diagonal)):
        diagonal[stage] -= smoothing**2 / diagonal[stage - 1]
    inverse = 1 / diagonal

    def solve(flat: Any) -> Any:
        result = flat.reshape(inverse.shape) * inverse
        for stage in range(1, len(result)):
            result[stage] += smoothing * inverse[stage] * result[stage - 1]
        for stage in reversed(range(len(result) - 1)):
            result[stage] += smoothing * inverse[stage] * result[stage + 1]
        return result.ravel()

    return linalg.LinearOperator((inverse.size, inverse.size), solve, dtype=float)


def error(model: Model, stages: list[Samples], weights: list[list[float]] | None) -> float | None:
    """The root of the mean squared error, or None if there are no samples. No weights means all zero."""
    total, count = 0.0, sum(len(samples.labels) for samples in stages)
    for stage, samples in enumerate(stages):
        misses = np.asarray(samples.labels, float)
        if weights is not None:
            matrix = samples.matrix(model.size, np.ones(len(samples), float))
            misses -= _predictions(model, matrix @ np.array(weights[stage], float))
        total += misses @ misses
    return math.sqrt(total / count) if count else None


@dataclass(frozen=True)
class ScoreCurve:
    """From a teacher's score to the result that followed it on average: `level + height * tanh(x / width)`.

    `x` is the score less `centre`. So pawns, discs and chances of a win all come out in the units of the results.
    """

    centre: float
    width: float
    level: float
    height: float
    lowest: float  # of the results
    highest: float

    @classmethod
    def fit(cls, scores: Sequence[float], results: Sequence[float]) -> Self | None:
        """Both are for the side to move. None if the scores say nothing about the results."""
        given, wanted = np.asarray(scores, float), np.asarray(results, float)
        if not len(given) or given.min() == given.max() or wanted.min() == wanted.max():
            return None
        centre = float(np.median(given))
        offsets = given - centre
        typical = float(np.median(np.abs(offsets[offsets != 0])))
        correlation, width = max(
            (float(np.corrcoef(np.tanh(offsets / (typical * width)), wanted)[0, 1]), typical * width)
            for width in WIDTHS
        )
        if not correlation >= LEAST_CORRELATION:
            return None
        squashed = np.tanh(offsets / width)
        height = correlation * float(wanted.std() / squashed.std())
        level = float(wanted.mean() - height * squashed.mean())
        return cls(centre, width, level, height, float(wanted.min()), float(wanted.max()))

    def result_of(self, score: float) -> float:
        expected = self.level + self.height * math.tanh((score - self.centre) / self.width)
        return max(self.lowest, min(self.highest, expected))
