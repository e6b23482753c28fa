"""The loops of the fit, which Numba compiles. The rows are summed as the integers that a search will use."""

import math
from collections.abc import Callable

import numba
import numpy as np

from zeitnot.games.networks.nnue_layout import BUCKETS, OUTPUT_SCORE, ROW_ONE, UNITS

KING = 12  # White's, as the board of chess numbers pieces
FIRST_DECAY, SECOND_DECAY = 0.9, 0.999  # of Adam's two running means

compiled = numba.njit(fastmath=True, error_model="numpy")
# Given a position's squares and side to move, it fills in the rows in that side's view and in the other's. It returns
# the count of pieces.
RowLister = Callable[[np.ndarray, int, np.ndarray], int]


@compiled
def list_chess_rows(squares: np.ndarray, side: int, active: np.ndarray) -> int:
    count = 0
    for square in range(64):
        piece = squares[square >> 1] >> 4 * (square & 1) & 15
        active[0, count] = 64 * piece + square
        count += piece != 0
    own_flip, other_flip = 56 * side | 64 * side, 56 * (1 - side) | 64 * (1 - side)  # 64 swaps the colours
    for index in range(count):
        piece, mirror = active[0, index] >> 6, 7 * (active[0, index] >> 2 & 1)
        own_flip |= mirror if piece == KING + side else 0
        other_flip |= mirror if piece == KING + 1 - side else 0
    for index in range(count):
        active[1, index] = (active[0, index] ^ other_flip) - 128
        active[0, index] = (active[0, index] ^ own_flip) - 128
    return count


@compiled
def list_checkers_rows(squares: np.ndarray, side: int, active: np.ndarray) -> int:
    own_flip, other_flip = 63 * side, 63 * (1 - side)  # 32 swaps the colours, and 31 turns the board round
    count = 0
    for square in range(32):
        piece = squares[square >> 1] >> 4 * (square & 1) & 15
        active[0, count] = ((32 * piece + square) ^ own_flip) - 64
        active[1, count] = ((32 * piece + square) ^ other_flip) - 64
        count += piece != 0
    return count


@compiled
def add_gradients(
    positions: np.ndarray,
    list_rows: RowLister,
    bucket_pieces: int,
    payoff_scale: float,
    rows: np.ndarray,
    outputs: np.ndarray,
    biases: np.ndarray,
    row_gradients: np.ndarray,
    output_gradients: np.ndarray,
    bias_gradients: np.ndarray,
) -> float:
    """Returns the sum of the squared errors in payoff. `rows` ends with that of every view, and one of zeros."""
    active = np.zeros((2, 68), np.uint32)
    sums, units = np.zeros((2, UNITS), np.int16), np.zeros((2, UNITS), np.float32)
    slopes = np.zeros(UNITS, np.float32)
    total = 0.0
    for position in positions:
        count = list_rows(position.squares, np.int64(position.side), active)
        bucket = np.uint32(min((count - 1) // bucket_pieces, BUCKETS - 1))
        output = biases[bucket]
        for view in range(2):
            active[view, count] = len(rows) - 2
            for index in range(count + 1, count + 4):  # as rows are summed four at a time
                active[view, index] = len(rows) - 1
            for unit in range(UNITS):
                sums[view, unit] = 0
            for index in range(0, count + 1, 4):
                a, b = active[view, index], active[view, index + 1]
                c, d = active[view, index + 2], active[view, index + 3]
                for unit in range(UNITS):
                    sums[view, unit] += rows[a, unit] + rows[b, unit] + rows[c, unit] + rows[d, unit]
            for unit in range(UNITS):
                clipped = min(max(np.float32(sums[view, unit]), np.float32(0)), np.float32(ROW_ONE))
                units[view, unit] = value = clipped * np.float32(1 / ROW_ONE)
                output += value * value * outputs[bucket, view, unit]

        payoff = math.tanh(output * OUTPUT_SCORE / payoff_scale)
        error = payoff - math.tanh(position.score / payoff_scale)
        total += error * error
        slope = np.float32(error * (1 - payoff * payoff))
        bias_gradients[bucket] += slope
        for view in range(2):
            for unit in range(UNITS):
                value = units[view, unit]
                output_gradients[bucket, view, unit] += slope * value * value
                unclipped = value if value < np.float32(0.999) else np.float32(0)
                slopes[unit] = (slope + slope) * unclipped * outputs[bucket, view, unit]
            for index in range(count + 1):
                row = active[view, index]
                for unit in range(UNITS):
                    row_gradients[row, unit] += slopes[unit]
    return total


@compiled
def adam_step(state: np.ndarray, rate: float, shrinking: float, most: float) -> None:
    """`state` holds the weights, their gradients, and the two running means. This clears the gradients."""
    weights, gradients, means, squares = state[0], state[1], state[2], state[3]
    step, kept, limit = np.float32(rate), np.float32(1 - rate * shrinking), np.float32(most)
    tiny = np.float32(1e-12)  # keeps the means of an idle weight from becoming subnormal, which is slow
    for index in range(len(weights)):
        gradient = gradients[index] + tiny
        means[index] += np.float32(1 - FIRST_DECAY) * (gradient - means[index])
        squares[index] += np.float32(1 - SECOND_DECAY) * (gradient * gradient - squares[index])
        weight = kept * weights[index] - step * means[index] / (np.sqrt(squares[index]) + np.float32(1e-6))
        weights[index] = min(max(weight, -limit), limit)
        gradients[index] = 0


@compiled
def round_rows(weights: np.ndarray, rows: np.ndarray) -> None:
    for index in range(len(weights)):
        rows[index] = np.int32(np.rint(weights[index] * np.float32(ROW_ONE)))
