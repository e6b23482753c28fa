"""Weights of an NNUE, and a plain reading of its layout."""

import numpy as np

from zeitnot.games.kit.model import Weights


def weights_of(layout, numbers):
    return Weights(layout.name, np.asarray(numbers).astype("<i2").tobytes())


def random_numbers(layout, seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(-60, 61, layout.outputs_start)
    return np.concatenate([rows, rng.integers(-127, 128, layout.weight_count - len(rows))])


def plain_output(numbers, views, bucket):
    """In hundredths. `views` has the rows of the pieces, for the side to move and then for the other."""
    rows, outputs, biases = np.split(numbers, [-8 - 8 * 2 * 256, -8])
    rows, outputs = rows.reshape(-1, 256), outputs.reshape(8, 2, 256)
    total = 0
    for factors, view in zip(outputs[bucket], views, strict=True):
        sums = rows[-1] + rows[view].sum(axis=0)
        total += int(sums.clip(0, 255) ** 2 @ factors)
    return total * 400 // (128 * 255**2) + int(biases[bucket])


def is_for_checkers_network(game):
    black, white = (game.men(seat) + game.kings(seat) for seat in (0, 1))
    return black == white or (abs(black - white) < 3 and black + white > 10)
