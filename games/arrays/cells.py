"""A position as whole numbers, which is what an `estimate` or a network gets."""

import math
from collections.abc import Iterator
from typing import Any

from zeitnot.games.arrays.adapter import ArrayAdapter
from zeitnot.games.game import Game, defines
from zeitnot.games.kit.fast_game import FastGame, built_in_base
from zeitnot.games.kit.intrinsics import Words


class CellReader:
    """Reads whatever position the game is in. The cells are the first of these that it has:

    - the state of an `ArrayGame`
    - its `to_array()`, with each number multiplied by `scale` and rounded, and then the seat to move
    - the board of a built-in game, and then the seat to move
    """

    def __init__(self, game: Any, scale: int = 1, uses_to_array: bool = True) -> None:
        adapter = getattr(game, "_adapter", None)
        self._game, self._scale = game, scale
        self._source: FastGame | None = None
        self._has_own_seat = False
        self.count = 0  # of the cells; 0 for a game that has none
        if isinstance(adapter, ArrayAdapter):
            self._source, self.count = adapter, len(adapter.first_cells)
        elif uses_to_array and defines(game, "to_array"):
            self._has_own_seat, self.count = True, len(numbers_of(game)) + 1
        elif isinstance(game, FastGame) and (base := built_in_base(type(game))).symbols:
            self._source, self.count = game, len(base.board(game)) + 1  # type: ignore[attr-defined]
            self._has_own_seat = defines(game, "to_move", base)
        self.is_compiled = self._source is not None and not self._has_own_seat

    def fill(self, cells: Words) -> int:
        """A negative number is written in two's complement."""
        if self._source is not None:
            self._source.fast_cells(cells)
        else:
            numbers = numbers_of(self._game)
            if len(numbers) != self.count - 1:
                raise ValueError(f"to_array() gave {self.count - 1} numbers at first, and now {len(numbers)}")
            for index in range(self.count - 1):
                cells[index] = round(numbers[index] * self._scale) % 2**64
        if self._has_own_seat:
            cells[self.count - 1] = self._game.to_move()
        return 0


def numbers_of(game: Game) -> list[Any]:
    """What `to_array()` gives, which may be nested or a NumPy array, as one list."""
    array = game.to_array()
    numbers = list(_flattened(array.tolist() if hasattr(array, "tolist") else array))
    for number in numbers:
        if not isinstance(number, int) and not (isinstance(number, float) and math.isfinite(number)):
            raise ValueError(f"to_array() must give finite numbers, and it gave {number!r:.40}")
    return numbers


def _flattened(items: Any) -> Iterator[Any]:
    if not isinstance(items, list | tuple | bytes | bytearray):
        raise ValueError(f"to_array() must return a list or an array of numbers, and it gave {items!r:.40}")
    for item in items:
        if type(item) is int:
            yield item
        elif isinstance(plain := item.tolist() if hasattr(item, "tolist") else item, list | tuple):
            yield from _flattened(plain)
        else:
            yield plain
