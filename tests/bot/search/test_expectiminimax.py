"""Searches of games with chance, against plain expectiminimax and OpenSpiel's."""

import math
import random
import re

import pytest

import zeitnot
from tests.bot.search.sample_games import Bet, Recorded
from tests.support.commands import ROOT, SAMPLES, run, write
from tests.support.samples.gamble import Gamble
from zeitnot import Game
from zeitnot.bot.lab.training.train import model_for
from zeitnot.bot.lab.tree.nodes import every_node
from zeitnot.bot.search.alphabeta.search import AlphaBeta
from zeitnot.bot.search.baselines import Greedy
from zeitnot.bot.search.exact import ExactSearch, solve_exactly
from zeitnot.bot.search.minimax import Minimax
from zeitnot.bot.search.parallel import SharedSearch
from zeitnot.games.kit.control import Control
from zeitnot.games.loading.spec import parse_game

PIG, GAMBLE = ROOT / "examples" / "pig.py", SAMPLES / "gamble.py"


def plain(game, depth):
    """The value to seat 0."""
    if game.result() is not None:
        return game.result()
    if odds := game.chance_outcomes():
        return sum(probability * after(game, move, depth) for move, probability in odds.items())
    if depth == 0:
        return max(-game.max_payoff, min(game.evaluate(), game.max_payoff)) * (-1 if game.to_move() else 1)
    return (min if game.to_move() else max)(after(game, move, depth - 1) for move in game.legal_moves())


def after(game, move, depth):
    game.play(move)
    value = plain(game, depth)
    game.undo()
    return value


def think(search, game, **limits):
    search.prepare(game)
    return search.search(game, Control(**limits))


@pytest.mark.parametrize("stake", [1, 5, 10_000])
def test_every_search_has_the_value_and_a_best_move_of_plain_expectiminimax(stake, size, record_property):
    errors, nodes = [], {AlphaBeta: 0, Minimax: 0, Greedy: 0}
    for seed in range(size(60, soak=2000)):
        game, depth = Gamble(seed, stake=stake), 1 + seed % 6
        sign = -1 if game.to_move() else 1
        for search in (AlphaBeta(depth, selective=False), Minimax(depth), Greedy()):
            choice = think(search, game)
            value = plain(game, search.depth)
            errors += [abs(sign * choice.score - value), abs(after(game, choice.move, search.depth - 1) - value)]
            nodes[type(search)] += choice.nodes
    record_property("largest difference", max(errors))
    assert max(errors) < 1e-6
    assert nodes[AlphaBeta] < 0.9 * nodes[Minimax]


def test_alphabeta_agrees_with_openspiel_at_pig(size, record_property):
    pyspiel = pytest.importorskip("pyspiel")
    from open_spiel.python.algorithms.minimax import expectiminimax

    class Pig(parse_game(PIG).game_class):
        def legal_moves(self):  # OpenSpiel lets a side hold with nothing, and it has to hold to win
            banked, seat, pot, _ = self.tables[-1]
            return list(self.chance_outcomes()) or (["roll", "hold"] if banked[seat] + pot < self.target else ["hold"])

        def result(self):
            banked = self.tables[-1].banked
            return None if max(banked) < self.target else 1 if banked[0] >= self.target else -1

        def evaluate(self):
            banked, seat, pot, _ = self.tables[-1]
            return math.tanh((banked[seat] + 0.8 * pot - banked[1 - seat]) / 10)

    def their_leaf(state):
        """Their depth can end at a roll, where ours goes on."""
        if state.is_chance_node():
            return sum(odds * their_leaf(state.child(face)) for face, odds in state.chance_outcomes())
        first, second, pot, seat = map(int, re.findall(r"\d+", str(state)))
        lead = math.tanh(((second - first if seat else first - second) + 0.8 * pot) / 10)
        return lead if seat == root_seat else -lead

    rng, errors = random.Random(1), []
    while len(errors) < size(40, soak=1000):
        game, state = Pig(12), pyspiel.load_game("pig", {"winscore": 12}).new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                root_seat, depth = state.current_player(), rng.randint(1, 4)
                theirs, _ = expectiminimax(state, depth, their_leaf, root_seat)
                errors.append(abs(think(AlphaBeta(depth, selective=False), game).score - theirs))
            action = rng.choice(state.legal_actions())
            game.play(str(action + 1) if state.is_chance_node() else ["roll", "hold"][action])
            state.apply_action(action)
    record_property("largest difference", max(errors))
    assert max(errors) < 1e-6


def test_an_array_game_with_a_loaded_die_has_the_values_of_plain_expectiminimax():
    spec = parse_game(f"{SAMPLES / 'race.py'}:goal=6")
    for moves in ([], ["10"], ["11", "3"]):
        game = spec.create(moves=moves)
        sign = -1 if game.to_move() else 1
        for search in (Greedy(), Minimax(3), AlphaBeta(4, selective=False)):
            assert sign * think(search, game).score == pytest.approx(plain(game, search.depth), abs=1e-6)
        assert sign * solve_exactly(game, Control())[1] == pytest.approx(plain(game, 99), abs=1e-6)
    assert float(zeitnot.tree(spec.word, "alphabeta").value) == pytest.approx(plain(spec.create(), 2), abs=1e-3)


class Tree(Recorded):
    """A list is seat 0's choice, a dict maps each probability to what follows, and a number is the payoff."""

    def __init__(self, root, guess=0.0):
        super().__init__()
        self.root, self.guess = root, guess

    def node(self):
        node = self.root
        for move in self.moves:
            node = list(node.values() if isinstance(node, dict) else node)[int(move)]
        return node

    def legal_moves(self):
        return [] if self.result() is not None else [str(index) for index in range(len(self.node()))]

    def chance_outcomes(self):
        return dict(zip(self.legal_moves(), self.node(), strict=True)) if isinstance(self.node(), dict) else {}

    def to_move(self):
        return 0

    def result(self):
        return None if isinstance(self.node(), list | dict) else self.node()

    def evaluate(self):
        return self.guess


@pytest.mark.parametrize("search", [AlphaBeta, Minimax])
@pytest.mark.parametrize(
    ("root", "guess", "move", "proven"),
    [
        ([[[1]], {0.1: 1, 0.2: 1, 0.7: 1}], math.inf, "1", "win"),  # sooner, and above any evaluation
        ([{0.3: -1, 0.7: -1}, [[-1]], -1], -math.inf, "1", "loss"),  # as late as it can be
        ([0, {1e-18: -1, 1: 1}], 0, "1", None),
        ([-1, {1: -1, 1e-18: 1}], 0, "1", None),
        ([0, {0: -1, 1: 1}], 0, "1", "win"),
        ([-1, {0.5: 1, 0.5000000000000001: -1}], 0, "1", None),
    ],
)
def test_only_a_certain_result_is_proven(search, root, guess, move, proven):
    choice = think(search(depth=9), Tree(root, guess))
    assert (choice.move, choice.proven) == (move, proven)


@pytest.mark.parametrize(("again", "value"), [(1 / 6, 1), (0.9, 1), (1, 0)])
def test_chance_may_act_without_end(again, value):
    reroll = {1 - again: 1}
    reroll[again] = reroll
    assert think(AlphaBeta(depth=2), Tree([-1, reroll])).score == pytest.approx(value, abs=1e-6)


def test_a_payoff_beyond_max_payoff_is_named():
    with pytest.raises(ValueError, match="payoff of 3, but max_payoff is 1"):
        think(AlphaBeta(depth=1), Tree([{1: 3}]))


def test_a_search_that_is_stopped_midway_answers_from_a_finished_depth():
    answers = {depth: think(AlphaBeta(depth), Gamble(3)) for depth in range(1, 5)}
    assert answers[4].nodes > answers[3].nodes
    for nodes in range(answers[1].nodes, answers[4].nodes, 7):
        choice = think(AlphaBeta(), Gamble(3), nodes=nodes)
        finished = max(depth for depth, answer in answers.items() if answer.nodes <= nodes)
        assert (choice.depth, choice.move, choice.score) == (finished, answers[finished].move, answers[finished].score)


class KeylessGamble(Gamble):
    key = Game.key


def test_solve_has_the_same_value_by_listing_without_a_key_and_past_the_count(size):
    for seed in range(size(4, soak=200)):
        game = Gamble(seed, rooms=14, stake=1000)
        value, sign = plain(game, 99), -1 if game.to_move() else 1
        searches = [(game, 100), (KeylessGamble(seed, rooms=14, stake=1000), 100), (game, 3)]
        for move, score in (ExactSearch(each, Control(), most).solve() for each, most in searches):
            assert (sign * score, after(game, move, 99)) == pytest.approx((value, value), abs=1e-6)


@pytest.mark.parametrize("seat", [0, 1])
def test_where_chance_acts_next_solve_gives_the_value_to_seat_0(seat):
    game = Bet(0.9, seat)
    assert solve_exactly(game, Control()) == ("roll", 4)
    game.play("roll")
    assert solve_exactly(game, Control()) == (None, -4 if seat else 4)


def test_the_command_says_that_chance_acts_next():
    seed, game = next(
        (seed, game) for seed in range(99) if (game := Gamble(seed)).seats[int(min(game.odds[0]))] is None
    )
    move = min(game.odds[0])
    done = run("solve", "--game", f"{GAMBLE}:seed={seed}", "--moves", move)
    assert done.stdout.startswith(f"chance acts next, for seat 0: {after(game, move, 99):+g}, ")


@pytest.mark.parametrize("additions", ["", "KEY", "KEY; draw_at_repetition = 3"])
def test_solve_refuses_dice_with_cycles_at_once(tmp_path, additions):
    source = PIG.read_text() + "    " + additions.replace("KEY", "key = lambda self: hash(self.tables[-1])")
    control = Control()
    with pytest.raises(ValueError, match="both chance and cycles: a position comes back by repeating"):
        solve_exactly(parse_game(f"{write(tmp_path, source, 'pig.py')}:target=100").create(), control)
    assert control.nodes < 25_000


def test_the_drawn_trees_have_the_value_of_plain_expectiminimax():
    saved = 0
    for seed in range(25):
        game = Gamble(seed)
        value = plain(game, 3) * (-1 if game.to_move() else 1)
        whole, pruned = (zeitnot.tree(f"{GAMBLE}:seed={seed}", agent, depth=3) for agent in ("minimax", "alphabeta"))
        assert (float(whole.value), float(pruned.value)) == pytest.approx((value, value), abs=1e-3)
        assert (whole.nodes_saved, pruned.minimax_nodes) == (0, whole.nodes)
        for node in every_node(whole.root):
            if node.turn == "chance":
                mean = sum(child.probability * float(child.value) for child in node.children)
                assert mean == pytest.approx(float(node.value), abs=2e-3)
        saved += pruned.nodes_saved
    assert saved > 0


def test_a_drawn_tree_shows_the_odds_and_what_star1_cut():
    found = zeitnot.tree(f"{PIG}:target=6", "alphabeta", moves="roll 3")
    assert "`- roll  CHANCE  <=0.6667  alpha=0.7778 beta=inf\n      |- 1 (p=0.167)  MAX  0" in str(found)
    assert "cut: 3 4 5 6" in found.svg()


def test_an_evaluation_file_plays_dice(tmp_path):
    source = "def evaluate(game): return (game.tables[-1].banked[0] - 10) * (1 - 2 * game.to_move()) / 99"
    found = zeitnot.analyse(PIG, write(tmp_path, source), moves="roll 6 roll 5", depth=1)
    assert (found.move, found.score) == ("hold", pytest.approx(1 / 99))


def test_what_needs_a_table_or_self_play_is_refused(tmp_path):
    with pytest.raises(ValueError, match="alphabeta cannot ponder at gamble, which has chance"):
        zeitnot.analyse(GAMBLE, "alphabeta:ponder=on")
    assert not AlphaBeta().join(SharedSearch(2, parse_game(GAMBLE), block=None))
    with pytest.raises(ValueError, match="cannot train an evaluation for gamble, which has chance"):
        model_for(parse_game(GAMBLE), tmp_path / "features.py")
