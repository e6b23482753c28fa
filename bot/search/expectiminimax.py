"""Minimax for games with chance, where a position is worth the mean over the outcomes. Values are expected payoffs.

Chance nodes are pruned by Star1, from Ballard's "The *-minimax search procedure for trees containing chance nodes".
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from zeitnot.bot.search.evaluator import Evaluator
from zeitnot.bot.search.outcomes import Outcomes
from zeitnot.games.choice import Choice, verdict
from zeitnot.games.kit.control import Control, SearchStopped
from zeitnot.games.kit.memory import Memory

if TYPE_CHECKING:
    from zeitnot.bot.search.lines import SearchedMove

MAX_LINE = 300  # plies, those of chance included. It bounds the stack
NEGLIGIBLE = 1e-12  # chance may act again and again. A run of outcomes that is less likely than this counts as a draw
# The share of `max_payoff` that anything short of a certain result is held to. So a win beats every evaluation.
UNCERTAIN = 1 - 1e-12
UNBOUNDED = math.inf


class Expectiminimax:
    """Searches the evaluator's game. Without `prunes` it looks at every line, and finds the same values."""

    def __init__(self, evaluator: Evaluator, control: Control, max_payoff: float, prunes: bool) -> None:
        if not 0 < max_payoff < math.inf:
            raise ValueError(f"max_payoff must be a positive number, not {max_payoff}")
        self._game = evaluator.fast
        self._evaluator = evaluator
        self._control = control
        self._max_payoff = max_payoff
        self._prunes = prunes
        self._lists = [Outcomes()]  # by ply. A search of one root move starts at the second
        self._memory = Memory()
        self._best_moves = self._memory.ints(MAX_LINE)  # the latest at each ply, which is tried first
        for ply in range(MAX_LINE):
            self._best_moves[ply] = -1
        self.exhaustive = False  # whether the last search followed every line to the end of the game

    def deepen(self, max_depth: int, lines: int = 1) -> None:
        """Publish the best moves at each depth in turn. The first depth that proves a win gives the quickest one."""
        depths = range(1, min(self._control.depth_limit or max_depth, max_depth) + 1)
        if lines > 1:
            from zeitnot.bot.search.lines import deepen_lines  # late, as it imports this unit

            deepen_lines(self._game, self.search_root_move, lines, depths, self._control)
            return
        seat = self._game.fast_to_move()
        for depth in depths:
            try:
                value = self.value(depth, seat)
            except SearchStopped:
                if self._best_moves[0] >= 0:
                    self._control.settle_for(self.best_move())
                raise
            choice = self.choice(self.best_move(), value, depth)
            self._control.publish(choice)
            if self.exhaustive or choice.proven or not self._control.has_time_for_more():
                return

    def value(self, depth: int, seat: int) -> float:
        """What the position is worth to the seat, looking `depth` moves ahead. Those of chance do not count."""
        self.exhaustive = True
        return self._search(depth, 0, seat, -UNBOUNDED, UNBOUNDED, 1.0)

    def value_after(self, move: str, depth: int) -> float:
        """The same for the side to move, if it starts with that legal move."""
        seat = self._game.fast_to_move()
        self._game.fast_play(self._game.fast_parse(move))
        value = self.value(depth - 1, seat)
        self._game.fast_undo()
        return value

    def search_root_move(self, move: str, depth: int, to_beat: float | None) -> SearchedMove:
        """A value that is not above `to_beat` is only an upper bound."""
        from zeitnot.bot.search.lines import SearchedMove  # late, as it imports this unit

        seat, self.exhaustive = self._game.fast_to_move(), True
        alpha = to_beat if to_beat is not None and self._prunes else -UNBOUNDED
        self._game.fast_play(self._game.fast_parse(move))
        value = self._search(depth - 1, 1, seat, alpha, UNBOUNDED, 1.0)
        self._game.fast_undo()
        line = self.choice(move, value, depth)
        return SearchedMove(value, line, self.exhaustive, self.exhaustive or line.proven is not None)

    def best_move(self) -> str:
        """That of the last call of `value`, in a position where a seat is to move."""
        return self._game.fast_text(self._best_moves[0])

    def choice(self, move: str, value: float, depth: int) -> Choice:
        proven = verdict(value) if abs(value) == self._max_payoff else None
        return Choice(move, without_noise(value), depth, self._control.nodes, [move], proven)

    def leaf_value(self, seat: int) -> float:
        """To the seat: the payoff of a finished game, or else the evaluation."""
        return self._payoff(seat) if self._game.fast_is_over() else self._evaluation(seat)

    def _search(self, depth: int, ply: int, seat: int, alpha: float, beta: float, likelihood: float) -> float:
        """The value to `seat` if it lies between `alpha` and `beta`, and otherwise a bound on that side.

        `likelihood` is that of the outcomes since a seat last moved.
        """
        self._control.tick()
        if self._game.fast_is_over():
            return self._payoff(seat)
        if ply == len(self._lists):
            self._lists.append(Outcomes())
        moves = self._lists[ply]
        count = moves.load(self._game)
        if ply == MAX_LINE or (depth <= 0 and not count):
            self.exhaustive = False
            return 0.0 if count else self._evaluation(seat)
        if count:
            return self._mean(moves, count, depth, ply, seat, alpha, beta, likelihood)
        if self._game.fast_to_move() == seat:
            return self._best(moves, depth, ply, seat, alpha, beta)
        return -self._best(moves, depth, ply, 1 - seat, -beta, -alpha)

    def _best(self, moves: Outcomes, depth: int, ply: int, seat: int, alpha: float, beta: float) -> float:
        """Alpha-beta, where `seat` is to move."""
        count = self._game.fast_moves(moves)
        self._game.fast_rank(moves, count, depth)
        for index in range(count):
            if moves.items[index] == self._best_moves[ply]:
                moves.ranks[index] = 1 << 30
        best = -UNBOUNDED
        for index in range(count):
            move = moves.take_best(index, count)
            self._game.fast_play(move)
            value = self._search(depth - 1, ply + 1, seat, alpha, beta, 1.0)
            self._game.fast_undo()
            if value > best:
                best, self._best_moves[ply] = value, move
            if self._prunes:
                alpha = max(alpha, best)
                if best >= beta or best == self._max_payoff:
                    break
        return best

    def _mean(
        self, moves: Outcomes, count: int, depth: int, ply: int, seat: int, alpha: float, beta: float, likelihood: float
    ) -> float:
        """Star1: it stops once the mean is outside the window, even if all the other outcomes are won, or lost."""
        if likelihood < NEGLIGIBLE:
            return 0.0
        most = self._max_payoff
        # No bound may pass for a certain result.
        alpha, beta = alpha if alpha > -most else -UNBOUNDED, beta if beta < most else UNBOUNDED
        total, rest, lowest, highest = 0.0, 1.0, most, -most
        for index in range(count):
            probability = moves.probabilities[index]
            rest -= probability
            low, high = (alpha - total - rest * most) / probability, (beta - total + rest * most) / probability
            self._game.fast_play(moves.items[index])
            value = self._search(depth, ply + 1, seat, low, high, likelihood * probability)
            self._game.fast_undo()
            if value <= low:
                return min(alpha, UNCERTAIN * most)
            if value >= high:
                return max(beta, -UNCERTAIN * most)
            total += probability * value
            lowest, highest = min(lowest, value), max(highest, value)
        return lowest if lowest == highest else self._clamped(total)

    def _payoff(self, seat: int) -> float:
        payoff = self._game.fast_payoff()
        if not abs(payoff) <= self._max_payoff:
            limit = f"max_payoff is {self._max_payoff:g}"
            raise ValueError(f"a game ended with a payoff of {payoff:g}, but {limit}. Set it to the largest payoff")
        return -payoff if seat else payoff

    def _evaluation(self, seat: int) -> float:
        value = self._clamped(self._evaluator.evaluation())
        return value if self._game.fast_to_move() == seat else -value

    def _clamped(self, value: float) -> float:
        return max(-UNCERTAIN * self._max_payoff, min(value, UNCERTAIN * self._max_payoff))


def without_noise(value: float) -> float:
    """A mean, less the last digits, which rounding has made."""
    return float(f"{round(value, 13):.11g}") + 0.0
