"""Looks for a way in which a game can go on for ever."""

import random
from typing import NamedTuple

from zeitnot.bot.search.outcomes import Outcomes
from zeitnot.games.game import Game
from zeitnot.games.kit.adapter import has_key, searchable
from zeitnot.games.kit.control import Control

PROBE_NODES = 20_000
WALK_PLIES = 200  # of one random game
ENDLESS_PLIES = 1000  # a cycle has to last this long, as a game may count its moves and leave that out of its key


class Cycle(NamedTuple):
    lead: list[str]  # the moves that lead to it
    loop: list[str]  # those that can then be played again and again


def find_cycle(
    game: Game, control: Control | None = None, nodes: int = PROBE_NODES, endless: bool = True
) -> Cycle | None:
    """A cycle that random play from the present position meets within that many moves. The position is kept.

    It has to be `endless`, which none is under `draw_at_repetition`. Otherwise it is enough that a key comes back.
    """
    probe, control = CycleProbe(game, endless), control or Control()
    last_node = control.nodes + nodes
    while game.result() is None and control.nodes < last_node:
        if cycle := probe.walk(control, last_node):
            return cycle
    return None


class CycleProbe:
    def __init__(self, game: Game, endless: bool) -> None:
        self._game = searchable(game)
        self._has_key = has_key(game)
        self._plies = ENDLESS_PLIES if endless or not self._has_key else 0
        self._moves = Outcomes()
        self._random = random.Random(0)

    def walk(self, control: Control, last_node: int) -> Cycle | None:
        """One random game."""
        start, cycle = self._game.ply, None
        line: list[int] = []
        seen: dict[object, int] = {}  # the latest ply of each position
        while cycle is None and len(line) < WALK_PLIES and control.nodes < last_node:
            control.tick()
            position, moves = self._position(), self._legal_moves()
            if position in seen and self._repeats(line[seen[position] :], control):
                texts = [self._game.fast_text(move) for move in line]
                cycle = Cycle(texts[: seen[position]], texts[seen[position] :])
            elif not moves:
                break
            else:
                seen[position] = len(line)
                line.append(self._random.choice(moves))
                self._game.fast_play(line[-1])
        self._game.rewind(start)
        return cycle

    def _legal_moves(self) -> list[int]:
        if self._game.fast_is_over():
            return []
        count = self._moves.load(self._game) or self._game.fast_moves(self._moves)
        return [self._moves.items[index] for index in range(count)]

    def _position(self) -> object:
        """Without a key, positions with the same moves may be equal, and only playing on can tell."""
        if self._game.fast_is_over():
            return self._game.fast_key() if self._plies == 0 else None
        if self._has_key:
            return self._game.fast_key()
        return -1 if self._moves.load(self._game) else self._game.fast_to_move(), tuple(self._legal_moves())

    def _repeats(self, loop: list[int], control: Control) -> bool:
        start, played = self._game.ply, 0
        while played < self._plies and loop[played % len(loop)] in self._legal_moves():
            control.tick()
            self._game.fast_play(loop[played % len(loop)])
            played += 1
        self._game.rewind(start)
        return played == self._plies
