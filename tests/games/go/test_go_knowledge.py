"""What the playouts and the priors know of Go, with no search to make up for them."""

from collections import Counter

import pytest

from tests.games.go.test_go_play import SEKI, THREE_SPACE, think
from tests.support.random_play import position_at
from zeitnot import Go
from zeitnot.games.go import features
from zeitnot.games.go.notation import COLUMNS, point_names

PLAYOUTS = 40
# Each side has one eye, and they share the liberty on C7.
SEKI_WITH_EYES = "-X-O-OX XXXOOOX OOOXXXX -O-OX-X OOOOXXX -O-OX-X OOOOXXX X"
# White's corner has a space of five, a square and one more.
BULKY_FIVE = "---OX-- --OOX-- OOOXX-- XXXX--- ------- ------- ------- X"


def set_up(black, white, side="X", size=9, moves=""):
    marks = dict.fromkeys(black.split(), "X") | dict.fromkeys(white.split(), "O")
    game = Go.from_position("".join(marks.get(name, "-") for name in point_names(size).values()) + f" {side}")
    for move in moves.split():
        game.play(move)
    return game


def first_moves(game):
    return Counter(game.sample_playout(seed)[0][1] for seed in range(PLAYOUTS))


def favourite(game):
    """The first simulation goes to the move with the highest prior."""
    return think(game, nodes=1).move


def test_a_playout_runs_from_an_atari():
    assert first_moves(set_up("E5", "D5 E6", "O", moves="F5"))["E4"] > 0.8 * PLAYOUTS


def test_a_playout_saves_a_chain_by_a_capture_where_it_cannot_run():
    game = set_up("E5 D6 F6", "D5 E6 D4 F4 E3", "O", moves="F5")
    assert first_moves(game)["E7"] > 0.8 * PLAYOUTS


def test_a_playout_runs_from_a_ladder_less_readily_unless_it_is_broken():
    """It may still play there, as one of the good shapes."""
    caught, broken = (first_moves(set_up("D5 E6 F4", white, moves="F5"))["E4"] for white in ("E5", "E5 C2"))
    assert caught < 0.6 * PLAYOUTS < 0.9 * PLAYOUTS < broken


def test_a_playout_answers_in_a_capturing_race():
    """Black's chain is down to D2 and A1, so it blocks the way out of White's, which has two liberties too."""
    found = first_moves(set_up("A2 B2 C2 D3 E2", "A3 B3 B1 C1", "O", moves="C3"))
    assert found["D1"] > 0.6 * PLAYOUTS


def test_a_playout_takes_a_chain_that_was_left_in_atari():
    assert first_moves(set_up("D5 E6 F5", "E5", "O", moves="B8"))["E4"] > 0.4 * PLAYOUTS


def test_a_playout_fights_for_the_liberties_of_a_chain_that_has_two():
    found = first_moves(set_up("E5", "D5", "O", moves="F5"))
    assert found["E4"] + found["E6"] > 0.8 * PLAYOUTS


def test_a_playout_answers_a_contact_move_with_a_shape():
    found = first_moves(set_up("E5", "", "O", moves="E6"))
    assert found["D6"] + found["F6"] + found["D5"] + found["F5"] > 0.7 * PLAYOUTS


@pytest.mark.parametrize(("position", "closing"), [(THREE_SPACE, "D7"), (BULKY_FIVE, "D7")])
def test_a_playout_takes_the_vital_point_of_a_space_that_was_just_closed(position, closing):
    game = Go.from_position(position.replace("---OX", "----X")[:-1] + "O")
    game.play(closing)
    assert first_moves(game) == {"B7": PLAYOUTS}


@pytest.mark.parametrize("position", [THREE_SPACE, BULKY_FIVE])
def test_a_group_whose_vital_point_is_taken_dies_in_playouts(position):
    game = Go.from_position(position)
    game.play("B7")
    assert "D7" in game.dead_stones()
    assert "B7" not in game.dead_stones()


@pytest.mark.parametrize("side", "XO")
@pytest.mark.parametrize(("position", "vital"), [(SEKI, {"A7", "E7"}), (SEKI_WITH_EYES, {"A7", "C7", "E7"})])
def test_no_playout_breaks_a_seki(position, vital, side):
    game = Go.from_position(position[:-1] + side)
    assert not vital & {move for seed in range(PLAYOUTS) for _, move in game.sample_playout(seed)}
    assert game.dead_stones() == []


def test_playouts_are_legal_keep_two_eyes_and_leave_the_game_as_it_was(size):
    for seed in range(size(6, soak=300)):
        game = position_at("go:size=7,ko=simple,passes=0", 4 * (seed % 10), seed)
        before, moves = (game.position(), game.key()), game.sample_playout(seed)
        assert (game.position(), game.key()) == before
        for seat, move in moves:
            if game.to_move() != seat:
                game.play("pass")
            game.play(move)
    settled = Go.from_position("-X-XO XXXXO OOOOO O-O-O OOOOO X")
    assert settled.sample_playout() == []


@pytest.mark.parametrize(("breaker", "works"), [("", True), ("G7", False)])
def test_the_priors_read_a_ladder(breaker, works):
    """An atari on D3 chases the stone on C3 towards the top right."""
    assert (favourite(set_up("B3 C2 B4", f"C3 {breaker}", moves="D3")) == "C4") != works
    atari, unbroken = (set_up("B3 C2 B4", f"C3 {stone}").move_features()["D3"] for stone in (breaker, "J1"))
    assert (atari == unbroken) == works


def test_the_priors_put_a_capture_first_and_open_away_from_the_edge():
    assert favourite(set_up("D5 D4 E6 F5 F4", "E5 E4 G7", size=8)) == "E3"
    for side in (8, 9, 13, 19):
        move = favourite(Go(size=side))
        assert 2 <= COLUMNS.index(move[0]) < side - 2
        assert 2 < int(move[1:]) <= side - 2


def test_the_search_never_tries_to_fill_an_eye_but_may_connect_at_a_false_one():
    assert "A1" not in set_up("A2 B1 B2", "").move_features()
    assert "E1" in set_up("D1 E2 F1", "C1 D2").move_features()


def test_features_are_the_same_in_a_turned_position_with_the_colours_swapped():
    game = position_at("go:size=7", 30, seed=1)
    board = game.board()
    turned = "".join(board[7 * (6 - column) + row] for row in range(7) for column in range(7))
    ours = Go.from_position(f"{board} X").move_features()
    theirs = Go.from_position(turned.translate(str.maketrans("XO", "OX")) + " O").move_features()
    assert sorted(ours.values()) == sorted(theirs.values())
    assert all(0 < feature < features.FEATURES for found in ours.values() for feature in found)
