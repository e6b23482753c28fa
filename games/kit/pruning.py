"""What a game tells alpha-beta about the risks that are worth taking."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Pruning:
    """Margins are in hundredths of the evaluation's unit. The defaults take no risk.

    A search of some depth differs from ProbCut's shallow one by `error + error_per_ply * depth`, as a standard
    deviation. `make bench ARGS=pruning_errors` measures the two.
    """

    error: int = 0  # 0 is unknown
    error_per_ply: int = 0
    deviations: float = 0  # ProbCut: a shallow score this far outside the window settles a node; with 0, none does
    depth_gain: float = 1  # the depth that a search then reaches, over that of an unpruned one in the same time
    futility: int = 0  # what one ply of quiet play can gain at most; 0 is unknown
    reduction: float = 0  # a quiet move loses this many plies, times the logarithms of the depth and of its place
    extends: bool = False  # whether a move that must be answered costs no depth, and with `futility`, a singular one
    null_moves: bool = False  # whether to try the null move, by `fast_skip_turn`
