"""Reads a Monte Carlo search's own arrays, which only compiled code can reach. It is never on the hot path."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from zeitnot.bot.search.mcts.nodes import CHANCE, EVALUATED, HAS_PRIORS, UNPROVEN
from zeitnot.bot.search.mcts.selection import EVEN_PRIOR, RAVE_FADE, WHOLE_PRIOR
from zeitnot.bot.search.mcts.simulation import Simulator
from zeitnot.games.kit.fast_game import MoveList
from zeitnot.games.kit.playout import Playout

# How a node picks among its children. `priors` is UCB1 from a game's own priors, and `values` from evaluations.
Rule = Literal["ucb1", "rave", "priors", "values", "puct", "chance"]


@dataclass(frozen=True)
class NodeReading:
    """`value` and `reward` are for seat 0, and the terms for the seat that picks this node. A loss is 0 and a win 1."""

    index: int
    move: str
    visits: int
    reward: float  # the sum of the visits' values
    value: float
    is_solved: bool
    probability: float | None = None  # if chance picks it
    mean: float | None = None
    prior: float | None = None  # of PUCT
    rave_mean: float | None = None
    estimate: float | None = None  # what the rule makes of the mean
    exploration: float | None = None
    priority: float | None = None  # their sum. None for a move that is tried before any other, or that is sure to lose


class Readout:
    """The terms are worked out as in `bot/search/mcts/selection.py`, from the numbers that the search has now."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        self._own_playout = self._simulator._playout
        self._share = getattr(simulator, "share", None)  # of minimax values, in a search with an evaluation

    def c(self) -> float:
        return self._simulator._c

    def is_full(self) -> bool:
        """Whether the next simulation will drop nodes, and number the others anew."""
        return self._simulator._is_full

    def read(self, node: int) -> NodeReading:
        """Without the terms, which need its parent."""
        nodes = self._simulator._nodes
        move = self._simulator._game.fast_text(nodes.move[node]) if node else ""
        is_solved = nodes.proof[node] != UNPROVEN
        return NodeReading(node, move, round(nodes.visits[node]), nodes.reward[node], nodes.mean(node, 0), is_solved)

    def children(self, node: int) -> list[NodeReading]:
        """In the order that breaks ties."""
        nodes = self._simulator._nodes
        found = []
        for child in range(nodes.first[node], nodes.first[node] + nodes.count[node]):
            found.append(NodeReading(**vars(self.read(child)) | self._terms(node, child)))
        return found

    def rule(self, node: int) -> Rule | None:
        """None for a leaf."""
        nodes = self._simulator._nodes
        if not nodes.count[node]:
            return None
        if nodes.mover[node] == CHANCE:
            return "chance"
        if nodes.has_values:
            return "values"
        if nodes.traits[node] & EVALUATED:
            return "puct"
        return "rave" if nodes.has_rave else "priors" if nodes.traits[node] & HAS_PRIORS else "ucb1"

    def _terms(self, node: int, child: int) -> dict[str, Any]:
        nodes, rule, c = self._simulator._nodes, self.rule(node), self.c()
        seat, visits, total = nodes.mover[node], nodes.visits[child], nodes.visits[node]
        if rule == "chance":
            weights = 0
            for other in range(nodes.first[node], nodes.first[node] + nodes.count[node]):
                weights += nodes.prior[other]
            return {"probability": nodes.prior[child] / float(weights)}
        mean = nodes.mean(child, seat) if visits else None
        if rule == "puct":
            prior = nodes.prior[child] / WHOLE_PRIOR
            estimate = nodes.mean(node, seat) if mean is None else mean
            terms = {"prior": prior, "estimate": estimate, "exploration": c * prior * math.sqrt(total) / (1 + visits)}
        elif mean is None and (rule == "values" or not nodes.traits[node] & HAS_PRIORS):
            return {}
        elif rule in ("rave", "priors"):
            terms = self._blended_terms(node, child)
        else:
            estimate = nodes.mean(child, seat)
            if rule == "values":
                estimate = self._share * abs(seat - nodes.minimax[child]) + (1 - self._share) * estimate  # type: ignore[operator]
            terms = {"estimate": estimate, "exploration": c * math.sqrt(math.log(max(total, 1)) / visits)}
        priority = None if nodes.proof[child] == seat else terms["estimate"] + terms["exploration"]
        return {"mean": mean, "priority": priority, **terms}

    def _blended_terms(self, node: int, child: int) -> dict[str, Any]:
        """The move's own results, imagined ones for its prior, and with RAVE those of its being played later."""
        nodes = self._simulator._nodes
        seat, tried, prior = nodes.mover[node], nodes.visits[child], nodes.prior[child]
        visits = tried + EVEN_PRIOR + abs(prior)
        wins = abs(seat * tried - nodes.reward[child]) + 0.5 * (EVEN_PRIOR + abs(prior) + prior)
        later = nodes.rave_visits[child] if nodes.has_rave else 0.0
        later_wins = abs(seat * later - nodes.rave_reward[child]) if nodes.has_rave else 0.0
        weight = 1 + later / RAVE_FADE
        estimate = (weight * wins + later_wins) / (weight * visits + later)
        return {
            "rave_mean": later_wins / later if later else None,
            "estimate": estimate if nodes.proof[child] == UNPROVEN else nodes.mean(child, seat),
            "exploration": self.c() * math.sqrt(math.log(max(nodes.visits[node], 1)) / visits),
        }

    # The last simulation.

    def path(self) -> list[int]:
        """Its nodes, from the root down."""
        return [self._simulator._path[depth] for depth in range(self._simulator._depth + 1)]

    def keep_playouts(self, on: bool) -> None:
        """While on, playouts note their moves. They draw the same random numbers either way."""
        traced = Playout(self._own_playout.control, self._own_playout.informed, True)
        self._simulator._playout = traced if on else self._own_playout

    def playout_moves(self, payoff: float) -> list[str] | None:
        """Those that led to this payoff. None if some were not noted, as those of chance and Go's passes are not."""
        game, playout, moves = self._simulator._game, self._simulator._playout, MoveList()
        start, texts = game.ply, []
        try:
            for node in self.path()[1:]:
                game.fast_play(self._simulator._nodes.move[node])
            for index in range(playout.length):
                legal = {}  # by what a playout notes of each
                for place in range(0 if game.fast_chance(moves) else game.fast_moves(moves)):
                    legal[2 * (moves.items[place] & 0xFFFF) + game.fast_to_move()] = moves.items[place]
                if playout.trace[index] not in legal:
                    return None
                texts.append(game.fast_text(legal[playout.trace[index]]))
                game.fast_play(legal[playout.trace[index]])
            if game.fast_is_over():
                return texts if math.isclose(game.fast_payoff(), payoff, abs_tol=1e-9) else None
            # A game's own playout may stop as soon as it sees a winning move.
            for place in range(0 if game.fast_chance(moves) else game.fast_moves(moves)):
                game.fast_play(moves.items[place])
                if game.fast_is_over() and math.isclose(game.fast_payoff(), payoff):
                    return [*texts, game.fast_text(moves.items[place])]
                game.fast_undo()
            return None
        finally:
            game.rewind(start)
