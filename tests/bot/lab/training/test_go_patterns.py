"""`train --records`, on games whose moves follow a rule that only large patterns can see."""

import random
from unittest.mock import Mock

import pytest

import zeitnot
from zeitnot import Go
from zeitnot.bot.formats.files import write_games
from zeitnot.bot.formats.record import GameRecord
from zeitnot.bot.lab.matches.closing import ClosingMatch
from zeitnot.bot.search.mcts.search import MonteCarlo
from zeitnot.games.kit.control import Control

STARS = ["D4", "D10", "K4", "K10"]
# Each is three points from its star point along the side, and on the same line. Its neighbours have the same features.
ANSWERS = {"D4": {"G4", "D7"}, "D10": {"G10", "D7"}, "K4": {"G4", "K7"}, "K10": {"G10", "K7"}}


@pytest.fixture(autouse=True)
def no_closing_match(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    closing = ClosingMatch(0, None, None, None, None, "default")
    monkeypatch.setattr("zeitnot.bot.lab.training.run.closing_match", Mock(return_value=closing))


def games(count):
    rng = random.Random(count)
    stars = rng.choices(STARS, k=count)
    return write_games(GameRecord("go:size=13", [star, rng.choice(sorted(ANSWERS[star])), "pass"]) for star in stars)


def favourite(policy, *moves):
    game = Go(size=13)
    for move in moves:
        game.play(move)
    return MonteCarlo(nodes=1, memory=8, policy=policy).search(game, Control()).move


def test_the_priors_learn_the_moves_of_the_records(tmp_path):
    (tmp_path / "games.sgf").write_text(games(150))
    result = zeitnot.train("go:size=13", records="games.sgf")
    assert (result.games, result.held_out_error, result.fitted_agent) == (150, 0, "mcts:policy=go-patterns.weights")
    assert favourite(result.out) in STARS
    assert all(favourite(result.out, star) in ANSWERS[star] for star in STARS)


def test_a_folder_is_read_to_any_depth_and_a_bad_file_is_left_out(tmp_path, caplog):
    (tmp_path / "games" / "2024").mkdir(parents=True)
    (tmp_path / "games" / "2024" / "A.SGF").write_text(games(4).replace("KM[7.5]", ""))
    (tmp_path / "games" / "b.sgf").write_text(games(5), "utf-8-sig", newline="\r\n")
    (tmp_path / "games" / "broken.sgf").write_text("(;GM[1]SZ[9];B[aa];W[aa])")
    (tmp_path / "games" / "notes.txt").write_text("no game")
    assert zeitnot.train("go", records="games").games == 9
    [warning] = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    assert "broken.sgf" in warning
    content = (tmp_path / "go-patterns.weights").read_bytes()
    zeitnot.train("go", records="games")
    assert (tmp_path / "go-patterns.weights").read_bytes() == content
    assert zeitnot.train("go", records="games", games=6).games == 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"records": "missing.sgf"}, "missing.sgf"),
        ({"games": 2}, "needs 3 games of Go with moves, and has 2"),
        ({"game": "chess"}, "--records is for --game go"),
        ({"network": True}, "--network does not go with --records"),
        ({"teacher": "mcts"}, "--teacher does not go with --records"),
        ({"out": "priors.bin"}, r"must end in \.weights"),
    ],
)
def test_bad_options_are_named(options, message, tmp_path):
    (tmp_path / "games.sgf").write_text(games(3))
    with pytest.raises(ValueError, match=message):
        zeitnot.train(**{"game": "go", "records": "games.sgf", **options})
