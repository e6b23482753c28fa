"""Whether a move is a natural answer in close fighting, judged by the eight points around it."""

from zeitnot.games.go.board import EDGE, EMPTY, GoBoard
from zeitnot.games.go.surroundings import free_places, seen_by
from zeitnot.games.kit.memory import TABLES

VERDICTS = TABLES.octets(1 << 16)  # by the mover's surroundings: 0 until they are first met, then 1 for no or 3 for yes


def good_shape_places(board: GoBoard, stone: int, seat: int) -> int:
    """The empty places around a stone where the seat has such a move."""
    places = 0
    for place in range(8):  # the taken ones too, which costs less than a branch
        seen = seen_by(board.surroundings[stone + board.around[place]], seat)
        if not VERDICTS[seen]:
            VERDICTS[seen] = 1 + 2 * _has_shape(seen)
        places |= VERDICTS[seen] >> 1 << place
    return places & free_places(board.surroundings[stone])


def _colour(seen: int, place: int) -> int:
    """0 for the mover's stone and 1 for the enemy's, or `EMPTY` or `EDGE`."""
    own, enemy = seen >> place & 1, seen >> 8 + place & 1
    return EMPTY + own if own == enemy else enemy


def _corner(seen: int, side: int, turn: int) -> int:
    """The corner next to a side: clockwise of it for a `turn` of 1, and anticlockwise for 3."""
    return _colour(seen, 4 + ((side if turn == 1 else side + 3) & 3))


def _has_shape(seen: int) -> bool:
    for side in range(4):
        for turn in range(1, 4, 2):
            if _fits(seen, side, turn):
                return True
    return False


def _fits(seen: int, side: int, turn: int) -> bool:
    """One of the eight ways to look at the point. Where the enemy would like to play is mostly good for us too.

    front_far  front  front_near
    far        (move) near
               back   back_near
    """
    front, near = _colour(seen, side), _colour(seen, side + turn & 3)
    back, far = _colour(seen, side ^ 2), _colour(seen, side + turn + 2 & 3)
    front_near, front_far = _corner(seen, side, turn), _corner(seen, side, 4 - turn)
    back_near = _corner(seen, side + turn, turn)
    if front >= EMPTY:
        return False
    enemy, is_own = 1 - front, front == 0  # of the stone in front, whichever colour that is
    if back == EDGE:
        if near == enemy:  # stops a crawl along the edge, or pushes through one
            return is_own or (front_near == front and far != enemy)
        # Descends beside an enemy stone, or turns under it.
        return front_near == enemy and (is_own or (near == EMPTY and far != front))
    if near == front and front_near == enemy:  # cuts two diagonal stones, or connects them, unless they are safe
        return not (far == front and back == EMPTY) and not (back == front and far == EMPTY)
    if near == enemy and far == enemy:  # pushes between two stones, or fills the gap
        return back != enemy and back_near != enemy
    if near == enemy and far == EMPTY and back == EMPTY:
        if front_near == enemy:  # turns at the head of the stone in front, or keeps it from being turned at
            return back_near != front
        return front_near == EMPTY and front_far == EMPTY and back_near == EMPTY  # blocks a diagonal approach
    if front_near == enemy and near == EMPTY and far == EMPTY and back == EMPTY:  # bends around the stone in front
        return front_far != front or not is_own
    return front_near == enemy and front_far == EMPTY and far == enemy and near == EMPTY and back == EMPTY
