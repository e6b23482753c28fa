"""Decides, within what a game's `Pruning` allows, which lines alpha-beta searches less deeply or not at all."""

from __future__ import annotations

import math

import cython

from zeitnot.games.pruning import Pruning

if not cython.compiled:
    from zeitnot.bot.search.history import MAX_PLY
    from zeitnot.bot.search.scores import INFINITE
    from zeitnot.games.memory import Memory

FUTILE_DEPTH = 7  # no margin is trusted beyond it
PLY = 256  # reductions are reckoned in this fraction of a ply
RANK_PER_PLY = 384  # a quiet move's rank that spares it a ply of reduction

TABLES = Memory()
LOGARITHMS = TABLES.ints(128)  # times 16
for _number in range(1, 128):
    LOGARITHMS[_number] = round(16 * math.log(_number))


class Pruner:
    """A position's standing is its evaluation, or `-INFINITE` where it has none because a threat must be answered."""

    def __init__(self, pruning: Pruning) -> None:
        self.futility = pruning.futility
        self.reduction = round(16 * pruning.reduction)
        self.extends = pruning.extends
        self.skips = pruning.skips
        self.needs_standing = bool(pruning.futility or pruning.skips)
        self.is_active = bool(self.needs_standing or self.reduction or self.extends)
        self._memory = Memory()
        self._standings = self._memory.doubles(MAX_PLY)

    def note_standing(self, standing: int, ply: int) -> bool:
        """Returns whether things are looking up: the standing is better than it was two plies earlier."""
        self._standings[ply] = standing
        return standing != -INFINITE and (ply < 2 or standing > self._standings[ply - 2])

    def is_out_of_reach(self, lead: int, depth: int, looks_up: bool) -> bool:
        """Reverse futility: whether the opponent cannot hope to take back a `lead` over beta."""
        return self.futility != 0 and depth <= FUTILE_DEPTH and lead >= self.futility * (4 * depth - 3 * looks_up) >> 2

    def skip_reduction(self, lead: int, depth: int) -> int:
        """The plies by which the search after a null move falls short."""
        return 3 + depth // 4 + (min(lead // (2 * self.futility), 3) if self.futility else 0)

    def is_too_late(self, depth: int, place: int, looks_up: bool) -> bool:
        """Whether so many moves have failed that the remaining quiet ones are not worth a look."""
        return self.futility != 0 and depth <= FUTILE_DEPTH and place > (4 + depth * depth) * (1 + looks_up)

    def is_futile(self, deficit: int, depth: int) -> bool:
        """Whether a quiet move, followed by `depth` plies, cannot make up a `deficit` from alpha."""
        return self.futility != 0 and depth < FUTILE_DEPTH and deficit >= self.futility * (3 + 2 * depth) >> 1

    def bearable_loss(self, depth: int) -> int:
        """The most material that a move, followed by `depth` plies, may give away and still be searched."""
        return self.futility * (depth + 1) * (depth + 2) >> 2

    def needed_gain(self, deficit: int) -> int:
        """The material that a noisy move must win, to have a chance of making up a `deficit` from alpha."""
        return max(deficit - 2 * self.futility, 0) if self.futility else 0

    def late_reduction(self, depth: int, place: int, rank: int, looks_up: bool, is_principal: bool) -> int:
        """The plies to take from a quiet move that comes at that place, counted from 1."""
        if not self.reduction or depth < 3:
            return 0
        amount = self.reduction * LOGARITHMS[depth] * LOGARITHMS[min(place, 127)] >> 4
        amount += PLY * (1 - is_principal) + (0 if looks_up else PLY >> 1)
        amount -= min(max(rank, -RANK_PER_PLY), 2 * RANK_PER_PLY) * PLY // RANK_PER_PLY
        return min(max(amount // PLY, 0), depth - 2)
