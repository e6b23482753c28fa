"""Decides, within what a game's `Pruning` allows, which lines alpha-beta searches less deeply or not at all."""

import math

from zeitnot.bot.search.alphabeta.correction_history import CorrectionHistory
from zeitnot.bot.search.alphabeta.history import MAX_PLY
from zeitnot.bot.search.scores import INFINITE, WIN
from zeitnot.games.kit.fast_game import NOISY_RANK
from zeitnot.games.kit.memory import TABLES, Memory
from zeitnot.games.kit.pruning import Pruning

# The greatest depths for each kind of pruning. A lead is trusted least, as it knows nothing of a mating attack.
MAX_REVERSE_FUTILE_DEPTH, MAX_FUTILE_DEPTH, MAX_LATE_DEPTH = 3, 4, 7
MIN_SINGULAR_DEPTH = 6
PLY = 256  # reductions are reckoned in this fraction of a ply
RANK_PER_PLY = 384  # a quiet move's rank that spares it a ply of reduction
# What is expected of a node: an exact score, that every move fails, or that one refutes the line.
PV_NODE, ALL_NODE, CUT_NODE = range(3)

LOGARITHMS = TABLES.ints(128)  # times 16
for _number in range(1, 128):
    LOGARITHMS[_number] = round(16 * math.log(_number))


class Pruner:
    """A position's static evaluation is `-INFINITE` where it has none, because a threat must be answered."""

    def __init__(self, pruning: Pruning) -> None:
        self.futility = pruning.futility
        self.reduction = round(16 * pruning.reduction)
        self.extends = pruning.extends
        self.null_moves = pruning.null_moves
        self.needs_static_eval = bool(pruning.futility or pruning.null_moves)
        self.is_active = bool(self.needs_static_eval or self.reduction or self.extends)
        self._memory = Memory()
        self._static_evals = self._memory.doubles(MAX_PLY)
        self._node_types = self._memory.ints(MAX_PLY + 1)
        self.correction_history = CorrectionHistory(pruning.futility)

    def enter(self, ply: int, is_first: bool) -> None:
        """A move from that ply is about to be searched."""
        self._node_types[ply + 1] = ALL_NODE if is_first and self._node_types[ply] == CUT_NODE else CUT_NODE

    def note_static_eval(self, static_eval: int, ply: int, is_pv_node: bool) -> bool:
        """Returns whether the side to move is improving: the evaluation is better than it was two plies earlier."""
        self._static_evals[ply] = static_eval
        if is_pv_node:
            self._node_types[ply] = PV_NODE
        return static_eval != -INFINITE and (ply < 2 or static_eval > self._static_evals[ply - 2])

    def is_reverse_futile(self, lead: int, depth: int, improving: bool) -> bool:
        """Reverse futility: whether the opponent cannot hope to take back a `lead` over beta."""
        margin = self.futility * (depth * (4 + depth) - 3 * improving) >> 2
        return self.futility != 0 and depth <= MAX_REVERSE_FUTILE_DEPTH and lead >= margin

    def null_move_depth(self, lead: int, depth: int) -> int:
        """For the search after a null move. Its last ply is there to notice a threat of mate."""
        left = depth - 4 - depth // 4 - (min(lead // (2 * self.futility), 2) if self.futility else 0)
        return max(left, 1)

    def singular_bound(self, depth: int, table_depth: int, table_score: int) -> int:
        """What every other move must stay below, for the table's to be singular. `INFINITE` if a test would not pay."""
        is_recent = depth >= MIN_SINGULAR_DEPTH and table_depth >= depth - 3
        if not (self.extends and self.futility and is_recent and -WIN < table_score < WIN):
            return INFINITE
        return table_score - (self.futility * depth >> 5)

    def is_past_move_count(self, depth: int, place: int, improving: bool) -> bool:
        """Late move pruning: whether so many moves have failed that the remaining quiet ones are not worth a look."""
        return self.futility != 0 and depth <= MAX_LATE_DEPTH and place > (4 + depth * depth) * (1 + improving)

    def is_futile(self, deficit: int, depth: int) -> bool:
        """Whether a quiet move, followed by `depth` plies, cannot make up a `deficit` from alpha."""
        return self.futility != 0 and depth <= MAX_FUTILE_DEPTH and deficit >= self.futility * (3 + 2 * depth) >> 1

    def quiet_see_margin(self, depth: int) -> int:
        """The most that a move, followed by `depth` plies, may lose by static exchange (SEE) and still be searched."""
        return self.futility * (depth + 1) * (depth + 2) >> 2

    def noisy_see_margin(self, depth: int) -> int:
        """The same for a noisy move, from a node of that depth."""
        return self.futility * 5 * depth >> 2

    def needed_gain(self, deficit: int) -> int:
        """Delta pruning: the material that a noisy move must win, to have a chance against a `deficit` from alpha."""
        return max(deficit - 2 * self.futility, 0) if self.futility else 0

    def late_move_reduction(self, depth: int, place: int, rank: int, improving: bool, ply: int) -> int:
        """The plies to take from a move that comes at that place, counted from 1. A sacrifice loses none."""
        if not self.reduction or depth < 3 or rank <= -NOISY_RANK:
            return 0
        amount = self.reduction * LOGARITHMS[depth] * LOGARITHMS[min(place, 127)] >> 4
        amount += (2 * self._node_types[ply] + (0 if improving else 1) - (4 if ply == 0 else 0)) * PLY >> 2
        amount -= min(max(rank, -RANK_PER_PLY), 2 * RANK_PER_PLY) * PLY // RANK_PER_PLY
        return min(max(amount // PLY, 0), depth - 2)
