"""Prints what games and searches answer in seeded positions, so that two builds can be compared."""

import json

from tests.support.random_play import SMALL_WORDS, position_at, positions
from zeitnot.bot.search.alphabeta.search import AlphaBeta
from zeitnot.bot.search.exact import solve_exactly
from zeitnot.bot.search.minimax import Minimax
from zeitnot.bot.search.registry import default_search
from zeitnot.games.kit.build import COMPILED
from zeitnot.games.kit.control import Control


def search(agent, game):
    agent.prepare(game)
    found = agent.search(game, Control(seed=1))
    return [found.move, found.score, found.proven, found.nodes, list(found.pv)]


def answers():
    found = {}
    for word in SMALL_WORDS:
        found[word] = [
            [game.legal_moves(), game.key(), game.evaluate(), game.result()] for game in positions(word, 1, 80)
        ]
        game = position_at(word, 3, seed=1)
        found[f"{word} default"] = search(default_search(game)(nodes=150), game)
    game = position_at("go:size=9", 20, seed=1)  # large enough for the large patterns
    found["go patterns"] = search(default_search(game)(nodes=10), game)
    for word, ply in (("tictactoe", 2), ("connect4", 14), ("othello", 12), ("othello", 40)):
        for seed in range(3):
            exact = (AlphaBeta(depth=3, selective=False), Minimax(depth=3))
            found[f"{word} {ply} {seed} exact"] = [search(agent, position_at(word, ply, seed)) for agent in exact]
    for word, ply in (("connect4", 28), ("othello", 52)):
        found[f"{word} solved"] = list(solve_exactly(position_at(word, ply, seed=1), Control()))
    return found


if __name__ == "__main__":
    print(json.dumps([COMPILED, answers()]))
