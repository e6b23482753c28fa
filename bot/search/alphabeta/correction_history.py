"""How far the evaluation tends to miss what a search then finds, by the structure of the position."""

from zeitnot.games.kit.fast_game import FastGame
from zeitnot.games.kit.memory import Memory

STRUCTURE_SLOTS = 4096  # for each seat
FINE_BITS = 8  # a mean is kept in this binary fraction of a score's unit


class CorrectionHistory:
    """Running means. None grows past `limit`."""

    def __init__(self, limit: int) -> None:
        self._limit = limit << FINE_BITS
        self._memory = Memory()
        self._means = self._memory.ints(2 * STRUCTURE_SLOTS)

    def _slot_of(self, game: FastGame) -> int:
        return 2 * (game.fast_structure() & (STRUCTURE_SLOTS - 1)) + game.fast_to_move()

    def correction(self, game: FastGame) -> int:
        """What to add to the evaluation."""
        return self._means[self._slot_of(game)] >> FINE_BITS

    def learn(self, game: FastGame, miss: int, depth: int) -> int:
        """A search of that depth has found `miss` more than the corrected evaluation."""
        step = min(max(miss * (1 << FINE_BITS), -2 * self._limit), 2 * self._limit) * min(depth + 1, 16) >> 8
        slot = self._slot_of(game)
        self._means[slot] = min(max(self._means[slot] + step, -self._limit), self._limit)
        return 0
