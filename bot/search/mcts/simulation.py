"""The four steps of Monte Carlo tree search: selection, expansion, playout and backpropagation."""

from zeitnot.bot.search.mcts.nodes import CHANCE, EVALUATED, HAS_PRIORS, LACKS_MOVES, ROOT, UNPROVEN
from zeitnot.bot.search.mcts.selection import by_chance, by_estimates, by_ucb1, least_visited_open
from zeitnot.bot.search.mcts.tree import Tree
from zeitnot.games.kit.adapter import Adapter
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.fast_game import EXCLUDED, MoveList
from zeitnot.games.kit.intrinsics import random_below
from zeitnot.games.kit.memory import Memory
from zeitnot.games.kit.playout import Playout

MAX_DEPTH = 1000  # of the tree
RAVE_WAIT = 2  # a leaf's visits before it is expanded. With RAVE, its parent learns of the moves below it anyway


class Simulator:
    """Grows a tree from its root. An `informed` one uses the game's own playouts and priors."""

    def __init__(self, tree: Tree, control: Control, c: float, informed: bool, max_payoff: float) -> None:
        self._tree, self._control, self._c, self._max_payoff = tree, control, c, max_payoff
        if self._tree is None or self._tree.game is None:
            raise TypeError("a simulator needs a tree with a root")
        self._nodes, self._game = self._tree.nodes, self._tree.game
        self._playout = Playout(control, informed, self._nodes.has_rave)
        self._moves = MoveList()
        self._memory = Memory()
        self._path = self._memory.ints(MAX_DEPTH + 2)  # the nodes from the root down to `_depth`
        self._counted = self._memory.doubles(MAX_DEPTH + 2)  # a value that replaces the playout's from there up
        # For each move, as `_update_rave` says.
        self._played_by = self._memory.ints(1 << 16 if self._nodes.has_rave else 1)
        self._depth = self._stamp = self.deepest = 0
        self._depth_limit = min(control.depth_limit or MAX_DEPTH + 1, MAX_DEPTH + 1)
        self._is_full = False
        self._is_slow = isinstance(self._game, Adapter)
        self._asks_game_for_priors = informed
        if self._game.fast_chance(self._moves):
            raise ValueError("chance is to move, so there is nothing to choose; play one of its outcomes first")

    def open_root(self) -> None:
        """Give the root its moves, before the first simulation."""
        if not self._nodes.count[ROOT] and not self._add_children(ROOT):
            raise ValueError("the tree has no room for the moves of this position; raise the option memory")

    def simulate(self, count: int) -> int:
        """Run that many simulations, or until the search is finished. One that is stopped counts for nothing."""
        start = self._game.ply
        for _ in range(count):
            if self._is_slow or self._control.nodes >= self._control.next_poll:
                self._control.poll()
            if self._is_full:
                self._make_room()

            leaf = self._select()
            leaf = self._expand(leaf)
            value = self._play_out(leaf)
            self._backpropagate(value)

            self._control.nodes += 1
            self._game.rewind(start)
            self.deepest = max(self.deepest, self._depth)
            if self.is_finished():
                break
        return 0

    def _make_room(self) -> int:
        self._tree.prune(self._control)
        self._nodes, self._is_full = self._tree.nodes, False
        return 0

    def is_finished(self) -> bool:
        """Whether the root is proven, or the tree is as deep as the search's limit."""
        return self._nodes.proof[ROOT] != UNPROVEN or self.deepest >= self._depth_limit

    def _select(self) -> int:
        """Walk down to a leaf or a proven node."""
        self._path[0], self._depth = ROOT, 0
        node = self._descend(ROOT)
        while self._nodes.count[node] and self._nodes.proof[node] == UNPROVEN and self._depth < MAX_DEPTH:
            node = self._descend(node)
        return node

    def _descend(self, node: int) -> int:
        nodes = self._nodes
        if nodes.mover[node] == CHANCE:
            child = by_chance(nodes, node)
        elif nodes.traits[node] & EVALUATED:
            child = self._choose(node)
        elif nodes.has_rave or nodes.traits[node] & HAS_PRIORS:
            child = by_estimates(nodes, node, self._c)
        else:
            child = by_ucb1(nodes, node, self._c)
        # A proven child has nothing more to teach. It counts for its parent, and the work goes to an open sibling.
        self._counted[self._depth] = nodes.proof[child]
        if nodes.proof[child] != UNPROVEN:
            nodes.visits[child] += 1
            nodes.reward[child] += nodes.proof[child]
            child = least_visited_open(nodes, node, child)
        self._game.fast_play(nodes.move[child])
        self._depth += 1
        self._path[self._depth] = child
        return child

    def _choose(self, node: int) -> int:
        """The child to visit, by the rule of a subclass that has evaluated the node."""
        return by_ucb1(self._nodes, node, self._c)

    def _expand(self, leaf: int) -> int:
        """Give a leaf that has been visited before its children, and step to one of them."""
        nodes = self._nodes
        if nodes.visits[leaf] < (RAVE_WAIT if nodes.has_rave else 1) or nodes.proof[leaf] != UNPROVEN:
            return leaf
        return self._descend(leaf) if self._depth < MAX_DEPTH and self._add_children(leaf) else leaf

    def _add_children(self, node: int) -> bool:
        """In random order, so that no move gains by its place in the list. False if there is no room."""
        nodes, moves = self._nodes, self._moves
        count, mover, has_priors = self._game.fast_chance(moves), CHANCE, False
        if not count:
            count, mover = self._game.fast_moves(moves), self._game.fast_to_move()
            has_priors = count > 0 and self._asks_game_for_priors and self._game.fast_priors(moves, count)
        if nodes.used + count > nodes.capacity:
            self._is_full = True
            return False
        if nodes.has_keys:
            nodes.key[node] = self._game.fast_key()
        nodes.first[node], nodes.mover[node], nodes.traits[node] = nodes.used, mover, HAS_PRIORS if has_priors else 0
        for index in range(count):
            other = index + random_below(self._playout.random, count - index)
            if mover != CHANCE and not has_priors:
                nodes.add(moves.items[other], 0)
            elif moves.ranks[other] == EXCLUDED:
                nodes.traits[node] |= LACKS_MOVES
            elif has_priors or moves.ranks[other]:  # an outcome of no weight never happens
                nodes.add(moves.items[other], moves.ranks[other])
            moves.items[other], moves.ranks[other] = moves.items[index], moves.ranks[index]
        nodes.count[node] = nodes.used - nodes.first[node]
        return nodes.count[node] > 0

    def _play_out(self, leaf: int) -> float:
        """The value of one random game from the leaf, or its exact value if that is known."""
        nodes = self._nodes
        self._playout.length = 0
        if nodes.visits[leaf] == 0 and self._game.fast_is_over():
            nodes.settle(leaf, self._value_of(self._game.fast_payoff()), 0)
        if nodes.proof[leaf] != UNPROVEN:
            return nodes.proof[leaf]
        return self._value_of(self._game.fast_playout(self._playout))

    def _value_of(self, payoff: float) -> float:
        if payoff != payoff:
            raise ValueError("result() returned NaN")
        return min(1.0, max(0.0, 0.5 + 0.5 * payoff / self._max_payoff))

    def _backpropagate(self, value: float) -> int:
        """Count the value in each node of the path. A proof travels up for as long as it settles the parent too."""
        nodes = self._nodes
        if nodes.has_rave:
            self._update_rave(value)
        is_proven = nodes.proof[self._path[self._depth]] != UNPROVEN
        for depth in range(self._depth, -1, -1):
            node = self._path[depth]
            if depth < self._depth and self._counted[depth] != UNPROVEN:
                value = self._counted[depth]
            nodes.visits[node] += 1
            nodes.reward[node] += value
            if is_proven and depth < self._depth:
                is_proven = nodes.prove(node)
        return 0

    def _update_rave(self, value: float) -> None:
        """Credit each move along the path that its mover was the first to play, then or later.

        A move counts for 1.5 simulations if it is played in the tree, and for less, down to 0.5, the later it comes.
        Its mark is this simulation's stamp, plus twice its ply in the playout, plus its seat.
        """
        nodes = self._nodes
        self._stamp = (self._stamp + 0x1000) & 0x3FFFFFFF
        for index in range(self._playout.length - 1, -1, -1):
            entry = self._playout.trace[index]
            self._played_by[entry >> 1] = self._stamp + 2 * index + (entry & 1)
        decay = 0.5 / (self._playout.length + 1)
        for depth in range(self._depth - 1, -1, -1):
            node = self._path[depth]
            if nodes.mover[node] == CHANCE:
                continue
            mark = self._stamp + nodes.mover[node]
            self._played_by[nodes.move[self._path[depth + 1]] & 0xFFFF] = mark
            for child in range(nodes.first[node], nodes.first[node] + nodes.count[node]):
                delay = self._played_by[nodes.move[child] & 0xFFFF] - mark
                hit = (1.5 - decay * delay) * (delay & ~0xFFE == 0)
                nodes.rave_visits[child] += hit
                nodes.rave_reward[child] += hit * value

    def restrict(self, moves: list[str]) -> int:
        """Leave the root with those of the moves that are legal. What is known of them stays."""
        count = self._game.fast_moves(self._moves)
        wanted = set(moves)
        legal = [self._moves.items[index] for index in range(count)]
        legal = [move for move in legal if self._game.fast_text(move) in wanted]
        if self._nodes.used + len(legal) > self._nodes.capacity:
            self._tree.prune(self._control)
            self._nodes = self._tree.nodes
        nodes = self._nodes
        if not legal or nodes.used + len(legal) > nodes.capacity:
            return 0
        first = nodes.used
        for move in legal:
            child = nodes.child_by_move(ROOT, move)
            if child == ROOT:
                nodes.add(move, 0)
                nodes.traits[ROOT] &= ~EVALUATED
            else:
                nodes.add_copy(nodes, child)
        nodes.first[ROOT], nodes.count[ROOT], nodes.proof[ROOT] = first, len(legal), UNPROVEN
        if len(legal) < count:
            nodes.traits[ROOT] |= LACKS_MOVES
        nodes.prove(ROOT)
        return 0
