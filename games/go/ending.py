"""When to pass. Near the end every move scores alike in playouts, so a search alone would dawdle or stop too soon."""

from zeitnot.games.go.board import PASS, GoBoard
from zeitnot.games.go.ownership import Ownership
from zeitnot.games.go.tactics import is_sacrifice, is_wasteful
from zeitnot.games.kit.control import Control

SURE = 0.97  # the share of playouts that one side wins in a decided game
SEKI_PLAYOUTS = 32


def closing_moves(
    board: GoBoard, seat: int, legal: list[int], komi: float, cleans_up: bool, control: Control
) -> list[int]:
    """Those of the `legal` points that bring the end nearer, and `PASS` if the seat can afford it.

    With `cleans_up`, dead stones count as alive until they are captured.
    """
    area = board.size * board.size
    playable = [point for point in legal if not is_wasteful(board, point, seat)]
    ownership = Ownership(board, komi, control, False)
    ownership.sample(8)
    if playable and ownership.disputed_points() > area // 3:
        return playable
    while ownership.playouts < 64 and control.elapsed() < control.soft / 3:
        ownership.sample(8)
    # A pass risks the count as it stands, which may be worse than what the seat would get by playing on.
    counted = board.count_area() if cleans_up else ownership.area_without_dead()
    wins = abs(seat - ownership.black_wins / ownership.playouts)
    must_play = cleans_up and wins > 1 - SURE and (1 - 2 * seat) * (counted - komi) < 0
    useful = []
    for point in playable:
        owner = board.owner[point] if cleans_up else ownership.counted_owner(point)
        if ownership.is_disputed(point) or (ownership.share(point, seat) > 0 and owner != 1 - 2 * seat):
            useful.append(point)
    if useful:
        useful = _sparing_seki(board, seat, useful, komi, control)
    if not useful:
        # What is left to gain takes a sacrifice, or a move elsewhere first, as in a ko. The search judges the pass.
        return [*legal, PASS] if must_play else [PASS]
    if ownership.disputed_points() > area // 6:
        return playable
    moves = playable if 1 - SURE < wins < SURE else useful
    prey = [point for point in range(board.cells) if board.colour[point] == 1 - seat and ownership.is_dead(point)]
    # A disputed point may be one where neither side can play without loss.
    return moves if prey or len(useful) > 4 or not cleans_up else [*moves, PASS]


def _sparing_seki(board: GoBoard, seat: int, moves: list[int], komi: float, control: Control) -> list[int]:
    """Where only sacrifices are left, those that win their point. The others would throw a seki away."""
    for point in moves:
        if not is_sacrifice(board, point, seat):
            return moves
    ownership = Ownership(board, komi, control, True)
    ownership.sample(SEKI_PLAYOUTS)
    return [point for point in moves if ownership.share(point, seat) > 0]
