"""`train --nnue`: chess with Stockfish as the teacher, and checkers from self-play."""

import contextlib
import math
import random
import sys
from unittest.mock import Mock, patch

import numpy as np
import pytest

import zeitnot
from tests.support.commands import write
from tests.support.nnue import is_for_checkers_network
from zeitnot import Checkers, Chess
from zeitnot.bot.engine.agents.outside.word import EngineWord
from zeitnot.bot.lab.matches.closing import ClosingMatch
from zeitnot.bot.lab.training.nnue import folder, learner
from zeitnot.bot.lab.training.nnue.checkers_games import CheckersRecipe, ScoredTurn, label_scores
from zeitnot.bot.lab.training.nnue.chess_games import ChessRecipe, TaughtGame
from zeitnot.bot.lab.training.nnue.teacher import MATE, BulkTeacher
from zeitnot.games.kit.model import read_weights
from zeitnot.games.loading.quoting import quote_all

# An engine with no option, which gives the same answer to every `go`.
ENGINE = """
import sys
for line in sys.stdin:
    print({"uci": "uciok", "isready": "readyok", "go": ANSWER}.get(line.split()[0], ""), flush=True)
"""


@pytest.fixture(autouse=True)
def small_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(folder, "BATCH", 8)
    monkeypatch.setattr(learner, "STEP_POSITIONS", 64)
    closing = ClosingMatch(0, None, None, None, None, "default")
    monkeypatch.setattr("zeitnot.bot.lab.training.run.closing_match", Mock(return_value=closing))


def engine(tmp_path, answer):
    return "uci:" + quote_all([sys.executable, str(write(tmp_path, ENGINE.replace("ANSWER", answer), "engine.py"))])


def train(teacher, **options):
    return zeitnot.train("chess", **{"nnue": True, "teacher": teacher, "games": 16, "workers": 1, **options})


def test_it_learns_and_goes_on_after_an_interruption(program, tmp_path):
    teacher = "uci:" + quote_all([program("stockfish", package="stockfish")])
    whole = train(teacher, epochs=8)
    assert (whole.fitted_agent, whole.start_agent) == ("alphabeta:eval=chess-nnue.weights", "default")
    assert whole.positions > 800
    assert whole.training_error < whole.baseline_error / 2
    content, work = (tmp_path / whole.out).read_bytes(), tmp_path / "chess-nnue.weights.training"

    (work / "fit-16-8.npz").write_bytes(b"PK")
    with pytest.raises(ValueError, match=r"fit-16-8\.npz is damaged"):
        train(teacher, epochs=8)
    for name in ("fit-16-8.npz", "games-0-8.npy"):
        (work / name).unlink()
    stop = Mock(side_effect=[None, KeyboardInterrupt])  # after the second epoch
    with patch("zeitnot.bot.lab.training.nnue.fit.logger.info", stop), pytest.raises(KeyboardInterrupt):
        train(teacher, epochs=8)
    train(teacher, epochs=8)
    assert (tmp_path / whole.out).read_bytes() == content

    with pytest.raises(ValueError, match="holds another run"):
        train(teacher, seed=1)
    (work / "games-8-16.npy").write_bytes((work / "games-8-16.npy").read_bytes()[:500])
    with pytest.raises(ValueError, match=r"games-8-16\.npy is damaged"):
        train(teacher)


def test_checkers_learns_in_rounds_and_goes_on_with_more_games(tmp_path, monkeypatch):
    monkeypatch.setattr(CheckersRecipe, "first_round", 32)
    options = {"nnue": True, "epochs": 6, "depth": 3, "workers": 1}
    whole = zeitnot.train("checkers", games=72, **options)
    assert (whole.fitted_agent, whole.start_agent) == ("alphabeta:eval=checkers-nnue.weights", "default")
    assert whole.positions > 2000
    assert whole.training_error < whole.baseline_error / 2
    for games in (32, 44, 72):
        zeitnot.train("checkers", games=games, out="steps.weights", **options)
    assert (tmp_path / "steps.weights").read_bytes() == (tmp_path / whole.out).read_bytes()

    # The fit of a round plays the next, so another fit gives other games from there on.
    zeitnot.train("checkers", games=40, out="other.weights", **options | {"epochs": 2})
    for batch, is_same in (("games-24-32.npy", True), ("games-32-40.npy", False)):
        ours, others = ((tmp_path / f"{name}.weights.training" / batch).read_bytes() for name in ("steps", "other"))
        assert (ours == others) == is_same
    with pytest.raises(ValueError, match="holds another run"):
        zeitnot.train("checkers", games=72, **options | {"depth": 2})


def test_a_label_looks_ahead_but_not_across_a_random_move():
    turns = [
        ScoredTurn("", 0, 0.0, True),
        ScoredTurn("", 1, 0.2, False),
        ScoredTurn("", 0, -0.4, True),
        ScoredTurn("", 1, -0.8, True),
    ]
    payoffs = [math.tanh(score / CheckersRecipe.payoff_scale) for score in label_scores(turns)]
    assert payoffs == pytest.approx([0.15, -0.2, -0.7, 0.8], abs=0.004)


def chess_positions(rng):
    """Without the count of quiet plies, and clear of the known endings."""
    game = Chess()
    while game.result() is None and min(map(game.board().count, "Pp")) > 2:
        yield Chess.from_position(game.position().rsplit(" ", 2)[0])
        game.play(rng.choice(game.legal_moves()))


def checkers_positions(rng):
    """Without the count of quiet plies."""
    for _ in range(10):
        game = Checkers()
        while game.result() is None:
            if is_for_checkers_network(game):
                yield Checkers.from_position(game.position())
            game.play(rng.choice(game.legal_moves()))


@pytest.mark.parametrize(
    ("recipe", "positions"), [(ChessRecipe("uci:stockfish"), chess_positions), (CheckersRecipe(2), checkers_positions)]
)
def test_a_search_sees_the_scores_that_the_fit_saw(recipe, positions, tmp_path):
    fitter = learner.NnueLearner(recipe, np.random.default_rng(1))
    fitter.state[1][0] = np.random.default_rng(2).integers(-30, 31, fitter.state[1].shape[1]) / 128
    (tmp_path / "random.weights").write_bytes(fitter.export())
    weights = read_weights(tmp_path / "random.weights")
    boards, scores, sides = [], [], []
    for game in positions(random.Random(3)):
        game.use_weights(weights)
        boards.append(game.board())
        scores.append(round(100 * game.evaluate()))
        sides.append(game.to_move())
    assert np.std(scores) > 30
    assert fitter.error(recipe.pack(boards, scores, sides)) < 1 / recipe.payoff_scale


def test_a_score_goes_to_the_quiet_end_of_its_line():
    game, kept = TaughtGame(random.Random(0)), ([], [], [])
    game._game = Chess.from_position("4k3/8/2p5/3p4/4P3/8/8/3QK3 w - -")
    lines = ["e4d5 c6d5 d1d5", "e4e5 e8e7", "d1d5", "d1h5", "e1f1 a1a2"]  # then a queen hangs, a check, no such move
    game.keep([*((700 + place, line.split()) for place, line in enumerate(lines)), (MATE, ["e4e5"])], *kept)
    assert kept[1:] == ([-700, 701], [1, 0])


def test_the_deepest_line_of_each_place_counts_unless_it_is_a_bound(tmp_path):
    answer = [
        "info depth 1 multipv 1 score cp 5 nodes 3 pv a2a3",
        "info depth 2 seldepth 4 multipv 1 score cp -12 nodes 9 pv e2e4 e7e5",
        "info depth 2 multipv 2 score mate -3 pv f2f3",
        "info depth 3 multipv 1 score cp 90 lowerbound nodes 20 pv d2d4",
        "bestmove e2e4",
    ]
    with contextlib.closing(BulkTeacher(EngineWord.parse(engine(tmp_path, repr("\n".join(answer)))))) as teacher:
        assert teacher.ask([(Chess().position(), [])] * 2) == [[(-12, ["e2e4", "e7e5"]), (-MATE, ["f2f3"])]] * 2


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (repr("bestmove e2e4"), "gave no score"),
        (repr("info score cp 1 pv a1a8\nbestmove a1a8"), "played 'a1a8', illegal"),
        ("line.startswith('go') and sys.exit(3)", "failed: .* exited with code 3"),
    ],
)
def test_a_fault_of_the_teacher_is_an_error(tmp_path, answer, cause):
    with pytest.raises(ValueError, match=cause):
        train(engine(tmp_path, answer))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"teacher": None}, "needs a UCI engine"),
        ({"teacher": "alphabeta"}, "needs a UCI engine"),
        ({"game": "othello"}, "is for --game chess or checkers"),
        ({"game": "checkers"}, "--teacher does not go with --nnue in checkers"),
        ({"network": True}, "does not go with --network"),
        ({"features": "mine.py"}, "does not go with --features"),
        ({"depth": 3}, "--depth does not go with --teacher"),
        ({"epochs": 0}, "epochs"),
        ({"nnue": False, "epochs": 3}, "--epochs needs --nnue"),
        ({"out": "net.bin"}, r"must end in \.weights"),
        ({"teacher": "uci:no-such-engine"}, "no such program"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        zeitnot.train(**{"game": "chess", "nnue": True, "teacher": "uci:stockfish", "workers": 1, **options})
