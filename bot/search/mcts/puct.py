"""Monte Carlo tree search that is led by a user's priors, one position at a time or in batches."""

import copy
from collections.abc import Callable
from typing import Any

from zeitnot.bot.search.mcts.knowledge import BatchSizer, ask_batch, ask_priors
from zeitnot.bot.search.mcts.nodes import CHANCE, EVALUATED, PENDING, ROOT, UNPROVEN
from zeitnot.bot.search.mcts.selection import WHOLE_PRIOR, by_puct
from zeitnot.bot.search.mcts.simulation import MAX_DEPTH
from zeitnot.bot.search.mcts.values import EvaluatingSimulator
from zeitnot.games.game import Game


class PuctSimulator(EvaluatingSimulator):
    """A simulation asks for the value and the priors of one new leaf. The first asks for those of the root.

    `game` is the user's own, which the tree's game plays on. `settings` are those of the base class.
    """

    def __init__(
        self,
        game: Game,
        priors: Callable[[Game], Any] | None,
        evaluate_batch: Callable[[list[Game]], Any] | None,
        batch: int,
        *settings: Any,
    ) -> None:
        EvaluatingSimulator.__init__(self, *settings)
        self._users_game = game
        self._priors: Any = priors
        self._evaluate_batch: Any = evaluate_batch
        self._sizer = BatchSizer(self._control, batch)
        self._asks_game_for_priors = False

    def simulate(self, count: int) -> int:
        """With `evaluate_batch`, `count` is of batches."""
        for _ in range(count):
            self._control.poll()
            if self._is_full:
                self._make_room()
            if self._evaluate_batch is None:
                self._simulate_one()
            else:
                self._simulate_batch()
            if self.is_finished():
                break
        return 0

    def _choose(self, node: int) -> int:
        return by_puct(self._nodes, node, self._c)

    def _simulate_one(self) -> int:
        start, leaf = self._game.ply, self._reach_leaf()
        if self._is_for_the_user(leaf):
            self._set_priors(leaf, ask_priors(self._priors, self._users_game))
        self._count(self._own_value(leaf))
        self._game.rewind(start)
        return 0

    def _simulate_batch(self) -> int:
        """Each path counts as lost until the answers are in, which sends the next one elsewhere."""
        start, size = self._game.ply, self._sizer.begin(self._nodes.visits[ROOT])
        games: list[Game] = []
        asked: list[tuple[int, int, list[tuple[int, float]]]] = []  # for each game, its leaf, seat and path
        valued: list[tuple[float, list[tuple[int, float]]]] = []
        losses: list[tuple[int, float]] = []
        try:
            for _ in range(2 * size):  # some paths end at a leaf that is in the batch already
                self._control.poll()
                leaf = self._reach_leaf()
                if not self._is_for_the_user(leaf):
                    valued.append((self._own_value(leaf), self._saved_path()))
                elif not (self._nodes.count[leaf] and self._nodes.traits[leaf] & PENDING):
                    games.append(copy.deepcopy(self._users_game))
                    asked.append((leaf, self._game.fast_to_move(), self._saved_path()))
                    self._nodes.traits[leaf] |= PENDING
                self._add_virtual_loss(losses)
                self._game.rewind(start)
                if len(asked) + len(valued) == size or self._is_full:
                    break
        finally:  # the tree is kept for the next move, however this search ends
            for node, loss in losses:
                self._nodes.visits[node] -= 1
                self._nodes.reward[node] -= loss
            for leaf, _, _ in asked:
                self._nodes.traits[leaf] &= ~PENDING

        answers = ask_batch(self._evaluate_batch, games) if games else []
        for (leaf, seat, path), (evaluation, shares) in zip(asked, answers, strict=True):
            self._set_priors(leaf, shares)
            valued.append((self._value_for_seat_0(evaluation, seat), path))
        for value, path in valued:
            self._restore_path(path)
            self._count(value)
        if games:
            self._sizer.end(len(valued))
        return 0

    def _reach_leaf(self) -> int:
        """Walk down, through chance, to a new position or a proven one. A new one gets its children, if they fit."""
        self._path[0], self._depth = ROOT, 0
        node = self._walk_down(ROOT)
        while not self._nodes.count[node] and self._nodes.proof[node] == UNPROVEN:
            if self._game.fast_is_over():
                self._nodes.settle(node, self._value_of(self._game.fast_payoff()), 0)
            elif self._depth >= MAX_DEPTH or not self._add_children(node):
                break
            elif self._nodes.mover[node] == CHANCE:
                self._nodes.traits[node] |= EVALUATED
                node = self._walk_down(node)
        return node

    def _is_for_the_user(self, leaf: int) -> bool:
        return self._nodes.proof[leaf] == UNPROVEN and not self._game.fast_chance(self._moves)

    def _own_value(self, leaf: int) -> float:
        """By a proof, the evaluator or a playout."""
        if self._nodes.proof[leaf] != UNPROVEN:
            return self._nodes.proof[leaf]
        return self._play_out(leaf) if self._evaluator is None else self._sampled_value()

    def _add_virtual_loss(self, losses: list[tuple[int, float]]) -> int:
        """Count a visit to each node of the path that is lost for the seat that chose it, and note it in `losses`."""
        nodes = self._nodes
        for depth in range(self._depth + 1):
            node = self._path[depth]
            mover = nodes.mover[self._path[depth - 1]] if depth else CHANCE
            loss = nodes.mean(node, 0) if mover == CHANCE else mover
            losses.append((node, loss))
            nodes.visits[node] += 1
            nodes.reward[node] += loss
        return 0

    def _saved_path(self) -> list[tuple[int, float]]:
        return [(self._path[depth], self._counted[depth]) for depth in range(self._depth + 1)]

    def _restore_path(self, path: list[tuple[int, float]]) -> int:
        self._depth = len(path) - 1
        for depth in range(self._depth + 1):
            self._path[depth], self._counted[depth] = path[depth]
        return 0

    def _set_priors(self, node: int, shares: dict[str, float]) -> int:
        nodes = self._nodes
        for child in range(nodes.first[node], nodes.first[node] + nodes.count[node]):
            nodes.prior[child] = round(WHOLE_PRIOR * shares[self._game.fast_text(nodes.move[child])])
        nodes.traits[node] |= EVALUATED
        return 0

    def _count(self, value: float) -> int:
        self._backpropagate(value)
        self._control.nodes += 1
        self.deepest = max(self.deepest, self._depth)
        return 0
