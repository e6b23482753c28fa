"""What alpha-beta learns about quiet moves as it goes: which ones tend to refute a line, and after which others."""

from zeitnot.games.kit.fast_game import FastGame
from zeitnot.games.kit.intrinsics import mix
from zeitnot.games.kit.memory import Memory

MAX_PLY = 128
SLOTS = 4096  # for each seat; a move's slot is its low bits
LIMIT_BITS = 14  # a tally stays within this power of two of zero
RANK_SHIFT = 6  # so a tally is worth 256 at most, which is below any difference in rank that a game means seriously
KILLER_RANK = 512
MAX_PAIR_BITS = 18


class History:
    """A move has a tally of its own, and one as a sequel to each of the two moves before it.

    Those pairs are its continuation history. They share `2 ** pair_bits` tallies, by a hash. With 0, there are none.
    """

    def __init__(self, pair_bits: int) -> None:
        self._memory = Memory()
        self._singles = self._memory.shorts(2 * SLOTS)
        self._pair_mask = (1 << min(pair_bits, MAX_PAIR_BITS)) - 1
        self._pairs = self._memory.shorts(self._pair_mask + 1)
        self._rows = self._memory.ints(MAX_PLY + 2)  # by ply plus 2: where the pairs of the move made there start
        self._killers = self._memory.ints(MAX_PLY)  # by ply: the last move that refuted a line, plus one

    def begin(self, game: FastGame) -> None:
        """Every search starts with this."""
        self._game = game
        for ply in range(MAX_PLY):
            self._killers[ply] = 0

    def enter(self, move: int, ply: int) -> int:
        """The move is about to be played. A negative one stands for a null move."""
        if self._pair_mask:
            self._rows[ply + 2] = mix(1 + self._game.fast_kind(move)) & self._pair_mask if move >= 0 else 0
        return 0

    def score(self, move: int, seat: int, ply: int) -> int:
        """What to add to the game's rank of the move."""
        tally = self._singles[seat * SLOTS + (move & (SLOTS - 1))]
        if self._pair_mask:
            kind = self._game.fast_kind(move)
            tally += self._pairs[(self._rows[ply + 1] + kind) & self._pair_mask]
            tally += self._pairs[(self._rows[ply] + kind) & self._pair_mask]
        return (tally >> RANK_SHIFT) + (KILLER_RANK if move + 1 == self._killers[ply] else 0)

    def reward(self, move: int, seat: int, ply: int, depth: int) -> int:
        """The move has refuted a line."""
        self._killers[ply] = move + 1
        return self._adjust(move, seat, ply, _step(depth))

    def penalise(self, move: int, seat: int, ply: int, depth: int) -> int:
        """The move was tried in vain, before the one that refuted a line."""
        return self._adjust(move, seat, ply, -_step(depth))

    def _adjust(self, move: int, seat: int, ply: int, step: int) -> int:
        slot = seat * SLOTS + (move & (SLOTS - 1))
        self._singles[slot] = _moved(self._singles[slot], step)
        if self._pair_mask:
            kind = self._game.fast_kind(move)
            for row in range(ply, ply + 2):
                slot = (self._rows[row] + kind) & self._pair_mask
                self._pairs[slot] = _moved(self._pairs[slot], step)
        return 0


def _step(depth: int) -> int:
    return min(24 * depth * (depth + 3), 2000)


def _moved(tally: int, step: int) -> int:
    """The nearer a tally is to its limit, the less it gains."""
    return tally + step - (tally * abs(step) >> LIMIT_BITS)
