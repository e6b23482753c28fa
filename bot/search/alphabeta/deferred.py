"""The moves that alpha-beta puts off because another worker is searching them (Weill's ABDADA).

By the time it comes back to one, the table usually holds its score.
"""

from zeitnot.bot.search.alphabeta.history import MAX_PLY
from zeitnot.bot.search.alphabeta.move_picker import NO_MOVE
from zeitnot.games.kit.memory import Memory

ROOM = 64  # moves of one position


class Deferred:
    """A queue for each ply."""

    def __init__(self) -> None:
        self._memory = Memory()
        self._moves = self._memory.ints(MAX_PLY * ROOM)
        self._reductions = self._memory.ints(MAX_PLY * ROOM)
        self._added = self._memory.ints(MAX_PLY)
        self._taken = self._memory.ints(MAX_PLY)
        self.reduction = 0  # the reduction that the move last taken had earned by its place

    def clear(self, ply: int) -> None:
        self._added[ply] = self._taken[ply] = 0

    def add(self, ply: int, move: int, reduction: int) -> bool:
        """False if the move has to be searched now: there is no room, or it has been put off once."""
        if self._added[ply] == ROOM or self._taken[ply]:
            return False
        slot = ply * ROOM + self._added[ply]
        self._moves[slot], self._reductions[slot] = move, reduction
        self._added[ply] += 1
        return True

    def take(self, ply: int) -> int:
        """`NO_MOVE` once there is none left."""
        if self._taken[ply] == self._added[ply]:
            return NO_MOVE
        slot = ply * ROOM + self._taken[ply]
        self._taken[ply] += 1
        self.reduction = self._reductions[slot]
        return self._moves[slot]

    def has_resumed(self, ply: int) -> bool:
        return self._taken[ply] > 0
