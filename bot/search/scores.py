"""Scores inside a search: integers, for the side to move.

An evaluation lies within 2**31 of zero. A finished game that is no draw lies beyond `WIN`, ordered first by its
payoff and then by its distance, so that a search takes the quickest win and the slowest loss.
"""

import struct

from zeitnot.games.choice import Proven, verdict
from zeitnot.games.kit.intrinsics import float_bits

WIN = 1 << 33
INFINITE = 1 << 42


def order_of(value: float) -> int:
    """An integer in the same order as the value, to six significant digits: the top half of its bit pattern."""
    size = ((float_bits(abs(value)) >> 31) + 1) >> 1  # rounded to the nearest
    return -size if value < 0 else size


def value_of(order: int) -> float:
    """The shortest decimal with that order, so that 0.1 comes back as 0.1."""
    size: float = struct.unpack("<d", struct.pack("<Q", abs(order) << 32))[0]
    if not size.is_integer() or size > 2**21:
        roundings = [float(f"{size:.{digits}g}") for digits in range(1, 9)]
        size = ([rounded for rounded in roundings if order_of(rounded) == abs(order)] or [size])[0]
    return -size if order < 0 else size


def outcome_score(payoff: float, ply: int) -> int:
    """The score of a game that ends `ply` plies from the root, with this payoff to the side to move."""
    size = WIN + 1024 * (order_of(abs(payoff)) + 1) - ply
    return size if payoff > 0 else -size if payoff < 0 else 0


def shifted(score: int, plies: int) -> int:
    """The same score as seen from that many plies further down the tree."""
    return score + plies if score > WIN else score - plies if score < -WIN else score


def outcome_of(score: int) -> tuple[float, int] | None:
    """The payoff and the plies until it, or None if the score is no win or loss."""
    if abs(score) <= WIN:
        return None
    plies = (WIN - abs(score)) % 1024
    size = value_of((abs(score) + plies - WIN) // 1024 - 1)
    return size if score > 0 else -size, plies


def proven_by(score: int, exhaustive: bool) -> Proven | None:
    """`exhaustive` says that every line searched reached the end of the game."""
    return verdict(score) if exhaustive or abs(score) > WIN else None


def is_final(score: int, depth: int, max_payoff: float) -> bool:
    """Whether a deeper search can find no better result, nor a quicker one unless this search pruned it."""
    outcome = outcome_of(score)
    return outcome is not None and abs(outcome[0]) == max_payoff and outcome[1] <= depth
