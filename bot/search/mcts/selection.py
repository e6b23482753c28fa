"""The rules that pick a child to visit. None picks a proven loss while there is anything else."""

from math import log, sqrt

from zeitnot.bot.search.mcts.nodes import HAS_PRIORS, UNPROVEN, Nodes

EVEN_PRIOR = 20.0  # imagined playouts, half of them won, that each move starts with
RAVE_FADE = 3000.0  # the visits at which a move's own results count as much as any number of RAVE's
WHOLE_PRIOR = 2.0**30  # what the priors of PUCT add up to, as they are stored as integers


def by_ucb1(nodes: Nodes, node: int, c: float) -> int:
    """Each child once, and then the one with the highest mean + c * sqrt(ln(parent's visits) / visits)."""
    best, top, seat = nodes.first[node], -1.0, nodes.mover[node]
    spread = c * sqrt(log(max(nodes.visits[node], 1.0)))
    for child in range(nodes.first[node], nodes.first[node] + nodes.count[node]):
        visits = nodes.visits[child]
        if visits == 0:
            return child
        score = abs(seat - nodes.reward[child] / visits) + spread / sqrt(visits)
        if score > top and nodes.proof[child] != seat:
            best, top = child, score
    return best


def by_estimates(nodes: Nodes, node: int, c: float) -> int:
    """UCB1, with a mean that starts from the game's prior, and leans on RAVE while the child's visits are few."""
    best, top, seat = nodes.first[node], -1.0, nodes.mover[node]
    spread = c * sqrt(log(max(nodes.visits[node], 1.0))) if c else 0.0
    has_priors, has_rave = nodes.traits[node] & HAS_PRIORS != 0, nodes.has_rave
    even, fade = EVEN_PRIOR, 1 / RAVE_FADE
    for child in range(nodes.first[node], nodes.first[node] + nodes.count[node]):
        tried, prior = nodes.visits[child], nodes.prior[child]
        if not has_priors and tried == 0:
            return child
        visits = tried + even + abs(prior)
        wins = abs(seat * tried - nodes.reward[child]) + 0.5 * (even + abs(prior) + prior)
        if nodes.proof[child] != UNPROVEN:
            if nodes.proof[child] == seat:
                continue
            score = nodes.mean(child, seat)
        elif has_rave:
            later = nodes.rave_visits[child]
            weight = 1 + later * fade  # of each of the move's own playouts, against one of RAVE's
            score = (weight * wins + abs(seat * later - nodes.rave_reward[child])) / (weight * visits + later)
        else:
            score = wins / visits
        if spread:
            score += spread / sqrt(visits)
        if score > top:
            best, top = child, score
    return best


def by_values(nodes: Nodes, node: int, c: float, share: float) -> int:
    """UCB1 among children that have all been evaluated. Their minimax values count for `share`, against their means.

    This is known as implicit minimax backups.
    """
    best, top, seat = nodes.first[node], -1.0, nodes.mover[node]
    spread = c * sqrt(log(max(nodes.visits[node], 1.0)))
    for child in range(nodes.first[node], nodes.first[node] + nodes.count[node]):
        visits = nodes.visits[child]
        value = share * nodes.minimax[child] + (1 - share) * nodes.reward[child] / visits
        score = abs(seat - value) + spread / sqrt(visits)
        if score > top and nodes.proof[child] != seat:
            best, top = child, score
    return best


def by_puct(nodes: Nodes, node: int, c: float) -> int:
    """The highest mean + c * prior * sqrt(parent's visits) / (1 + visits), as in AlphaZero.

    A child that has no visits takes its parent's mean.
    """
    best, top, seat = nodes.first[node], -1.0, nodes.mover[node]
    spread, untried = c * sqrt(nodes.visits[node]) / WHOLE_PRIOR, nodes.mean(node, seat)
    for child in range(nodes.first[node], nodes.first[node] + nodes.count[node]):
        visits = nodes.visits[child]
        score = nodes.mean(child, seat) if visits else untried
        score += spread * nodes.prior[child] / (1 + visits)
        if score > top and nodes.proof[child] != seat:
            best, top = child, score
    return best


def by_chance(nodes: Nodes, node: int) -> int:
    """The outcome that is furthest behind its share of the visits. This gives a steadier mean than rolling for it."""
    best, top = nodes.first[node], 0.0
    for child in range(nodes.first[node], nodes.first[node] + nodes.count[node]):
        score = nodes.prior[child] / (nodes.visits[child] + 0.5)
        if score > top:
            best, top = child, score
    return best


def least_visited_open(nodes: Nodes, node: int, best: int) -> int:
    """Of the unproven children. If there is none, `best` stands."""
    for child in range(nodes.first[node], nodes.first[node] + nodes.count[node]):
        if nodes.proof[child] == UNPROVEN and (
            nodes.proof[best] != UNPROVEN or nodes.visits[child] < nodes.visits[best]
        ):
            best = child
    return best
