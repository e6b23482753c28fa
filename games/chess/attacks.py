"""The squares that each piece attacks. Rooks and bishops are looked up by magic multiplication.

A slider is a rook on square `s`, numbered `s`, or a bishop there, numbered `64 + s`.
"""

from zeitnot.games.chess.codes import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, forward, sideways
from zeitnot.games.chess.magics import MAGICS
from zeitnot.games.kit.intrinsics import IN_C, bit, highest_bit, lowest_bit, popcount, random_bits, wrap
from zeitnot.games.kit.memory import TABLES, Memory

# Four for rooks, then four for bishops. An even direction leads to higher squares, and the next is its opposite.
DIRECTIONS = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (-1, 1), (1, -1))

KNIGHT_ATTACKS = TABLES.words(64)
KING_ATTACKS = TABLES.words(64)
PAWN_ATTACKS = TABLES.words(2 * 64)  # by side, then square
SLIDER_REACH = TABLES.words(128)  # on an empty board
REACH = TABLES.words(14 * 64)  # by piece, then square: the same for any piece
BETWEEN = TABLES.words(64 * 64)  # the squares strictly between two that share a line
RAY_THROUGH = TABLES.words(64 * 64)  # from the first square, through the second, to the edge
RAYS = TABLES.words(64 * 8)  # by square, then direction
LOOKUPS = TABLES.words(128 * 4)  # for each slider: the squares that can block it, its magic, a shift and an offset
SLIDES = TABLES.words(102400 + 5248)  # every arrangement of blockers, of every rook and every bishop


def rook_attacks(square: int, occupied: int) -> int:
    return _slide(square, occupied)


def bishop_attacks(square: int, occupied: int) -> int:
    return _slide(64 + square, occupied)


def _slide(slider: int, occupied: int) -> int:
    slot = _slot(slider, occupied)
    if not IN_C and not SLIDES[slot]:  # Python would take too long to fill the table at import
        SLIDES[slot] = _trace(slider, occupied)
    return SLIDES[slot]


def _slot(slider: int, occupied: int) -> int:
    entry = 4 * slider
    return (wrap((occupied & LOOKUPS[entry]) * LOOKUPS[entry + 1]) >> LOOKUPS[entry + 2]) + LOOKUPS[entry + 3]


def _trace(slider: int, occupied: int) -> int:
    """The slider's attacks, worked out ray by ray."""
    attacks = 0
    first = 4 * (slider >> 6)
    for direction in range(first, first + 4):
        ray = RAYS[8 * (slider & 63) + direction]
        if ray & occupied:
            blocker = highest_bit(ray & occupied) if direction & 1 else lowest_bit(ray & occupied)
            ray ^= RAYS[8 * blocker + direction]
        attacks |= ray
    return attacks


def find_magic(slider: int) -> int:
    """A multiplier under which blockers share a slot only if they leave the same attacks. `MAGICS` holds these."""
    if not 0 <= slider < 128:
        raise ValueError(f"a slider is from 0 to 127, not {slider}")
    memory = Memory()
    state, slots, owners = memory.words(1), memory.words(4096), memory.words(4096)
    mask, shift = LOOKUPS[4 * slider], LOOKUPS[4 * slider + 2]
    state[0] = slider
    while True:
        magic = random_bits(state) & random_bits(state) & random_bits(state)  # sparse numbers work far more often
        blockers = mask
        while True:
            slot, attacks = wrap(blockers * magic) >> shift, _trace(slider, blockers)
            if owners[slot] == magic and slots[slot] != attacks:
                break
            if not blockers:
                return magic
            owners[slot], slots[slot] = magic, attacks
            blockers = (blockers - 1) & mask


def _fill_steps(square: int) -> None:
    beside = sideways(bit(square))
    two_aside = sideways(beside) & ~bit(square)
    for side in range(2):
        PAWN_ATTACKS[64 * side + square] = forward(beside, side)
        KING_ATTACKS[square] |= beside | forward(beside | bit(square), side)
        KNIGHT_ATTACKS[square] |= forward(two_aside | forward(beside, side), side)


def _fill_lines(square: int) -> None:
    for direction, (across, up) in enumerate(DIRECTIONS):
        slider = square + 64 * (direction >> 2)
        file, rank = (square & 7) + across, (square >> 3) + up
        line = []
        while 0 <= file < 8 and 0 <= rank < 8:
            line.append(8 * rank + file)
            file, rank = file + across, rank + up
        ray = 0
        for target in line:
            BETWEEN[64 * square + target] = ray
            LOOKUPS[4 * slider] |= ray  # the last square of a ray blocks nothing
            ray |= bit(target)
        for target in line:
            RAY_THROUGH[64 * square + target] = ray
        RAYS[8 * square + direction] = ray
        SLIDER_REACH[slider] |= ray


def _fill_reach(square: int) -> None:
    for side in range(2):
        REACH[64 * (PAWN + side) + square] = PAWN_ATTACKS[64 * side + square]
        REACH[64 * (KNIGHT + side) + square] = KNIGHT_ATTACKS[square]
        REACH[64 * (BISHOP + side) + square] = SLIDER_REACH[64 + square]
        REACH[64 * (ROOK + side) + square] = SLIDER_REACH[square]
        REACH[64 * (QUEEN + side) + square] = SLIDER_REACH[square] | SLIDER_REACH[64 + square]
        REACH[64 * (KING + side) + square] = KING_ATTACKS[square]


def _fill_tables() -> None:
    for square in range(64):
        _fill_steps(square)
        _fill_lines(square)
        _fill_reach(square)
    offset = 0
    for slider in range(128):
        mask = LOOKUPS[4 * slider]
        LOOKUPS[4 * slider + 1] = MAGICS[slider]
        LOOKUPS[4 * slider + 2] = 64 - popcount(mask)
        LOOKUPS[4 * slider + 3] = offset
        SLIDES[offset] = SLIDER_REACH[slider]
        offset += bit(popcount(mask))
        blockers = mask if IN_C else 0
        while blockers:
            SLIDES[_slot(slider, blockers)] = _trace(slider, blockers)
            blockers = (blockers - 1) & mask


_fill_tables()
