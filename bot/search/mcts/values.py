"""Monte Carlo tree search with an evaluation in place of playouts."""

from math import tanh

from zeitnot.bot.search.evaluator import Evaluator
from zeitnot.bot.search.mcts.nodes import CHANCE, EVALUATED, ROOT, UNPROVEN
from zeitnot.bot.search.mcts.selection import by_values
from zeitnot.bot.search.mcts.simulation import MAX_DEPTH, Simulator
from zeitnot.bot.search.mcts.tree import Tree
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.fast_game import MoveList

MAX_OUTCOMES = 64  # of one chance event, to take their mean. Of more, one is drawn
MAX_ROLLS = 300  # chance events in a row, after which a line counts as a draw


class EvaluatingSimulator(Simulator):
    """Turns evaluations into values. One is a payoff, or with a `scale`, tanh(evaluation / scale) of the largest."""

    def __init__(
        self,
        tree: Tree,
        control: Control,
        c: float,
        informed: bool,
        max_payoff: float,
        evaluator: Evaluator | None,
        scale: float | None,
    ) -> None:
        Simulator.__init__(self, tree, control, c, informed, max_payoff)
        self._evaluator, self._scale = evaluator, scale or 0.0

    def _walk_down(self, node: int) -> int:
        """From the end of the path to a node that is proven or not yet evaluated."""
        while self._nodes.count[node] and self._nodes.traits[node] & EVALUATED and self._depth < MAX_DEPTH:
            if self._depth and self._nodes.proof[node] != UNPROVEN:
                break
            node = self._descend(node)
        return node

    def _evaluation(self) -> float:
        """The value of a position in which a seat is to move."""
        assert self._evaluator is not None
        return self._value_for_seat_0(self._evaluator.evaluation(), self._game.fast_to_move())

    def _value_for_seat_0(self, evaluation: float, seat: int) -> float:
        if self._scale:
            evaluation = self._max_payoff * tanh(evaluation / self._scale)
        return self._value_of(-evaluation if seat else evaluation)

    def _sampled_value(self) -> float:
        """The value of any position. Where chance is to act, its outcomes are drawn first."""
        start, value = self._game.ply, 0.5
        for _ in range(MAX_ROLLS):
            if self._game.fast_is_over():
                value = self._value_of(self._game.fast_payoff())
                break
            count = self._game.fast_chance(self._moves)
            if not count:
                value = self._evaluation()
                break
            self._game.fast_play(self._moves.items[self._playout.draw(self._moves.ranks, count)])
        self._game.rewind(start)
        return value


class ValueSimulator(EvaluatingSimulator):
    """A simulation evaluates every child of its leaf, and counts the best of them. Its tree must have values."""

    def __init__(
        self,
        tree: Tree,
        control: Control,
        c: float,
        informed: bool,
        max_payoff: float,
        evaluator: Evaluator,
        scale: float | None,
    ) -> None:
        EvaluatingSimulator.__init__(self, tree, control, c, informed, max_payoff, evaluator, scale)
        if not self._nodes.has_values:
            raise TypeError("this simulator needs a tree with values")
        self._is_slow = self._is_slow or not evaluator.is_compiled()
        self._outcomes = MoveList()
        self.share = 0.5

    def simulate(self, count: int) -> int:
        start = self._game.ply
        for _ in range(count):
            if self._is_slow or self._control.nodes >= self._control.next_poll:
                self._control.poll()
            if self._is_full:
                self._make_room()

            self._path[0], self._depth = ROOT, 0
            leaf = self._walk_down(ROOT)
            is_open = self._nodes.proof[leaf] == UNPROVEN and self._depth < MAX_DEPTH
            if is_open and (self._nodes.count[leaf] or self._add_children(leaf)):
                self._evaluate_children(leaf)
            self._backpropagate(self._nodes.minimax[leaf])
            for depth in range(self._depth - 1, -1, -1):
                self._update_minimax(self._path[depth])

            self._control.nodes += 1
            self._game.rewind(start)
            self.deepest = max(self.deepest, self._depth + is_open)
            if self.is_finished():
                break
        return 0

    def _choose(self, node: int) -> int:
        return by_values(self._nodes, node, self._c, self.share)

    def _evaluate_children(self, node: int) -> int:
        """Each evaluation counts as the child's first visit. If the search is stopped, a later one does the rest."""
        nodes, game = self._nodes, self._game
        for child in range(nodes.first[node], nodes.first[node] + nodes.count[node]):
            if nodes.visits[child]:
                continue
            if self._is_slow:
                self._control.poll()
            game.fast_play(nodes.move[child])
            if game.fast_is_over():
                value = self._value_of(game.fast_payoff())
                nodes.settle(child, value, 0)
            else:
                value = self._expected_value()
            game.fast_undo()
            nodes.visits[child], nodes.reward[child], nodes.minimax[child] = 1.0, value, value
        nodes.traits[node] |= EVALUATED
        nodes.prove(node)
        self._update_minimax(node)
        return 0

    def _expected_value(self) -> float:
        """Of an unfinished game. One roll of a die would say more of the luck than of the move, so all are tried."""
        count = self._game.fast_chance(self._outcomes)
        if not count:
            return self._evaluation()
        if count > MAX_OUTCOMES:
            return self._sampled_value()
        total = weights = 0.0
        for index in range(count):
            if self._outcomes.ranks[index]:
                if self._is_slow:
                    self._control.poll()
                self._game.fast_play(self._outcomes.items[index])
                total += self._outcomes.ranks[index] * self._sampled_value()
                weights += self._outcomes.ranks[index]
                self._game.fast_undo()
        return total / weights

    def _update_minimax(self, node: int) -> None:
        nodes = self._nodes
        if nodes.proof[node] != UNPROVEN:
            nodes.minimax[node] = nodes.proof[node]
        elif nodes.mover[node] == CHANCE:
            total = weights = 0.0
            for child in range(nodes.first[node], nodes.first[node] + nodes.count[node]):
                total += nodes.prior[child] * nodes.minimax[child]
                weights += nodes.prior[child]
            nodes.minimax[node] = total / weights
        else:
            best, seat = 0.0, nodes.mover[node]
            for child in range(nodes.first[node], nodes.first[node] + nodes.count[node]):
                best = max(best, abs(seat - nodes.minimax[child]))
            nodes.minimax[node] = abs(seat - best)
