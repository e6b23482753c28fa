import array
import dataclasses
import json
import math
import random
import runpy
from collections import Counter
from unittest.mock import Mock

import numpy as np
import pytest
from click.testing import CliRunner

from zeitnot.bot.cli.main import main
from zeitnot.bot.lab.matches import closing
from zeitnot.bot.lab.training import regression
from zeitnot.bot.lab.training.selfplay import SelfPlay, SelfPlayGame, labels
from zeitnot.bot.search.alphabeta.search import AlphaBeta
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.model import Model
from zeitnot.games.loading.spec import parse_game
from zeitnot.games.othello.rules import Othello

NIM = """
from zeitnot import Game

class Nim(Game):
    def __init__(self): self.taken = []
    def stones(self): return 31 - sum(self.taken)
    def legal_moves(self): return [str(count) for count in (1, 2, 3) if count <= self.stones()]
    def play(self, move): self.taken.append(int(move))
    def undo(self): self.taken.pop()
    def to_move(self): return len(self.taken) % 2
    def result(self): return None if self.stones() else 1 if self.to_move() else -1
"""
NIM_FEATURES = "def features(game):\n    return {f'rest {game.stones() % 4}': 1}\n"
NIM_TEACHER = """
from zeitnot import Choice

def choose(game, seconds):
    rest = game.stones() % 4
    return Choice(str(rest or 1), score=SCORE)
"""
# The higher sum wins.
CARDS = """
from zeitnot import Game

class Cards(Game):
    def __init__(self): self.cards = []
    def legal_moves(self): return ["0", "1", "2"]
    def play(self, move): self.cards.append(int(move))
    def undo(self): self.cards.pop()
    def to_move(self): return len(self.cards) % 2
    def lead(self): return sum(self.cards[::2]) - sum(self.cards[1::2])
    def result(self): return (self.lead() > 0) - (self.lead() < 0) if len(self.cards) == 30 else None
"""
CARDS_FEATURES = "def features(game):\n    return {'lead': game.lead() * (1 - 2 * game.to_move())}\n"
# The same, but a player who leads near the end is offered a card that loses the game, and it is listed first.
TRAP = f"""{CARDS}
    def legal_moves(self):
        leads = self.lead() * (1 - 2 * self.to_move()) > 0
        return ["3", "0", "1", "2"] if leads and len(self.cards) in (24, 25) else ["0", "1", "2"]
    def result(self):
        if len(self.cards) < 30: return None
        return 2 * (self.cards.index(3) % 2) - 1 if 3 in self.cards else (self.lead() > 0) - (self.lead() < 0)
"""
REAL_MATCH = closing.closing_match


@pytest.fixture(autouse=True)
def closing_match(monkeypatch):
    """Most tests have no use for the match. In its place, the fit wins."""
    mock = Mock(side_effect=lambda new, *_, **__: closing.ClosingMatch(20, 0.9, 382, 200, None, new))
    monkeypatch.setattr("zeitnot.bot.lab.training.run.closing_match", mock)
    return mock


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("zeitnot.bot.lab.training.train.FIRST_ROUND", 40)
    monkeypatch.setattr("zeitnot.bot.cli.main.log_to_stderr", lambda level: None)
    (tmp_path / "nim.py").write_text(NIM)
    (tmp_path / "mine.py").write_text(NIM_FEATURES)
    return tmp_path


def run(options):
    return CliRunner().invoke(main, ["train", "--json", "--workers", "1", *options.split()], catch_exceptions=False)


def train(options):
    result = run(options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout.splitlines()[-1])


def test_an_author_s_features_learn_the_rule_of_nim():
    result = train("--game nim.py --features mine.py --games 160")
    assert result["held_out_error"] < result["baseline_error"]
    weights = runpy.run_path(result["agent"])["WEIGHTS"]
    assert weights["rest 0"] < 0
    assert min(weights[f"rest {rest}"] for rest in (1, 2, 3)) > 0


@pytest.mark.parametrize(("sign", "verdict"), [("-", "A gain"), ("+", "No clear gain")])
@pytest.mark.first_cases(1)
def test_the_fit_plays_the_file_s_own_evaluation_and_the_better_is_named(folder, closing_match, sign, verdict):
    (folder / "cards.py").write_text(CARDS)
    (folder / "mine.py").write_text(f"{CARDS_FEATURES}def evaluate(game): return {sign}features(game)['lead']")
    # At a fixed depth the match is quick, and the same on any machine.
    closing_match.side_effect = lambda new, old, spec, **options: dataclasses.replace(
        found := REAL_MATCH(f"{new}:depth=1", f"{old}:depth=1", spec, **options | {"time": "5/move"}),
        better=found.better.removesuffix(":depth=1"),
    )
    result = train("--game cards.py --features mine.py --games 100")
    assert (result["fitted_agent"], result["start_agent"], result["closing_games"]) == ("mine_fitted.py", "mine.py", 20)
    assert result["agent"] == ("mine_fitted.py" if sign == "-" else "mine.py")
    assert (result["elo_low"] > 0) == (sign == "-")
    text = CliRunner().invoke(main, "train --game cards.py --features mine.py --games 100 --workers 1").stdout
    assert verdict in text
    assert text.endswith(f"--agent {result['agent']}\n")
    assert ("did not beat the start" in text) == (sign == "+")


@pytest.mark.parametrize(
    ("more", "agents"),
    [
        ("", ("mine_fitted.py", "alphabeta")),
        ("def choose(game, seconds): return '1'", ("alphabeta:eval=mine_fitted.py", "alphabeta")),
        (
            "class Agent: pass\ndef evaluate(game): return 0",
            ("alphabeta:eval=mine_fitted.py", "alphabeta:eval=mine.py"),
        ),
    ],
)
def test_the_match_is_between_evaluations_whatever_else_the_file_has(folder, closing_match, more, agents):
    (folder / "mine.py").write_text(NIM_FEATURES + more)
    train("--game nim.py --features mine.py --games 10")
    assert closing_match.call_args.args[:2] == agents


@pytest.mark.parametrize("depth", [1, 2, 3])
@pytest.mark.parametrize(
    ("score", "shares"),
    [
        ("0", {"0": 200, "1": 200, "2": 200}),
        (
            "(game.cards[1::2].count(0) - game.cards[::2].count(0)) * (0.1 - 0.2 * game.to_move())",
            {"1": 300, "2": 300},
        ),
    ],
    ids=["all equal", "two equal"],
)
def test_self_play_has_no_liking_for_the_first_of_equal_moves(folder, score, shares, depth):
    (folder / "cards.py").write_text(CARDS)
    (folder / "level.py").write_text(f"def evaluate(game): return {score}")
    games = SelfPlay("cards.py", "level.py", depth, 0, 1.0, 1, 0.0, math.inf, True, None).play(range(30))
    counts = Counter(move for game in games for move in game.moves[1:21])
    assert counts == pytest.approx(shares, abs=40)


def test_the_order_of_the_moves_does_not_turn_the_sign_of_a_weight(folder, monkeypatch):
    monkeypatch.setattr("zeitnot.bot.lab.training.train.FIRST_ROUND", 500)
    (folder / "cards.py").write_text(TRAP)
    (folder / "mine.py").write_text(CARDS_FEATURES)
    weights = runpy.run_path(train("--game cards.py --features mine.py --games 300 --depth 1")["out"])["WEIGHTS"]
    assert weights["lead"] > 0.03


@pytest.mark.parametrize("score", ["None", "(7000 if rest else 5000)"])
def test_a_teacher_plays_the_games_and_its_scores_count_in_any_units(folder, score):
    (folder / "teacher.py").write_text(NIM_TEACHER.replace("SCORE", score))
    options = "--game nim.py --features mine.py --games 60"
    weights = runpy.run_path(train(f"{options} --teacher teacher.py")["out"])["WEIGHTS"]
    assert -1 <= weights["rest 0"] < -0.3 < 0.1 < min(weights[f"rest {rest}"] for rest in (1, 2, 3))
    assert max(weights.values()) <= 1
    for line in (folder / "mine_fitted.py.training" / "games.jsonl").read_text().splitlines()[1:]:
        game, stones = json.loads(line), 31
        for ply, move in enumerate(game["moves"]):
            assert ply in game["random_plies"] or int(move) == (stones % 4 or 1)
            assert game["scores"][ply] == (None if score == "None" else 7000 if stones % 4 else 5000)
            stones -= int(move)
    assert "holds another run" in run(options).output


def test_a_teacher_that_fails_can_be_corrected(folder):
    options = "--game nim.py --features mine.py --games 5 --teacher"
    assert "the teacher cannot be loaded: unknown agent 'nobody'" in run(f"{options} nobody").output
    (folder / "teacher.py").write_text(NIM_TEACHER)
    assert "Error: the teacher teacher.py failed" in run(f"{options} teacher.py").output
    assert train(f"{options} greedy --workers 2")["games"] == 5


def test_an_interrupted_run_ends_as_an_unbroken_one_with_any_number_of_workers(folder):
    options = "--game nim.py --features mine.py --seed 3"
    train(f"{options} --games 100 --out whole.py --workers 2")
    train(f"{options} --games 55 --out parts.py")
    games_file = folder / "parts.py.training" / "games.jsonl"
    games_file.write_bytes(games_file.read_bytes()[:-20])
    train(f"{options} --games 100 --out parts.py")
    assert games_file.read_text() == (folder / "whole.py.training" / "games.jsonl").read_text()
    assert (folder / "parts.py").read_text() == (folder / "whole.py").read_text()
    assert "holds another run" in run(f"{options} --out parts.py --seed 4").output


def test_othello_s_patterns_are_trained_and_played(monkeypatch):
    monkeypatch.setattr(regression, "MAX_ITERATIONS", 10)
    result = train("--games 40 --depth 1")
    assert (result["fitted_agent"], result["start_agent"]) == ("alphabeta:eval=othello.weights", "default")
    assert result["solved_error"] < result["baseline_error"]
    game = Othello()
    mine = AlphaBeta(depth=2, eval=result["out"]).search(game, Control())
    assert mine.score != AlphaBeta(depth=2).search(game, Control()).score


@pytest.mark.parametrize("word", ["chess", "checkers"])
def test_chess_and_checkers_are_trained_and_played(word, monkeypatch):
    monkeypatch.setattr(regression, "MAX_ITERATIONS", 10)
    monkeypatch.setattr(regression, "fit", fit := Mock(wraps=regression.fit))
    result = train(f"--game {word} --games 20 --depth 1")
    model, samples = fit.call_args.args
    untrained_error = regression.error(model, samples, model.prior())
    assert result["training_error"] < 0.95 * untrained_error
    game = parse_game(word).create()
    scores = {AlphaBeta(depth=2, eval=name).search(game, Control()).score for name in (result["out"], "untrained")}
    assert len(scores) == 2


def test_a_list_of_features_in_a_file_saved_on_windows(folder):
    source = "def features(game):\r\n    return [1, game.stones() % 4 == 0]\r\n"
    (folder / "mine.py").write_bytes(source.encode("utf-8-sig"))
    fitted = runpy.run_path(train("--game nim.py --features mine.py --games 80")["out"])
    assert fitted["evaluate"](runpy.run_path("nim.py")["Nim"]()) == fitted["WEIGHTS"][0] > 0 > fitted["WEIGHTS"][1]


@pytest.mark.parametrize(
    ("options", "source", "cause"),
    [
        ("--game tictactoe", "", "--features"),
        ("--features mine.py", "", "no function features"),
        ("--features absent.py", "", "cannot read"),
        ("--features mine.py", "def features(game): return {'a': float('nan')}", "'a': nan"),
        ("--features mine.py", "def features(game): return 3", "TypeError"),
        ("--game nim.py --features mine.py", "def features(game): return []", "nothing to fit"),
        ("--game nim.py --features mine.py --out mine.py", NIM_FEATURES, "would overwrite"),
        ("--game broken.py --features mine.py", NIM_FEATURES, "ZeroDivisionError"),
        ("--network --features mine.py", "", "--features does not go with --network"),
        ("--network --games 4000", "", "--games does not go with --network"),
        ("--network --depth 3", "", "--depth does not go with --network"),
        ("--minutes 10", "", "--minutes needs --network"),
        ("--cluster tcp://127.0.0.1:1", "", "--cluster needs --network"),
        ("--teacher greedy --depth 3", "", "--depth does not go with --teacher"),
        ("--out weights.txt", "", "must end in .weights"),
        ("--out absent/mine.weights", "", "cannot write"),
    ],
)
def test_bad_input_names_its_cause(folder, options, source, cause):
    (folder / "mine.py").write_text(source)
    (folder / "broken.py").write_text(NIM.replace("self.taken.pop()", "1 / 0"))
    result = run(options)
    assert result.exit_code == 2
    assert cause in result.output


class Scaled(Model):
    size, terms, export = 2, None, None

    def __init__(self, outcome_scale, lead_scale=None):
        self.outcome_scale, self.lead_scale = outcome_scale, lead_scale


def test_labels_follow_the_game_up_to_a_random_move():
    played = SelfPlayGame(["a", "b", "c", "d"], [1, -2, -3, 8], random_plies=[1], solved_from=3, outcome=-8)
    seats = [0, 1, 1, 1]  # turns need not alternate
    blend = Model.td_lambda * 8 + (1 - Model.td_lambda) * -3
    first = Model.td_lambda * 2 + (1 - Model.td_lambda) * 1
    assert list(labels(played, seats, Scaled(1), trusts_search=True)) == pytest.approx([8, blend, -2, first])
    assert list(labels(played, seats, Scaled(10), trusts_search=False)) == [80, 80, 80, -80]


def test_a_teacher_s_scores_are_converted_and_count_for_half():
    played = SelfPlayGame(["a", "b"], [200, -600], random_plies=[], solved_from=600, outcome=1)
    assert list(labels(played, [0, 1], Scaled(1), True, lambda score: score / 1000)) == pytest.approx([-0.8, 0.5])


def test_where_leads_have_no_limit_labels_are_payoffs():
    played = SelfPlayGame(["a", "b"], [1, -50], random_plies=[], solved_from=600, outcome=1)
    first = Model.td_lambda + (1 - Model.td_lambda) * math.tanh(1 / 2)
    assert list(labels(played, [0, 1], Scaled(30, lead_scale=2), trusts_search=True)) == pytest.approx([-1, first])


def test_a_fit_to_payoffs_finds_the_weights_behind_them_and_keeps_the_prior_of_an_unseen_one():
    model, rng, samples = Scaled(1, lead_scale=2), random.Random(1), regression.Samples()
    model.size, model.shrinking, model.prior = 3, 0.01, lambda: [[0, 0, 7]]
    for _ in range(300):
        factors = rng.uniform(-2, 2), rng.uniform(-2, 2)
        samples.add((0, [0, 1], factors), math.tanh((1.5 * factors[0] - 0.5 * factors[1]) / 2))
    weights = regression.fit(model, [samples])
    assert weights == [pytest.approx([1.5, -0.5, 7], abs=0.01)]
    assert regression.error(model, [samples], weights) < 0.01


def test_a_stage_without_samples_learns_from_its_neighbours():
    class Staged(Model):
        size, stages, smoothing = 2, 3, 0.01
        terms = export = None

    rng, stages = random.Random(1), [regression.Samples() for _ in range(3)]
    for stage, (first, second) in ((0, (1, -2)), (2, (3, 4))):
        for _ in range(200):
            factors = rng.random(), 1000 * rng.random()
            stages[stage].add((stage, [0, 1], factors), first * factors[0] + second * factors[1] / 1000)
    weights = regression.fit(Staged(), stages)
    assert [(first, 1000 * second) for first, second in weights] == [
        pytest.approx(pair, abs=0.02) for pair in ((1, -2), (2, 1), (3, 4))
    ]


def test_a_fit_to_millions_of_positions_keeps_its_precision():
    samples, count = regression.Samples(), 3_000_000
    samples.labels.extend(array.array("f", [7.3]) * count)
    samples._indices.extend(array.array("i", [0]) * count)
    samples._ends.frombytes(np.arange(1, count + 1, dtype="i").tobytes())
    model = Mock(size=1, stages=1, lead_scale=None, shrinking=0.0, smoothing=0.0, prior=lambda: None)
    assert regression.fit(model, [samples]) == [[pytest.approx(7.3, rel=1e-6)]]
