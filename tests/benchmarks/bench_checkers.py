"""Checkers: the speed of the rules and the search, and what the evaluation is worth."""

import json
import random
from collections import Counter

from tests.benchmarks.harness import benchmark, timed
from zeitnot import Checkers
from zeitnot.bot.search.alphabeta import AlphaBeta
from zeitnot.games.control import Control
from zeitnot.games.perft import perft


def openspiel_perft(state, depth):
    """A further hop of the same capture is no new ply."""
    if depth == 0:
        return 1
    children = map(state.child, state.legal_actions())
    return sum(openspiel_perft(child, depth - (child.current_player() != state.current_player())) for child in children)


def finish(game, searches):
    while game.result() is None:
        game.play(searches[game.to_move()].search(game.copy(), Control()).move)
    return game.result()


def ballot(bench, count=None):
    """The three-move openings that tournaments play, in a seeded order."""
    names = json.loads(bench.file("3move_english.json").read_text())["standard"]
    return [name.split()[1:] for name in random.Random(1).sample(names, count or len(names))]


@benchmark
def checkers_speed(bench):
    import pyspiel

    lines, seconds = timed(perft, Checkers(draws=False), 11)
    peer_lines, peer_seconds = timed(openspiel_perft, pyspiel.load_game("checkers").new_initial_state(), 7)
    assert (lines, peer_lines) == (85_242_128, 179_740)
    speed, peer_speed = lines / seconds, peer_lines / peer_seconds
    print(f"perft: {speed:,.0f} leaves/s; OpenSpiel from Python {peer_speed:,.0f}; ratio {speed / peer_speed:.0f}")
    choice, seconds = timed(AlphaBeta(nodes=5_000_000).search, Checkers(), Control())
    print(f"alpha-beta: {choice.nodes / seconds:,.0f} nodes/s, depth {choice.depth}")


@benchmark
def checkers_evaluation(bench):
    rng = random.Random(1)
    ours, material = AlphaBeta(nodes=10_000), AlphaBeta(nodes=10_000, eval="material")
    payoffs = Counter()
    for _ in range(50):
        game = Checkers()
        for _ in range(3):
            game.play(rng.choice(game.legal_moves()))
        payoffs.update([finish(game.copy(), [ours, material]), -finish(game.copy(), [material, ours])])
    print(f"against eval=material at 10,000 nodes: {payoffs[1]} won, {payoffs[0]} drawn, {payoffs[-1]} lost")

    searches = [AlphaBeta(nodes=30_000)] * 2
    for kings in (2, 3, 4):
        won = 0
        for _ in range(20):
            black = ",".join(f"K{number}" for number in rng.sample(range(1, 13), kings))
            white = ",".join(f"K{number}" for number in rng.sample(range(21, 33), kings - 1))
            won += finish(Checkers.from_position(f"B:W{white}:B{black}"), searches) == 1
        print(f"{kings} kings against {kings - 1} at 30,000 nodes: {won} of 20 won")
