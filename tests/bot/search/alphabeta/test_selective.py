"""What alpha-beta adds when it is selective: pruning, early answers, the solver, and its use of time."""

import itertools
import random

import pytest

from tests.games.test_solvers import ending
from zeitnot.bot.search.alphabeta.search import AlphaBeta
from zeitnot.bot.search.alphabeta.time_scaler import TimeScaler
from zeitnot.games.checkers.rules import Checkers
from zeitnot.games.chess.rules import Chess
from zeitnot.games.connect4.rules import Connect4
from zeitnot.games.kit.control import Control
from zeitnot.games.othello.rules import Othello


def endings(game_class, empties, count=4):
    rng = random.Random(1)
    return [ending(game_class, empties, rng) for _ in range(count)]


def nodes(games, **options):
    return sum(AlphaBeta(**options).search(game, Control()).nodes for game in games)


def test_the_pinned_node_counts():
    """A change that is meant to alter the search or the weights brings new counts. No other may."""
    assert {
        "othello": nodes(endings(Othello, 40), depth=8),
        "othello, exact": nodes(endings(Othello, 40), depth=5, selective=False),
        "othello, solver": sum(game.solve(Control()).nodes for game in endings(Othello, 14)),
        "connect4": nodes(endings(Connect4, 36), depth=9),
        "connect4, solver": Connect4.from_position("444444117711771177").solve(Control()).nodes,
        "chess": nodes([Chess()], depth=9),
        "checkers": nodes([Checkers()], depth=12),
        "checkers, classical": nodes([Checkers()], depth=12, eval="classical"),
    } == {
        "othello": 16_103,
        "othello, exact": 13_295,
        "othello, solver": 485_715,
        "connect4": 83_305,
        "connect4, solver": 11_042,
        "chess": 63_183,
        "checkers": 45_300,
        "checkers, classical": 78_514,
    }


def test_pruning_saves_nodes():
    games = endings(Othello, 40, count=2)
    assert nodes(games, depth=7) < nodes(games, depth=7, selective=False) / 2


@pytest.mark.parametrize(("game_class", "empties"), [(Othello, 13), (Connect4, 24)])
def test_the_solver_takes_over_and_the_search_then_ends(game_class, empties):
    for game in endings(game_class, empties, count=10):
        solved, choice = game.solve(Control()), AlphaBeta(memory=1).search(game, Control(soft=60, hard=60))
        assert choice.proven == solved.proven
        game.play(choice.move)
        assert -(game.final_score() if game.result() is not None else game.solve(Control()).score) == solved.score


def test_a_better_move_is_published_before_its_iteration_ends():
    early = 0
    for game in endings(Othello, 40, count=10):
        published = []
        AlphaBeta(depth=6).search(game, Control(listener=published.append))
        for before, choice in itertools.pairwise(published):
            assert choice.move in game.legal_moves()
            assert choice.move == before.move or choice.depth == before.depth
            early += choice.move != before.move
    assert early


def stretch(moves, scores, usual_error=300):
    pace = TimeScaler(usual_error)
    for move, score in zip(moves, scores, strict=True):
        pace.note(move, score)
    return pace.stretch()


def test_an_unstable_move_and_a_falling_score_get_more_time():
    calm = stretch("aaaa", [0, 0, 0, 0])
    assert calm < 1 < stretch("aaab", [0, 0, 0, 0]) < stretch("abab", [0, 0, 0, 0])
    assert stretch("abbb", [0, 0, 0, 0]) < stretch("aaab", [0, 0, 0, 0])
    assert calm < stretch("aaaa", [0, 0, 0, -100]) < stretch("aaaa", [0, 0, 0, -300])
    assert calm == stretch("aaaa", [0, 0, 0, 300]) == stretch("aaaa", [200, -200, 200, -200])
    assert calm == stretch("aaaa", [0, 0, 0, -300], usual_error=0)


def test_a_stretch_moves_the_soft_limit_but_not_past_the_hard_one():
    clock = [0.0]
    control = Control(soft=1, hard=2, now=lambda: clock[0])
    clock[0] = 0.9
    assert not control.has_time_for_more()
    assert control.has_time_for_more(2)
    clock[0] = 1.5
    assert not control.has_time_for_more(10)
