"""Fitting the priors of Go."""

import random

import pytest
from click.testing import CliRunner

from tests.support.random_play import position_at
from zeitnot import Go
from zeitnot.bot.lab.training import go_priors
from zeitnot.bot.lab.training.go_priors import Choices, fit, main
from zeitnot.games.go import features
from zeitnot.games.go.features import FEATURES
from zeitnot.games.go.priors import LAYOUT
from zeitnot.games.kit.model import read_weights


def test_the_fit_finds_what_the_choices_have_in_common():
    choices = Choices()
    opened = Go(size=7)
    opened.play("D4")
    neighbour = opened.move_features()["D5"][-2]  # the distance from the last move
    for seed in range(30):
        game = position_at("go:size=7", 6, seed)
        choices.add(game, {move: 1 for move, found in game.move_features().items() if neighbour in found})
    weights = fit(choices)
    assert max(weights) == weights[neighbour] > 2


def test_self_play_gives_a_file_of_the_shipped_layout(tmp_path):
    file = tmp_path / "new.weights"
    done = CliRunner().invoke(main, [str(file), "--games", "2", "--size", "7", "--nodes", "30"])
    assert done.exit_code == 0, done.output
    assert any(read_weights(file).integers(LAYOUT, features.FEATURES))


def test_bad_input_is_named(tmp_path):
    assert "its folder does not exist" in CliRunner().invoke(main, [str(tmp_path / "no" / "new.weights")]).output
    with pytest.raises(ValueError, match="no position to learn from"):
        fit(Choices())


def test_games_on_a_board_with_large_patterns_give_only_the_features_that_are_fitted():
    choices = go_priors.Choices()
    go_priors.play_game(choices, 9, 100, random.Random(0))
    assert 0 < max(choices.rows._indices) < FEATURES
