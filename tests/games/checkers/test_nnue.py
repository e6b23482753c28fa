"""The network that evaluates checkers, against a plain reading of its layout."""

import random
from pathlib import Path

import pytest

from tests.support.nnue import is_for_checkers_network, plain_output, random_numbers, weights_of
from zeitnot import Checkers, Chess
from zeitnot.bot.search.alphabeta.search import AlphaBeta
from zeitnot.games import checkers
from zeitnot.games.kit.control import Control
from zeitnot.games.networks import nnue
from zeitnot.games.networks.nnue_layout import CHECKERS_LAYOUT, CHESS_LAYOUT

FOLDER = Path(checkers.__file__).parent


def plain_score(numbers, game):
    """In hundredths of a man, before it fades."""
    views = []
    for seat in (game.to_move(), 1 - game.to_move()):
        board, kinds = (game.board()[::-1], "wbWB") if seat else (game.board(), "bwBW")
        views.append([32 * kinds.index(piece) + square for square, piece in enumerate(board) if piece != "-"])
    return plain_output(numbers, views, bucket=(len(views[0]) - 1) // 3)


@pytest.mark.parametrize("vectors", [True, False])
def test_scores_do_not_depend_on_the_positions_before(vectors, size, monkeypatch):
    monkeypatch.setattr(nnue, "NNUE_VECTORS", vectors)
    numbers, rng = random_numbers(CHECKERS_LAYOUT, int(vectors)), random.Random(1)
    game, buckets = Checkers(), set()
    game.use_weights(weights_of(CHECKERS_LAYOUT, numbers))
    for _ in range(size(20, soak=500)):
        while moves := game.legal_moves():
            move, kings = rng.choice(moves), game.kings(game.to_move())
            game.play(move)
            may_fade = kings and "x" not in move
            if not may_fade and is_for_checkers_network(game):
                assert round(100 * game.evaluate()) == plain_score(numbers, game)
                buckets.add((31 - game.board().count("-")) // 3)
        for _ in game.history():
            game.undo()
    assert buckets == set(range(8))


@pytest.mark.parametrize(
    ("black", "white", "is_classical"),
    [
        ("1-7", "28-32", False),
        ("1-8", "28-32", True),
        ("1-6", "28-32", False),
        ("1-6", "29-32", True),
        ("1", "30", False),
    ],
)
def test_the_weighted_sum_judges_a_large_lead_and_any_lead_in_an_ending(black, white, is_classical):
    for side in "BW":
        game = Checkers.from_position(f"{side}:W{white}:B{black}")
        game.use_weights(weights_of(CHECKERS_LAYOUT, random_numbers(CHECKERS_LAYOUT, 0)))
        score = game.evaluate()
        game.use_evaluation("classical")
        assert (game.evaluate() == score) == is_classical


@pytest.mark.parametrize(("name", "file"), [("default", "nnue.weights"), ("classical", "default.weights")])
def test_a_shipped_evaluation_is_that_of_its_file(name, file):
    found = [AlphaBeta(depth=6, eval=word).search(Checkers(), Control()) for word in (name, str(FOLDER / file))]
    assert (found[0].score, found[0].nodes) == (found[1].score, found[1].nodes)


@pytest.mark.parametrize(("layout", "game_class"), [(CHESS_LAYOUT, Checkers), (CHECKERS_LAYOUT, Chess)])
def test_the_network_of_the_other_game_is_refused(layout, game_class):
    with pytest.raises(ValueError, match=f"these weights are for '{layout.game}-nnue-1'"):
        game_class().use_weights(weights_of(layout, random_numbers(layout, 0)))
