"""The loops of the fit, which Numba compiles. The rows are summed as the integers that a search will use."""

import math

import numba
import numpy as np

from zeitnot.games.chess.nnue_layout import BIAS_ROW, BUCKETS, OUTPUT_SCORE, ROW_ONE, ROWS, UNITS

KING = 12  # White's, as the board numbers pieces
ZERO_ROW = ROWS  # fills up a list of rows, which are summed four at a time
PAYOFF_SCALE = 360  # in hundredths of a pawn. A score is fitted as the payoff tanh(score / PAYOFF_SCALE)
FIRST_DECAY, SECOND_DECAY = 0.9, 0.999  # of Adam's two running means

compiled = numba.njit(fastmath=True, error_model="numpy")


@compiled
def _list_rows(squares: np.ndarray, side: int, active: np.ndarray) -> int:
    """Fills `active` with the rows in the view of the side to move, and of the other. Returns the count of pieces."""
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
    for view in range(2):
        active[view, count] = BIAS_ROW
        for index in range(count + 1, count + 4):
            active[view, index] = ZERO_ROW
    return count


@compiled
def add_gradients(
    positions: np.ndarray,
    rows: np.ndarray,
    outputs: np.ndarray,
    biases: np.ndarray,
    row_gradients: np.ndarray,
    output_gradients: np.ndarray,
    bias_gradients: np.ndarray,
) -> float:
    """Returns the sum of the squared errors in payoff."""
    active = np.zeros((2, 68), np.uint32)
    sums, units = np.zeros((2, UNITS), np.int16), np.zeros((2, UNITS), np.float32)
    slopes = np.zeros(UNITS, np.float32)
    total = 0.0
    for position in positions:
        count = _list_rows(position.squares, np.int64(position.side), active)
        bucket = np.uint32(min((count - 1) >> 2, BUCKETS - 1))
        output = biases[bucket]
        for view in range(2):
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

        payoff = math.tanh(output * OUTPUT_SCORE / PAYOFF_SCALE)
        error = payoff - math.tanh(position.score / PAYOFF_SCALE)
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
