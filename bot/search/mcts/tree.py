"""A tree that outlives one search, and stays within a fixed amount of memory."""

import math
from typing import Any

from zeitnot.bot.search.mcts.nodes import CHANCE, ROOT, UNPROVEN, Nodes
from zeitnot.bot.search.parallel import Branch
from zeitnot.games.game import Game
from zeitnot.games.kit.adapter import Adapter, searchable
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.fast_game import FastGame

REUSE_SHARE = 0.2  # of a move's time, at most, goes to copying what is kept
MAX_OPEN_BRANCHES = 32  # keeps a report short on a large board, where the rest have next to no visits


class Tree:
    """Half of the `size` bytes hold the nodes. To drop some, it copies the rest to the other half.

    With `has_keys` it recognises a later position by the game's key, and otherwise by the history of a compiled game.
    """

    def __init__(self, size: int, has_rave: bool, has_keys: bool, has_values: bool) -> None:
        self.nodes = Nodes(size // 2, has_rave, has_keys, has_values)
        self._spare = Nodes(size // 2, has_rave, has_keys, has_values)
        self.game: FastGame | Any = None  # at the root
        self._origin: object = None  # where the history of the root's game starts
        self._history: list[str] = []

    def move_root(self, game: Game, control: Control, reuses: bool) -> int:
        """Make this position the root. If it `reuses`, and the tree holds the position, what lies below is kept."""
        fast, root = searchable(game), -1
        recorded = game if isinstance(game, FastGame) else None if isinstance(fast, Adapter) else fast
        origin = type(game) if recorded is None else (type(game), recorded.options(), recorded.start())
        history = [] if recorded is None else FastGame.history(recorded)
        if reuses and origin == self._origin:
            if isinstance(self.game, Adapter):
                fast = Adapter.successor(self.game, game)
            self.game = fast
            if self.nodes.has_keys:
                root = self.nodes.find_key(self.game.fast_key())
            elif recorded is not None:
                root = self._follow(history)
        self._origin = None  # until the root is in place, as the search may be stopped meanwhile
        if root < 0 or not self.nodes.count[root]:
            self.game = searchable(game)
            self.nodes.used = 0
            self.nodes.add(0, 0)
        else:
            self._keep(root, 0, control, REUSE_SHARE * control.soft)
            self.nodes.proof[ROOT] = UNPROVEN  # a proof is of use only with the move that it rests on
            self.nodes.prove(ROOT)
        self._origin, self._history = origin, history
        return 0

    def _follow(self, history: list[str]) -> int:
        if history[: len(self._history)] != self._history:
            return -1
        node = ROOT
        for move in history[len(self._history) :]:
            for child in range(self.nodes.first[node], self.nodes.first[node] + self.nodes.count[node]):
                if self.game.fast_text(self.nodes.move[child]) == move:
                    node = child
                    break
            else:
                return -1
        return node

    def _keep(self, root: int, min_visits: float, control: Control, seconds: float) -> int:
        self._spare.copy_tree(self.nodes, root, min_visits, control, seconds)
        self.nodes, self._spare = self._spare, self.nodes
        return 0

    def prune(self, control: Control) -> int:
        """Make room, by turning the least visited nodes into leaves."""
        return self._keep(ROOT, self.nodes.visits_to_keep(self.nodes.capacity // 2, control), control, math.inf)

    # What the tree says. These need a root with children, which `Simulator.open_root` ensures.

    def line(self) -> list[str]:
        """The best move, and the expected play after it, up to the next chance event."""
        return self._line_from(self._best_move())

    def line_after(self, move: str) -> list[str]:
        """The same, for any of the root's moves."""
        children = range(self.nodes.first[ROOT], self.nodes.first[ROOT] + self.nodes.count[ROOT])
        for child in children:
            if self.game.fast_text(self.nodes.move[child]) == move:
                return self._line_from(child)
        raise ValueError(f"the root has no move {move}")

    def _line_from(self, node: int) -> list[str]:
        line: list[str] = []
        while node != ROOT and (not line or self.nodes.visits[node]):
            line.append(self.game.fast_text(self.nodes.move[node]))
            node = ROOT if self.nodes.mover[node] == CHANCE else self.nodes.best_child(node)
        return line

    def value(self) -> float:
        """Of the best move, for its mover, from 0 to 1."""
        return self.nodes.mean(self._best_move(), self.nodes.mover[ROOT])

    def is_proven(self) -> bool:
        self._best_move()
        return self.nodes.proof[ROOT] != UNPROVEN

    def distance(self) -> int:
        """The plies from a proven root to the end. A quicker win may exist."""
        return self.nodes.plies[self._best_move()] + 1

    def is_decided(self) -> bool:
        """Whether no amount of search can change the move, as all the others are proven to lose."""
        best = self._best_move()
        for child in range(self.nodes.first[ROOT], self.nodes.first[ROOT] + self.nodes.count[ROOT]):
            if child != best and self.nodes.proof[child] != self.nodes.mover[ROOT]:
                return False
        return True

    def lead(self) -> float:
        """How many more visits the best move has than any other."""
        best, rival = self._best_move(), 0.0
        for child in range(self.nodes.first[ROOT], self.nodes.first[ROOT] + self.nodes.count[ROOT]):
            if child != best and self.nodes.proof[child] == UNPROVEN:
                rival = max(rival, self.nodes.visits[child])
        return self.nodes.visits[best] - rival

    def visits(self) -> int:
        """Of the root, those of earlier searches included."""
        self._best_move()
        return round(self.nodes.visits[ROOT])

    def branches(self, node: int) -> list[tuple[str, int, int, float]]:
        """For drawing: each visited child's move, node, visits and value for seat 0."""
        if not 0 <= node < self.nodes.used:
            raise ValueError(f"the tree has no node {node}")
        found = []
        for child in range(self.nodes.first[node], self.nodes.first[node] + self.nodes.count[node]):
            if self.nodes.visits[child] or self.nodes.proof[child] != UNPROVEN:
                move = self.game.fast_text(self.nodes.move[child])
                found.append((move, child, round(self.nodes.visits[child]), self.nodes.mean(child, 0)))
        return found

    def root_branches(self, lines: int = 1) -> list[Branch]:
        """Each move whose value is exact, and the most visited of the others: enough to merge trees, or for `lines`."""
        self._best_move()
        found = []
        for child in range(self.nodes.first[ROOT], self.nodes.first[ROOT] + self.nodes.count[ROOT]):
            move, value = self.game.fast_text(self.nodes.move[child]), self.nodes.mean(child, self.nodes.mover[ROOT])
            found.append(Branch(move, self.nodes.visits[child], value, self.nodes.proof[child] != UNPROVEN))
        found.sort(key=lambda branch: -branch.visits)
        exact = [branch for branch in found if branch.is_exact]
        return exact + [branch for branch in found if not branch.is_exact][: max(lines, MAX_OPEN_BRANCHES)]

    def _best_move(self) -> int:
        if self.nodes is None or not self.nodes.used or not self.nodes.count[ROOT]:
            raise ValueError("the tree has no moves yet")
        return self.nodes.best_child(ROOT)
