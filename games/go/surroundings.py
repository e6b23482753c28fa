"""Reads `Board.surroundings`.

The low byte has a bit for each step of `Board.around` that leads to a Black stone, and the high byte, to a White one.
The edge sets both. A set of sides or of places has one bit for each step, so the sides are its low four.
"""

from zeitnot.games.kit.intrinsics import popcount


def seen_by(seen: int, seat: int) -> int:
    """With the seat's own stones in the low byte."""
    return (seen >> 8 * seat | seen << 8 * seat) & 0xFFFF


def free_places(seen: int) -> int:
    return ~(seen | seen >> 8) & 255


def free_sides(seen: int) -> int:
    return ~(seen | seen >> 8) & 15


def places_of(seen: int, seat: int) -> int:
    return seen >> 8 * seat & ~(seen >> 8 - 8 * seat) & 255


def sides_of(seen: int, seat: int) -> int:
    return places_of(seen, seat) & 15


def is_eye(seen: int, seat: int) -> bool:
    """Whether the seat surrounds an empty point, and the enemy holds too few of its corners to make the eye false."""
    return seen >> 8 * seat & 15 == 15 and popcount(places_of(seen, 1 - seat)) + (seen & seen >> 8 != 0) < 2
