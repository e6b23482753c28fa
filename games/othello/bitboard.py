"""Othello on two bitboards, `own` being the side to move. Bit 0 is a1, bit 1 is b1, and bit 63 is h8."""

from __future__ import annotations

from zeitnot.games.kit.intrinsics import IN_C, bit, highest_bit, lowest_bit, mix, popcount, wrap
from zeitnot.games.kit.memory import TABLES

if not IN_C:  # the .pxd and avx2.h define these for compiled code

    def has_popcnt() -> bool:
        return False

    def has_avx2() -> bool:
        return False

    def avx2_legal_squares(own: int, other: int) -> int:
        raise NotImplementedError

    def avx2_flips(own: int, other: int, rays: memoryview[int], square: int) -> int:
        raise NotImplementedError


FILE_A = 0x0101010101010101
FILE_TO_ROW = 0x0102040810204080  # times file a, it has that file in the top byte
NOT_FILE_A = 0xFEFEFEFEFEFEFEFE
NOT_FILE_H = 0x7F7F7F7F7F7F7F7F
INNER_FILES = 0x7E7E7E7E7E7E7E7E
SIDE_FILES = 0x8181818181818181
END_ROWS = 0xFF000000000000FF
EDGES = SIDE_FILES | END_ROWS
CORNERS = SIDE_FILES & END_ROWS

RAYS = TABLES.words(64 * 8)  # by square, then direction. Directions 0 to 3 lead to higher bits
LINE_FLIPS = TABLES.octets(8 * 256)  # by the empty place of a line that is otherwise full, then its own discs


def _fill_tables() -> None:
    steps = ((1, 0), (-1, 1), (0, 1), (1, 1), (-1, 0), (1, -1), (0, -1), (-1, -1))
    for square in range(64):
        for direction, (across, down) in enumerate(steps):
            column, row = square % 8 + across, square // 8 + down
            while 0 <= column < 8 and 0 <= row < 8:
                RAYS[8 * square + direction] |= bit(8 * row + column)
                column, row = column + across, row + down

    for place in range(8):
        for own in range(256):
            below, above = own & (bit(place) - 1), own >> place + 1
            count = place - 1 - highest_bit(below) if below else 0
            LINE_FLIPS[256 * place + own] = count + (lowest_bit(above) if above else 0)


_fill_tables()
_vectors = False


def use_vectors(wanted: bool) -> bool:
    """Choose between vector instructions and the portable code, for this process. Returns whether vectors are used."""
    global _vectors
    _vectors = wanted and has_avx2()
    return _vectors


use_vectors(True)


def special_instructions() -> list[str]:
    """Those that this build uses here, beyond what every processor of its family has."""
    return [name for name, is_used in (("popcnt", has_popcnt()), ("avx2", has_avx2())) if is_used]


def discs_key(own: int, other: int) -> int:
    return mix(mix(own) ^ other)


def _run_ends(own: int, jumpable: int, step: int) -> int:
    """The squares just past a run of `jumpable` discs that starts beside an own disc, both ways along one line."""
    pairs = jumpable & (jumpable << step)
    upward = jumpable & (own << step)
    upward |= jumpable & (upward << step)
    upward |= pairs & (upward << 2 * step)
    upward |= pairs & (upward << 2 * step)
    pairs >>= step
    downward = jumpable & (own >> step)
    downward |= jumpable & (downward >> step)
    downward |= pairs & (downward >> 2 * step)
    downward |= pairs & (downward >> 2 * step)
    return upward << step | downward >> step


def legal_squares(own: int, other: int) -> int:
    if _vectors:
        return avx2_legal_squares(own, other)
    inner = other & INNER_FILES  # so that no run wraps round the board
    ends = _run_ends(own, inner, 1) | _run_ends(own, inner, 7) | _run_ends(own, other, 8) | _run_ends(own, inner, 9)
    return ends & wrap(~(own | other))


def flips(own: int, other: int, square: int) -> int:
    """The discs that a move on this empty square turns over."""
    if _vectors:
        return avx2_flips(own, other, RAYS, square)
    flipped = 0
    for direction in range(4):
        ray = RAYS[8 * square + direction]
        ends = ray & ~other
        end = ends & (~ends + 1) & own
        flipped |= ray & (end - (end != 0))
    for direction in range(4, 8):
        ray = RAYS[8 * square + direction]
        end = bit(highest_bit(ray & ~other | 1)) & ray & own
        flipped |= ray & ~(2 * end - 1)
    return flipped


def last_flips(own: int, square: int) -> int:
    """How many discs a move on the last empty square turns over. Each of its lines is gathered into a byte."""
    column, row = square & 7, square >> 3
    rising = wrap((own & (RAYS[8 * square + 1] | RAYS[8 * square + 5])) * FILE_A) >> 56
    falling = wrap((own & (RAYS[8 * square + 3] | RAYS[8 * square + 7])) * FILE_A) >> 56
    across, down = own >> 8 * row & 255, wrap((own >> column & FILE_A) * FILE_TO_ROW) >> 56
    straight = LINE_FLIPS[256 * column + across] + LINE_FLIPS[256 * row + down]
    return straight + LINE_FLIPS[256 * column + rising] + LINE_FLIPS[256 * column + falling]


def neighbours(discs: int) -> int:
    """The discs, and every square that touches one."""
    row = discs | (discs << 1) & NOT_FILE_A | (discs >> 1) & NOT_FILE_H
    return wrap(row | row << 8 | row >> 8)


def _full_lines(empty: int, step: int, up_mask: int, down_mask: int) -> int:
    """The squares whose line has no empty square. The masks hold the squares that one step each way can reach."""
    upward = downward = empty
    for _ in range(3):
        upward |= up_mask & (upward << step)
        downward |= down_mask & (downward >> step)
        up_mask &= up_mask << step
        down_mask &= down_mask >> step
        step *= 2
    return wrap(~(upward | downward))


def stable_discs(own: int, other: int) -> int:
    """Own discs that can never be turned: on each of its four lines, a disc is in a full line, at the line's end,
    or beside another such disc. This misses a few."""
    empty = wrap(~(own | other))
    across = SIDE_FILES | _full_lines(empty, 1, NOT_FILE_A, NOT_FILE_H)
    down = END_ROWS | _full_lines(empty, 8, NOT_FILE_A | NOT_FILE_H, NOT_FILE_A | NOT_FILE_H)
    rising = EDGES | _full_lines(empty, 7, NOT_FILE_H, NOT_FILE_A)
    falling = EDGES | _full_lines(empty, 9, NOT_FILE_A, NOT_FILE_H)
    stable = 0
    while True:
        straight = (across | stable << 1 | stable >> 1) & (down | stable << 8 | stable >> 8)
        diagonal = (rising | stable << 7 | stable >> 7) & (falling | stable << 9 | stable >> 9)
        found = own & straight & diagonal
        if found == stable:
            return stable
        stable = found


def final_margin(own: int, other: int) -> int:
    """The lead in discs at the end of a game, in which the empty squares go to the winner."""
    mine, theirs = popcount(own), popcount(other)
    return 64 - 2 * theirs if mine > theirs else 2 * mine - 64 if mine < theirs else 0
