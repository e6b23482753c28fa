"""The large patterns, and the priors of large boards that rest on them."""

import pytest

from tests.games.go.test_go_knowledge import set_up
from tests.support.random_play import position_at
from zeitnot import Go, analyse
from zeitnot.bot.search.mcts.search import MonteCarlo
from zeitnot.games.go.features import FEATURES, FEATURES_WITH_RACES
from zeitnot.games.go.notation import COLUMNS
from zeitnot.games.go.priors import LARGE_BOARD_FILE, SMALL_BOARD_FILE
from zeitnot.games.kit.control import Control

SIZE = 13


def seen_from(view, move):
    column, row = COLUMNS.index(move[0]), int(move[1:]) - 1
    column, row = SIZE - 1 - column if view & 1 else column, SIZE - 1 - row if view & 2 else row
    return f"{COLUMNS[row]}{column + 1}" if view & 4 else f"{COLUMNS[column]}{row + 1}"


def searched_moves(game, **options):
    search = MonteCarlo(nodes=20, memory=8, **options)
    search.search(game, Control(seed=1))
    return {branch.move for branch in search.tree.root_branches(400)}


@pytest.mark.parametrize("view", range(8))
def test_keys_are_the_same_in_every_view_and_with_the_colours_swapped(view):
    game = position_at(f"go:size={SIZE}", 90, seed=1)
    turned = Go(size=SIZE)
    for move in ["pass", *game.history()]:
        turned.play(move if move == "pass" else seen_from(view, move))
    for move in game.legal_moves()[:-1]:
        assert game._pattern_keys(move) == turned._pattern_keys(seen_from(view, move))


@pytest.mark.parametrize(
    ("stone", "sizes_without"), [("L11", 0), ("K12", 1), ("L12", 2), ("K13", 3), ("L13", 4), ("N13", 5), ("K15", 6)]
)
def test_a_stone_changes_the_patterns_that_reach_it(stone, sizes_without):
    empty, own, enemy = (
        set_up(*stones, size=19)._pattern_keys("K10") for stones in (("", ""), (stone, ""), ("", stone))
    )
    assert [len(set(keys)) for keys in zip(empty, own, enemy, strict=True)] == (
        [1] * sizes_without + [3] * (6 - sizes_without)
    )


def test_a_large_board_is_opened_in_a_corner_and_only_likely_moves_are_searched():
    corner_lines = {"C", "D", "Q", "R"}, {3, 4, 16, 17}
    move = analyse("go", nodes=50).move
    assert move[0] in corner_lines[0]
    assert int(move[1:]) in corner_lines[1]
    assert len(searched_moves(Go())) < 60
    assert len(searched_moves(Go(), policy=str(SMALL_BOARD_FILE))) == 361


def test_later_in_the_game_the_unlikely_moves_stay_out():
    game = position_at("go", 130, seed=1)
    assert len(searched_moves(game)) < len(game.legal_moves()) // 3


def test_a_small_board_searches_every_point_unless_it_is_given_the_large_patterns():
    assert len(searched_moves(Go(size=7))) == 49
    assert len(searched_moves(Go(size=7), policy=str(LARGE_BOARD_FILE))) < 49


@pytest.mark.parametrize(
    ("game", "file", "cause"),
    [
        ("othello", LARGE_BOARD_FILE, "othello has no priors that take weights"),
        (
            "go",
            LARGE_BOARD_FILE.parents[1] / "othello" / "default.weights",
            "are for 'othello patterns 1'",
        ),
        ("go", "missing.weights", "cannot read missing.weights"),
    ],
)
def test_weights_that_do_not_fit_are_refused(game, file, cause):
    with pytest.raises(ValueError, match=cause):
        MonteCarlo(policy=str(file)).prepare(position_at(game, 0, seed=1))


def test_a_move_in_a_capturing_race_is_described_by_both_sides_liberties():
    """White's chain on the edge has two liberties, and Black's chain around it has three or two."""

    def race_features(game):
        return [number for number in game.move_features()["D1"] if FEATURES <= number < FEATURES_WITH_RACES]

    black, white = "A2 B2 C2", "A3 B3 B1 C1"
    ahead, level = set_up(black, white), set_up(black, f"{white} C3")
    assert len(race_features(ahead)) == len(race_features(level)) == 1
    assert race_features(ahead) != race_features(level)
    assert not race_features(set_up(black, white, size=7))
