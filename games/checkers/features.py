"""The general terms of the checkers evaluation, each being the side to move's count less the other's."""

from zeitnot.games.checkers.notation import squares
from zeitnot.games.checkers.steps import BLACK_HOME, BOARD, WHITE_HOME, movers, neighbours, stepped
from zeitnot.games.kit.intrinsics import Ints, popcount

# The rough weights that training starts from, in thousandths of a man. `measure` fills in the features in this order.
WEIGHTS = {
    "men": 1000,
    "kings": 1350,
    "home_men": 50,  # on the home row, while there are men to keep out
    "bridge": 90,  # on both of the two squares that guard all of the home row
    "centre_men": 35,
    "side_men": -15,
    "early_advance": -8,  # rows advanced: on a full board, the side with moves in hand is the better off
    "late_advance": 20,
    "runaways": 180,  # men that nothing can stop from being crowned
    "safe_steps": 20,  # steps that do not walk into a capture
    "centre_kings": 50,
    "trapped_kings": -120,  # with no safe step
    "lead_share": 45,  # the lead in pieces, in 64ths of all pieces, so that the side ahead exchanges
    "chase": -25,  # in an ending, the steps from the leader's kings to the nearest enemy
    "refuge": 90,  # in an ending, the trailing side's kings in a double corner
}
FEATURE_COUNT = len(WEIGHTS)
MEN, KINGS, HOME_MEN, BRIDGE, CENTRE_MEN, SIDE_MEN, EARLY_ADVANCE, LATE_ADVANCE = range(8)
RUNAWAYS, SAFE_STEPS, CENTRE_KINGS, TRAPPED_KINGS, LEAD_SHARE, CHASE, REFUGE = range(8, FEATURE_COUNT)

EARLY_PIECES = 16  # at least this many on the board
ENDING_PIECES = 10  # at most this many
CENTRE = squares(10, 11, 14, 15, 18, 19, 22, 23)
SIDES = squares(5, 12, 13, 20, 21, 28)
DOUBLE_CORNERS = squares(1, 5, 28, 32)
BLACK_BRIDGE, WHITE_BRIDGE = squares(1, 3), squares(30, 32)
# The squares whose row, counted from Black's home, has that bit set.
ROW_BIT_0, ROW_BIT_1, ROW_BIT_2 = (squares(*(n + 1 for n in range(32) if n // 4 & mask)) for mask in (1, 2, 4))


def measure(features: Ints, own: int, other: int, kings: int, seat: int) -> None:
    for index in range(FEATURE_COUNT):
        features[index] = 0
    _add_side(features, 1, own, other, kings, seat)
    _add_side(features, -1, other, own, kings, seat ^ 1)


def _add_side(features: Ints, sign: int, own: int, other: int, kings: int, seat: int) -> None:
    men, own_kings = own & ~kings, own & kings
    pieces, lead = popcount(own | other), popcount(own) - popcount(other)
    features[MEN] += sign * popcount(men)
    features[KINGS] += sign * popcount(own_kings)
    if other & ~kings:
        bridge = WHITE_BRIDGE if seat else BLACK_BRIDGE
        features[HOME_MEN] += sign * popcount(men & (WHITE_HOME if seat else BLACK_HOME))
        features[BRIDGE] += sign if men & bridge == bridge else 0
    features[CENTRE_MEN] += sign * popcount(men & CENTRE)
    features[SIDE_MEN] += sign * popcount(men & SIDES)
    features[CENTRE_KINGS] += sign * popcount(own_kings & CENTRE)
    features[RUNAWAYS] += sign * popcount(_runaways(men, own, other, kings, seat))
    _add_mobility(features, sign, own, other, kings, seat)
    if lead > 0:
        features[LEAD_SHARE] += sign * (64 * lead // pieces)

    if pieces >= EARLY_PIECES:
        features[EARLY_ADVANCE] += sign * _rows_advanced(men, seat)
    elif pieces <= ENDING_PIECES:
        features[LATE_ADVANCE] += sign * _rows_advanced(men, seat)
        if lead > 0:
            features[CHASE] += sign * _distances(own_kings, other)
        elif lead < 0:
            features[REFUGE] += sign * popcount(own_kings & DOUBLE_CORNERS)


def _add_mobility(features: Ints, sign: int, own: int, other: int, kings: int, seat: int) -> None:
    empty = BOARD & ~(own | other)
    # Where a newcomer could be jumped, and where it could be if it has just left the square behind.
    attacked = 0
    for direction in range(4):
        attacked |= stepped(movers(other, kings, seat ^ 1, direction), direction) & stepped(empty, direction ^ 2)
    free = 0
    for direction in range(4):
        facing = stepped(movers(other, kings, seat ^ 1, direction ^ 2), direction ^ 2)
        origins = movers(own, kings, seat, direction) & stepped(empty & ~(attacked | facing), direction ^ 2)
        features[SAFE_STEPS] += sign * popcount(origins)
        free |= origins
    features[TRAPPED_KINGS] += sign * popcount(own & kings & ~free)


def _rows_advanced(men: int, seat: int) -> int:
    rows = popcount(men & ROW_BIT_0) + 2 * popcount(men & ROW_BIT_1) + 4 * popcount(men & ROW_BIT_2)
    return 7 * popcount(men) - rows if seat else rows


def _runaways(men: int, own: int, other: int, kings: int, seat: int) -> int:
    """The men within three steps of the far row, by a path that no enemy stands on or faces."""
    back = 2 - 2 * seat  # the first of the two directions in which the other side's men move
    clear = BOARD & ~(own | other | stepped(other, back) | stepped(other, back + 1) | neighbours(other & kings))
    path = BLACK_HOME if seat else WHITE_HOME
    for _ in range(3):
        path |= stepped(path & clear, back) | stepped(path & clear, back + 1)
    return men & path


def _distances(chasers: int, targets: int) -> int:
    """The sum of each chaser's steps to its nearest target, on an empty board."""
    steps = 0
    while targets and chasers & ~targets:
        steps += popcount(chasers & ~targets)
        targets |= neighbours(targets)
    return steps
