"""Checkers moves on bitboards.

A move holds its first square in bits 0-5 and `CAPTURE` in bit 6. From `ROUTE_SHIFT` up come two bits of direction
for each hop, first hop lowest, and then a closing 1.
"""

from zeitnot.games.checkers.steps import BLACK_HOME, BOARD, WHITE_HOME, jumpers, movers, offset, stepped
from zeitnot.games.kit.intrinsics import Ints, bit, lowest_bit, mix

ORIGIN_MASK = 63
CAPTURE = 64
ROUTE_SHIFT = 7


def position_key(own: int, other: int, kings: int, seat: int) -> int:
    return mix(mix(mix(own << 1 | seat) ^ other) ^ kings)


def list_steps(items: Ints, own: int, kings: int, seat: int, targets: int) -> int:
    """Write the steps that end on `targets`, which must be empty, and return their count."""
    count = 0
    for direction in range(4):
        origins = movers(own, kings, seat, direction) & stepped(targets, direction ^ 2)
        while origins:
            items[count] = lowest_bit(origins) | (4 | direction) << ROUTE_SHIFT
            origins &= origins - 1
            count += 1
    return count


def list_captures(items: Ints, own: int, other: int, kings: int, seat: int) -> int:
    """Write every whole capture, and return their count.

    A piece can reach 8 squares by 9 jumps, which form two loops. So it has at most 9 hops and a few dozen routes.
    """
    count = 0
    origins = jumpers(own, other, kings, seat)
    while origins:
        origin = lowest_bit(origins)
        origins &= origins - 1
        directions = 15 if kings & bit(origin) else 3 << 2 * seat
        empty = BOARD & ~(own | other) | bit(origin)
        count = _follow(items, count, origin | CAPTURE, ROUTE_SHIFT, bit(origin), directions, other, empty)
    return count


def _follow(items: Ints, count: int, move: int, shift: int, piece: int, directions: int, prey: int, empty: int) -> int:
    """Write each way to finish `move`. A man keeps its `directions`, so reaching the far row ends its capture."""
    before = count
    for direction in range(4):
        jumped = stepped(piece, direction) & prey
        landing = stepped(jumped, direction) & empty
        if landing and directions >> direction & 1:
            longer = move | direction << shift
            count = _follow(items, count, longer, shift + 2, landing, directions, prey ^ jumped, empty)
    if count > before:
        return count
    items[count] = move | 1 << shift
    return count + 1


def destination(move: int) -> int:
    """The bit index of the square where the move ends."""
    square, route = move & ORIGIN_MASK, move >> ROUTE_SHIFT
    if not move & CAPTURE:
        return square + offset(route & 3)
    while route > 1:
        square += 2 * offset(route & 3)
        route >>= 2
    return square


def captured(move: int) -> int:
    """The squares that the move jumps over."""
    jumped = 0
    square, route = move & ORIGIN_MASK, move >> ROUTE_SHIFT
    while move & CAPTURE and route > 1:
        jumped |= bit(square + offset(route & 3))
        square += 2 * offset(route & 3)
        route >>= 2
    return jumped


def kings_after(kings: int, origin: int, target: int, taken: int) -> int:
    """Once a piece has gone from `origin` to `target`, which are bitboards like the rest."""
    crowned = target if kings & origin else target & (BLACK_HOME | WHITE_HOME)
    return kings & ~(origin | taken) | crowned


def visited(move: int) -> list[int]:
    """The numbers, 1 to 32, of the squares that the piece stands on in turn."""
    square, route = move & ORIGIN_MASK, move >> ROUTE_SHIFT
    numbers = [square - square // 9 + 1]
    while route > 1:
        square += offset(route & 3) * (2 if move & CAPTURE else 1)
        route >>= 2
        numbers.append(square - square // 9 + 1)
    return numbers
