"""Othello evaluations, in hundredths of a disc for `own`, the side to move."""

from zeitnot.games.kit.intrinsics import popcount, wrap
from zeitnot.games.othello.bitboard import CORNERS, legal_squares, neighbours, stable_discs

EDGES_BETWEEN_CORNERS = 0x7E8181818181817E
X_SQUARES = 0x0042000000004200  # diagonally beside a corner
C_SQUARES = 0x4281000000008142  # beside a corner, on the edge


def _lead(own: int, other: int, squares: int) -> int:
    return popcount(own & squares) - popcount(other & squares)


def by_discs(own: int, other: int) -> int:
    return 100 * (popcount(own) - popcount(other))


def by_squares(own: int, other: int) -> int:
    """A corner counts 25 discs, another edge square 3, and the rest 1."""
    return by_discs(own, other) + 2400 * _lead(own, other, CORNERS) + 200 * _lead(own, other, EDGES_BETWEEN_CORNERS)


def by_features(own: int, other: int, own_moves: int) -> int:
    """Mobility now and to come, corners, the squares that give a corner away, and stable discs."""
    empty = wrap(~(own | other))
    own_count, other_count = popcount(own_moves), popcount(legal_squares(other, own))
    # One more move matters most to a side that has few.
    score = 2000 * (own_count - other_count) // (own_count + other_count + 6)
    score += 35 * _lead(neighbours(other), neighbours(own), empty)
    exposed = neighbours(empty & CORNERS)
    score -= 450 * _lead(own, other, exposed & X_SQUARES) + 130 * _lead(own, other, exposed & C_SQUARES)
    if (own | other) & CORNERS:
        score += 550 * _lead(own, other, CORNERS)
        score += 90 * (popcount(stable_discs(own, other)) - popcount(stable_discs(other, own)))
    return score
