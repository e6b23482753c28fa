"""Numbers the surroundings that a point can have, alike for those that differ only by turning and mirroring."""

from zeitnot.games.kit.memory import TABLES

NUMBERS = TABLES.ints(1 << 16)  # 0 for surroundings that have not been met
EDGES = (0, 0b10010001, 0b10110011)  # the places that are off the board: in the middle, on a side and in a corner


def pattern_of(seen: int) -> int:
    """From 1 to 1107, for the surroundings as the mover sees them."""
    if not NUMBERS[seen]:
        NUMBERS[seen] = NUMBERS[_canonical(seen)]
    return NUMBERS[seen]


def _canonical(seen: int) -> int:
    """The lowest of the eight ways to look at the surroundings."""
    lowest = seen
    for side in range(4):
        for turn in range(1, 4, 2):
            turned = 0
            for step in range(4):
                old = side + step * turn & 3
                turned |= (seen >> old & 0x101) << step
                turned |= (seen >> 4 + ((old if turn == 1 else old + 3) & 3) & 0x101) << 4 + step
            lowest = min(lowest, turned)
    return lowest


def _number_patterns() -> int:
    count = 0
    for edges in EDGES:
        for own in range(256):
            for enemy in range(256):
                if own & enemy or (own | enemy) & edges:
                    continue
                seen = _canonical(own | edges | (enemy | edges) << 8)
                if not NUMBERS[seen]:
                    count += 1
                    NUMBERS[seen] = count
    return count


_number_patterns()
