"""The tree's storage, and what can be proved from it. A value is seat 0's payoff, scaled to run from 0 to 1."""

from __future__ import annotations

from zeitnot.games.kit.control import Control
from zeitnot.games.kit.intrinsics import highest_bit
from zeitnot.games.kit.memory import Memory

ROOT = 0  # it is nobody's child, so it also stands for "no child"
CHANCE = 2  # as a mover
UNPROVEN = -1
# The traits of a node with children.
HAS_PRIORS = 1  # from the game itself
LACKS_MOVES = 2
EVALUATED = 4  # its children have their first values, or for PUCT their priors
PENDING = 8  # it is in the batch that is being gathered


class Nodes:
    """As many nodes as fit in `size` bytes. A node is an index, and its children follow one another."""

    def __init__(self, size: int, has_rave: bool, has_keys: bool, has_values: bool) -> None:
        self.has_rave, self.has_keys, self.has_values = has_rave, has_keys, has_values
        self.capacity = max(1, size // (46 + 16 * self.has_rave + 8 * self.has_keys + 8 * self.has_values))
        self.used = 0
        self._memory = Memory()
        self.move = self._memory.ints(self.capacity)  # that leads here
        self.prior = self._memory.ints(self.capacity)  # of that move, or its weight if chance makes it
        self.first = self._memory.ints(self.capacity)  # child
        self.count = self._memory.ints(self.capacity)  # of children; 0 for a leaf
        self.plies = self._memory.ints(self.capacity)  # from a proven node to the end of the game
        self.mover = self._memory.octets(self.capacity)  # who picks among the children
        self.traits = self._memory.octets(self.capacity)
        self.visits = self._memory.doubles(self.capacity)
        self.reward = self._memory.doubles(self.capacity)  # the sum of the visits' values
        self.proof = self._memory.doubles(self.capacity)  # the exact value, or UNPROVEN
        self.minimax = self._memory.doubles(self.capacity if has_values else 1)  # of the evaluations below it
        # Of the parent's visits in which its mover played this move at any later time.
        self.rave_visits = self._memory.doubles(self.capacity if has_rave else 1)
        self.rave_reward = self._memory.doubles(self.capacity if has_rave else 1)
        self.key = self._memory.words(self.capacity if has_keys else 1)  # of a node with children

    def add(self, move: int, prior: int) -> int:
        """A new leaf. There must be room."""
        node = self.used
        self.used += 1
        self.move[node], self.prior[node], self.count[node] = move, prior, 0
        self.visits[node], self.reward[node], self.proof[node] = 0.0, 0.0, UNPROVEN
        if self.has_rave:
            self.rave_visits[node] = self.rave_reward[node] = 0.0
        return node

    def add_copy(self, source: Nodes, original: int) -> int:
        """A new node that points to the same children in `source` as the original does."""
        node = self.add(source.move[original], source.prior[original])
        self.first[node], self.count[node] = source.first[original], source.count[original]
        self.mover[node], self.traits[node] = source.mover[original], source.traits[original]
        self.visits[node], self.reward[node] = source.visits[original], source.reward[original]
        self.proof[node], self.plies[node] = source.proof[original], source.plies[original]
        if self.has_rave:
            self.rave_visits[node], self.rave_reward[node] = source.rave_visits[original], source.rave_reward[original]
        if self.has_keys:
            self.key[node] = source.key[original]
        if self.has_values:
            self.minimax[node] = source.minimax[original]
        return node

    def copy_tree(self, source: Nodes, root: int, min_visits: float, control: Control, seconds: float) -> int:
        """Become a copy of that subtree, level by level, and fill at most half of the room.

        A node with fewer visits becomes a leaf. So does any that is not reached when the search has run for `seconds`.
        """
        self.used = 0
        self.add_copy(source, root)
        node, is_late = ROOT, False
        while node < self.used:
            if node & 1023 == 1023:
                control.poll()
                is_late = control.elapsed() > seconds
            fits = self.used + self.count[node] <= self.capacity // 2
            if node != ROOT and (is_late or self.visits[node] < min_visits or not fits):
                self.count[node] = 0
            original, self.first[node] = self.first[node], self.used
            for child in range(original, original + self.count[node]):
                self.add_copy(source, child)
            node += 1
        return 0

    def visits_to_keep(self, room: int, control: Control) -> float:
        """The lowest power of two such that the children of all nodes with that many visits fit in the room."""
        memory = Memory()
        sizes = memory.ints(31)
        for node in range(self.used):
            if node & 0xFFFF == 0:
                control.poll()
            level = int(min(self.visits[node], 2.0**30))
            sizes[highest_bit(level | 1)] += self.count[node]
        level, kept = 30, sizes[30]
        while level and kept + sizes[level - 1] <= room:
            level -= 1
            kept += sizes[level]
        return 1 << level

    def child_by_move(self, node: int, move: int) -> int:
        for child in range(self.first[node], self.first[node] + self.count[node]):
            if self.move[child] == move:
                return child
        return ROOT

    def find_key(self, key: int) -> int:
        """The most visited node for that position, or -1."""
        best = -1
        for node in range(self.used):
            if self.count[node] and self.key[node] == key and (best < 0 or self.visits[node] > self.visits[best]):
                best = node
        return best

    def prove(self, node: int) -> bool:
        """Settle the node if its children's proofs are enough, and say whether they were."""
        best, total, weights, plies = ROOT, 0.0, 0.0, 0
        is_open = self.traits[node] & LACKS_MOVES != 0
        for child in range(self.first[node], self.first[node] + self.count[node]):
            if self.proof[child] == UNPROVEN:
                is_open = True
            elif self.mover[node] == CHANCE:
                total += self.prior[child] * self.proof[child]
                weights += self.prior[child]
                plies = max(plies, self.plies[child])
            elif best == ROOT or self._proves_more(child, best, self.mover[node]):
                best = child
        if best != ROOT and (not is_open or self.proof[best] == 1 - self.mover[node]):
            self.settle(node, self.proof[best], self.plies[best] + 1)
        elif weights and not is_open:
            self.settle(node, total / weights, plies + 1)
        return self.proof[node] != UNPROVEN

    def _proves_more(self, child: int, other: int, seat: int) -> bool:
        """Of two proven nodes with one value, the winner takes the shorter way, and the loser the longer."""
        mine, theirs = self.mean(child, seat), self.mean(other, seat)
        if mine != theirs:
            return mine > theirs
        return self.plies[child] < self.plies[other] if mine > 0.5 else self.plies[child] > self.plies[other]

    def settle(self, node: int, value: float, plies: int) -> None:
        self.proof[node], self.plies[node] = value, plies
        self.reward[node] = value * self.visits[node]

    def best_child(self, node: int) -> int:
        """The most visited of the unproven children, unless a proven one is as good. ROOT for a leaf."""
        likeliest = surest = ROOT
        seat = self.mover[node] & 1
        for child in range(self.first[node], self.first[node] + self.count[node]):
            lead = self.visits[child] - self.visits[likeliest]
            if self.proof[child] != UNPROVEN:
                if surest == ROOT or self._proves_more(child, surest, seat):
                    surest = child
            elif likeliest == ROOT or lead > 0 or (lead == 0 and self.mean(child, seat) > self.mean(likeliest, seat)):
                likeliest = child
            elif self.traits[node] & EVALUATED and not self.visits[likeliest]:  # PUCT has nothing but priors so far
                likeliest = child if self.prior[child] > self.prior[likeliest] else likeliest
        if surest == ROOT or likeliest == ROOT:
            return surest + likeliest
        sure = self.mean(surest, seat)
        return surest if sure > 0 and sure >= self.mean(likeliest, seat) else likeliest

    def mean(self, node: int, seat: int) -> float:
        """The node's value for that seat."""
        if self.proof[node] != UNPROVEN:
            return abs(seat - self.proof[node])
        return abs(seat - self.reward[node] / self.visits[node]) if self.visits[node] else 0.5
