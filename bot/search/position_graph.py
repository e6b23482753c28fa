"""Every position that a game can reach, listed by key, and their values by working backward from the end."""

import math
from array import array

from zeitnot.bot.search.outcomes import Outcomes
from zeitnot.games.game import Game, has_chance
from zeitnot.games.kit.adapter import searchable
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.intrinsics import as_ints
from zeitnot.games.kit.memory import Memory

CHANCE, NOBODY = 2, 3  # who moves, besides the seats
NEVER = 2**31 - 1  # in place of a distance
POLL_MASK = 1023  # working backward counts no nodes, and looks at the clock once in this many positions


class PositionGraph:
    """Positions are numbered breadth first, from 0 for the present one, which is unfinished.

    All the finished games with one payoff are one position. Among the draws are the positions that the game's history
    has brought to the brink of a repetition.
    """

    def __init__(self, game: Game, control: Control, limit: int) -> None:
        self._game = searchable(game)
        self._control = control
        self._limit = limit
        self._has_chance = has_chance(game)
        self._draws_repetitions = game.draw_at_repetition is not None
        self._moves = Outcomes()
        self._memory = memory = Memory()
        room = limit + 2
        self._mask = (1 << (2 * room).bit_length()) - 1
        self._slots = memory.ints(self._mask + 1)  # a hash table of positions plus one, by key
        self._keys = memory.words(room)
        self._movers = memory.ints(room)
        self._values = memory.doubles(room)  # to seat 0
        # The tree of shortest lines, along which the game goes from one position to another.
        self._parents, self._last_moves, self._depths = memory.ints(room), memory.ints(room), memory.ints(room)
        self._present = 0
        # The moves of a position are those from its first edge up to that of the next position.
        self._first_edges = memory.ints(room)
        self._children = array("i")  # by edge
        self._probabilities = array("d")  # by edge, in a game with chance
        self._is_reversed = False
        self._endings: dict[float, int] = {}  # by payoff
        self._root_moves: list[str] = []
        self._expanded = self.count = 0
        self._keyed_position(0, 0)

    def is_full(self) -> bool:
        return self.count > self._limit

    def extend(self, nodes: float) -> bool:
        """List on for about that many nodes, and say whether the list is whole. The game keeps its position."""
        last_node = self._control.nodes + nodes
        while self._expanded < self.count <= self._limit and self._control.nodes < last_node:
            if self._movers[self._expanded] != NOBODY:
                self._walk_to(self._expanded)
                self._expand(self._expanded)
            self._expanded += 1
            self._first_edges[self._expanded] = len(self._children)
        self._walk_to(0)
        return self._expanded == self.count

    def _walk_to(self, target: int) -> int:
        """Take moves back as far as the two lines part, and play the rest of the target's."""
        line, fork = [], target
        while fork != self._present:
            if self._depths[fork] > self._depths[self._present]:
                line.append(self._last_moves[fork])
                fork = self._parents[fork]
            else:
                self._game.fast_undo()
                self._present = self._parents[self._present]
        for move in reversed(line):
            self._control.tick()
            self._game.fast_play(move)
        self._present = target
        return 0

    def _expand(self, position: int) -> int:
        moves = self._moves
        count = moves.load(self._game) if self._has_chance else 0
        self._movers[position] = CHANCE if count else self._game.fast_to_move()
        for index in range(count or self._game.fast_moves(moves)):
            if self.count > self._limit:
                break
            self._control.tick()
            move = moves.items[index]
            if position == 0:
                self._root_moves.append(self._game.fast_text(move))
            self._game.fast_play(move)
            self._children.append(self._ending() if self._game.fast_is_over() else self._keyed_position(position, move))
            self._game.fast_undo()
            if self._has_chance:
                self._probabilities.append(moves.probabilities[index] if count else 0.0)
        return 0

    def _keyed_position(self, parent: int, move: int) -> int:
        """The number of the unfinished position that the game is in, which is added if it is new."""
        key = self._game.fast_key()
        slot = self._slot_of(key)
        if not self._slots[slot]:
            new = self.count
            self._keys[new], self._parents[new], self._last_moves[new] = key, parent, move
            self._depths[new] = self._depths[parent] + 1
            self.count = self._slots[slot] = new + 1
        return self._slots[slot] - 1

    def _ending(self) -> int:
        """The same for a finished game."""
        payoff = self._game.fast_payoff()
        if not math.isfinite(payoff):
            raise ValueError(f"a game ended with a payoff of {payoff}")
        if payoff == 0 and self._draws_repetitions:  # it may only repeat the line by which we happened to come
            slot = self._slot_of(self._game.fast_key())
            if self._slots[slot]:
                return self._slots[slot] - 1
        if payoff not in self._endings:
            self._endings[payoff] = self.count
            self._movers[self.count], self._values[self.count] = NOBODY, payoff
            self.count += 1
        return self._endings[payoff]

    def _slot_of(self, key: int) -> int:
        slot = key & self._mask
        while self._slots[slot] and self._keys[self._slots[slot] - 1] != key:
            slot = (slot + 1) & self._mask
        return slot

    # Working backward, once the list is whole.

    def best_without_chance(self) -> tuple[str, float]:
        """The best move and its payoff to the mover: the quickest win or the slowest loss. Endless play is a draw."""
        seat = self._movers[0]
        moves = {self._root_moves[edge]: self._children[edge] for edge in range(len(self._root_moves))}
        gain, _ = self._most_forced(seat)
        if gain:
            distances = self._distances(seat, gain)
            return min([(distances[child], move) for move, child in moves.items()])[1], gain
        loss, worse = self._most_forced(1 - seat)
        distances = self._distances(1 - seat, worse)
        safe = [move for move, child in moves.items() if distances[child] == NEVER]
        if not loss:
            return safe[0], 0.0
        distances = self._distances(1 - seat, loss)
        return max([(distances[moves[move]], move) for move in safe])[1], -loss

    def _most_forced(self, seat: int) -> tuple[float, float]:
        """The most that the seat can force from the start, or 0, and the next higher payoff. By bisection."""
        gains = [-payoff if seat else payoff for payoff in self._endings]
        levels = [0.0, *sorted([gain for gain in gains if gain > 0]), math.inf]
        low, high = 0, len(levels) - 1
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self._distances(seat, levels[middle])[0] == NEVER else (middle, high)
        return levels[low], levels[high]

    def _distances(self, seat: int, gain: float) -> "array[int]":
        """For each position, the plies in which the seat can force a payoff of at least `gain`."""
        result, queue = array("i", [NEVER]) * self.count, array("i")
        distances = as_ints(memoryview(result).cast("B"))
        self._start_backward()
        for payoff, position in self._endings.items():
            if (-payoff if seat else payoff) >= gain:
                distances[position] = 0
                queue.append(position)
        for position in queue:  # it grows meanwhile
            if position & POLL_MASK == 0:
                self._control.poll()
            for edge in range(self._first_sources[position], self._first_sources[position + 1]):
                source = self._sources[edge]
                self._open_moves[source] -= 1
                # The seat needs one move that gets there. The opponent must have no other.
                if distances[source] == NEVER and (self._movers[source] == seat or not self._open_moves[source]):
                    distances[source] = distances[position] + 1
                    queue.append(source)
        return result

    def best_with_chance(self) -> tuple[str | None, float] | None:
        """The best move and its mean payoff to the mover, or if chance acts, to seat 0. None if there is a cycle."""
        self._start_backward()
        queue = array("i", self._endings.values())
        for position in queue:  # it grows meanwhile, by each position whose moves all have their values
            if position & POLL_MASK == 0:
                self._control.poll()
            for edge in range(self._first_sources[position], self._first_sources[position + 1]):
                source = self._sources[edge]
                self._open_moves[source] -= 1
                if not self._open_moves[source]:
                    self._values[source] = self._value_from_children(source)
                    queue.append(source)
        if self._open_moves[0]:
            return None
        if self._movers[0] == CHANCE:
            return None, self._values[0]
        values = [self._values[self._children[edge]] for edge in range(len(self._root_moves))]
        return self._root_moves[values.index(self._values[0])], -self._values[0] if self._movers[0] else self._values[0]

    def _value_from_children(self, position: int) -> float:
        mean, lowest, highest = 0.0, math.inf, -math.inf
        for edge in range(self._first_edges[position], self._first_edges[position + 1]):
            value = self._values[self._children[edge]]
            mean += self._probabilities[edge] * value
            lowest, highest = min(lowest, value), max(highest, value)
        return mean if self._movers[position] == CHANCE else lowest if self._movers[position] else highest

    def _start_backward(self) -> int:
        """Count every move as open. The first time, also list the positions that lead to each one."""
        if self._expanded < self.count:
            raise ValueError("the list of positions is not whole")
        if not self._is_reversed:
            self._reverse()
        for position in range(self.count):
            self._open_moves[position] = self._first_edges[position + 1] - self._first_edges[position]
        return 0

    def _reverse(self) -> int:
        """A counting sort of the edges, by where they lead."""
        children = as_ints(memoryview(self._children).cast("B"))
        self._open_moves = self._memory.ints(self.count)
        self._sources = self._memory.ints(len(self._children))
        self._first_sources = self._memory.ints(self.count + 1)
        for edge in range(self._first_edges[self.count]):
            self._first_sources[children[edge]] += 1
        for position in range(self.count):
            self._first_sources[position + 1] += self._first_sources[position]
        for position in range(self.count):
            for edge in range(self._first_edges[position], self._first_edges[position + 1]):
                self._first_sources[children[edge]] -= 1
                self._sources[self._first_sources[children[edge]]] = position
        self._is_reversed = True
        return 0
