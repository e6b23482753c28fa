"""Counts lines of play, to check a move generator against published figures."""

from zeitnot.games.game import Game
from zeitnot.games.kit.adapter import searchable
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.fast_game import FastGame, MoveList

MAX_DEPTH = 200


def perft(game: Game, depth: int) -> int:
    """The number of lines of exactly `depth` plies. A game that ends sooner does not count."""
    if not 0 <= depth <= MAX_DEPTH:
        raise ValueError(f"the depth must be from 0 to {MAX_DEPTH}, not {depth}")
    if depth == 0:
        return 1
    return _count_lines(searchable(game), depth, [MoveList() for _ in range(depth)], Control())


def _count_lines(game: FastGame, depth: int, buffers: list[MoveList], control: Control) -> int:
    moves = buffers[depth - 1]
    count = game.fast_moves(moves)
    if depth == 1:
        return count
    control.tick()
    lines = 0
    for index in range(count):
        game.fast_play(moves.items[index])
        lines += _count_lines(game, depth - 1, buffers, control)
        game.fast_undo()
    return lines
