import functools
import itertools
import json
import random
import subprocess
import sys

import pytest

from tests.bot.search.sample_games import Bet, Endless, KeyedNim, Kuhn, Misere, Nim, Pig
from zeitnot import Connect4, Go, Leduc, Othello, TicTacToe
from zeitnot.bot.engine.agents.loading import load_agent
from zeitnot.bot.search.mcts.search import MonteCarlo
from zeitnot.games.kit.control import Control
from zeitnot.games.loading.spec import parse_game

FLAVOURS = [{"policy": "uniform"}, {}, {"rave": True}]


def think(game, nodes=1000, seed=0, **options):
    return MonteCarlo(nodes=nodes, **options).search(game, Control(seed=seed))


def ticking(step=0.001):
    """A clock that moves on each time it is read."""
    return functools.partial(next, itertools.count(0, step))


def node_clock(seconds, **limits):
    """A control whose time is its simulations, at a thousand a second."""
    made = []
    made.append(Control(soft=seconds, now=lambda: made[0].nodes / 1000 if made else 0.0, **limits))
    return made[0]


def value(game):
    """By minimax, for seat 0."""
    if (payoff := game.result()) is not None:
        return payoff
    values = []
    for move in game.legal_moves():
        game.play(move)
        values.append(value(game))
        game.undo()
    return min(values) if game.to_move() else max(values)


@pytest.mark.parametrize("options", FLAVOURS)
@pytest.mark.parametrize(("position", "seat"), [("172636", 0), ("7172635", 1)])
def test_takes_a_win_in_one_from_either_seat(position, seat, options):
    for seed in range(5):
        game = Connect4.from_position(position)
        choice = think(game, nodes=7, seed=seed, **options)
        assert (game.to_move(), choice.move, choice.proven, choice.score, choice.distance) == (seat, "4", "win", 1, 1)


@pytest.mark.parametrize("options", FLAVOURS)
@pytest.mark.parametrize(("position", "seat"), [("717263", 0), ("17263", 1)])
def test_blocks_a_loss_in_one_from_either_seat(position, seat, options):
    game = Connect4.from_position(position)
    assert game.to_move() == seat
    assert {think(game, seed=seed, **options).move for seed in range(5)} == {"4"}


@pytest.mark.parametrize("options", FLAVOURS)
def test_othello_endings_with_a_pass_are_played_as_minimax_plays_them(options):
    rng = random.Random(1)
    wanted = set(itertools.product((0, 1), ("wins by making the other pass", "loses by having to pass")))
    while wanted:
        game = Othello()
        while game.result() is None and game.empties() > rng.choice([3, 4]):
            game.play(rng.choice(game.legal_moves()))
        seat, values, passes = game.to_move(), {}, {}
        for move in game.legal_moves():
            game.play(move)
            values[move] = value(game) * (1 - 2 * seat)
            passes[move] = [game.legal_moves() == ["pass"]]
            for reply in game.legal_moves():
                game.play(reply)
                passes[move].append(game.legal_moves() == ["pass"])
                game.undo()
            game.undo()
        if set(values.values()) == {1, -1}:
            choice = think(game, **options)
            assert (values[choice.move], choice.proven) == (1, "win"), game.position()
            if passes[choice.move][0]:
                wanted.discard((seat, "wins by making the other pass"))
            if any(values[move] < 0 and any(passes[move][1:]) for move in values):
                wanted.discard((seat, "loses by having to pass"))


def test_proofs_agree_with_minimax():
    rng = random.Random(2)
    for _ in range(40):
        game = TicTacToe()
        for _ in range(rng.choice([3, 4])):
            game.play(rng.choice(game.legal_moves()))
        exact, sign = value(game), 1 - 2 * game.to_move()
        choice = think(game, nodes=10**6)
        assert (choice.proven, choice.score) == (["draw", "win", "loss"][int(exact * sign)], exact * sign)
        game.play(choice.move)
        assert value(game) == exact


def test_proves_that_tic_tac_toe_is_a_draw():
    assert think(TicTacToe(), nodes=10**6).proven == "draw"


def test_a_lost_game_is_drawn_out():
    choice = think(Nim(8), nodes=10**4)
    assert (choice.proven, choice.distance) == ("loss", 4)


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    ("chance", "move", "score", "proven"), [(0.9, "roll", 4, None), (0.55, "keep", 1, None), (1, "roll", 5, "win")]
)
def test_chance_is_weighed_by_its_probabilities(chance, move, score, proven, seat):
    choice = think(Bet(chance, seat))
    assert (choice.move, choice.score, choice.proven) == (move, pytest.approx(score), proven)


def test_plays_a_dice_game_whose_turns_do_not_alternate():
    assert think(Pig(banked=(0, 18), total=4), nodes=500).move == "roll"
    assert think(Pig(banked=(10, 18), total=10)).proven == "win"


@pytest.mark.parametrize("word", ["connect4", "othello", "checkers", "chess", "go:size=7"])
def test_a_node_limit_is_met_exactly_and_repeatably(word):
    search, spec = MonteCarlo(nodes=150), parse_game(word)
    first = search.search(spec.create(), Control(seed=5))
    assert first.nodes == search.tree.visits() == 150
    assert search.search(spec.create(), Control(seed=6)) != first
    assert search.search(spec.create(), Control(seed=5)) == first
    spec.create(moves=first.pv)


def test_a_depth_limit_ends_the_search():
    assert MonteCarlo().search(Connect4(), Control(depth=4)).depth == 4


@pytest.mark.parametrize("make", [lambda: Go(size=5), lambda: KeyedNim(40), Pig], ids=["go", "nim", "pig"])
def test_can_be_stopped_at_any_poll_and_then_goes_on(make):
    search = MonteCarlo()
    for polls in range(60):
        published, countdown = [], itertools.count(polls, -1)
        control = Control(interrupted=lambda left=countdown: next(left) <= 0, listener=published.append, now=ticking())
        choice = search.search(make(), control)
        assert (choice is None) == (control.nodes == 0)
        assert all(answer.move in make().legal_moves() for answer in published)
        assert choice is None or published[-1].move == choice.move


def test_aims_at_the_soft_limit_and_reports_on_the_way():
    published = []
    control = node_clock(2, hard=10, listener=published.append)
    MonteCarlo().search(Othello(), control)
    assert 1 <= control.elapsed() <= 3.1
    counts = [choice.nodes for choice in published]
    assert counts[0] == 1
    assert max(later - earlier for earlier, later in itertools.pairwise(counts)) < 300


def test_a_forced_move_takes_no_time():
    control = node_clock(2, hard=10)
    assert MonteCarlo().search(Connect4.from_position("17263"), control).move == "4"
    assert control.elapsed() < 0.5


def test_a_long_playout_does_not_outlast_the_hard_limit():
    game = Endless()
    MonteCarlo().search(game, Control(hard=50, now=lambda: len(game.moves)))
    assert 50 <= len(game.moves) < 60


def test_a_game_without_an_end_still_gets_a_move():
    assert think(Endless(), nodes=3).score == 0


@pytest.mark.parametrize("make", [Connect4, Misere, lambda: Go(size=5), lambda: KeyedNim(40)])
def test_the_tree_is_kept_for_a_later_position_only(make):
    def carried_over(moves, control):
        game = make()
        for move in moves:
            game.play(move)
        choice = search.search(game, control)
        return search.tree.visits() - control.nodes, choice

    search = MonteCarlo()
    kept, choice = carried_over([], node_clock(0.4, hard=0.4))
    assert kept == 0
    assert carried_over(choice.pv[:2], node_clock(0.1, hard=0.1))[0] > 1
    assert carried_over(choice.pv[:2], Control(nodes=50))[0] == 0
    assert carried_over([], node_clock(0.1, hard=0.1))[0] == 0


def test_the_tree_is_not_kept_for_another_start():
    search = MonteCarlo()
    search.search(Connect4(), node_clock(1, hard=1))
    assert search.search(Connect4.from_position("444444"), node_clock(0.1, hard=0.1)).nodes == search.tree.visits()


def test_a_full_tree_is_pruned_and_keeps_what_matters():
    search = MonteCarlo(nodes=100_000, memory=1, policy="uniform")
    choice = search.search(Connect4(), Control())
    assert (choice.move, search.tree.visits()) == ("4", 100_000)
    assert choice.depth > 6


MEMORY_PROBE = """
import json, pathlib, re, sys
from zeitnot import Go
from zeitnot.bot.search.mcts.search import MonteCarlo
from zeitnot.games.go.priors import SMALL_BOARD_FILE
from zeitnot.games.kit.control import Control
def peak_kb():
    return int(re.search("VmHWM:(.*) kB", pathlib.Path("/proc/self/status").read_text())[1])
megabytes, seconds = map(int, sys.argv[1:])
MonteCarlo(nodes=10, memory=1).search(Go(), Control())
before = peak_kb()
search, halves = MonteCarlo(memory=megabytes, policy=str(SMALL_BOARD_FILE)), set()  # which leaves no move out
limit = {"hard": seconds} if seconds else {"nodes": 1200}
choice = search.search(Go(), Control(interrupted=lambda: halves.add(id(search.tree.nodes)), **limit))
grown = peak_kb() - before
print(json.dumps({"move": choice.move, "nodes": choice.nodes, "pruned": len(halves) == 2, "grown_mb": grown / 1024}))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_19x19_stays_within_the_memory_cap(size):
    megabytes, seconds = size((4, 0), soak=(256, 600))
    run = subprocess.run([sys.executable, "-c", MEMORY_PROBE, str(megabytes), str(seconds)], capture_output=True)
    assert run.returncode == 0, run.stderr
    report = json.loads(run.stdout)
    print(report)
    assert report["move"] in Go().legal_moves()
    assert report["grown_mb"] <= megabytes + 1  # one is for the game and the buffers
    assert report["pruned"]


@pytest.mark.parametrize(
    ("game", "options", "reason"),
    [
        (Nim(), {"c": -1}, "option c"),
        (Nim(), {"policy": "heavy"}, "default or uniform"),
        (Nim(), {"memory": 0}, "option memory"),
        (Endless(20000), {"memory": 1}, "no room"),
        (Bet(1.5), {}, "must give probabilities"),
        (Bet(float("nan")), {}, "must give probabilities"),
    ],
)
def test_refuses_with_the_reason(game, options, reason):
    with pytest.raises(ValueError, match=reason):
        think(game, **options)


def test_refuses_hidden_information_and_a_turn_of_chance():
    with pytest.raises(ValueError, match="use ismcts"):
        load_agent("mcts", Leduc())
    game = Bet(0.5)
    game.play("roll")
    with pytest.raises(ValueError, match="chance is to move"):
        think(game)


class JudgedNim(Nim):
    def evaluate(self):
        return self.left() % 4


class Renamed(Connect4):
    name = "four"


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (Othello, "alphabeta"),
        (Renamed, "alphabeta"),
        (JudgedNim, "alphabeta"),
        (Go, "mcts"),
        (Nim, "mcts"),
        (Misere, "mcts"),
        (Pig, "mcts"),
        (Leduc, "ismcts"),
        (Kuhn, "ismcts"),
    ],
)
def test_default_picks_a_search_that_suits_the_game(make, name):
    assert load_agent("default", make()).search.name == name


def test_default_solves_a_small_game_that_has_no_evaluation():
    choice = load_agent("default:nodes=5000", KeyedNim()).search.search(KeyedNim(30), Control())
    assert (choice.move, choice.proven) == ("2", "win")


def test_default_samples_from_the_right_position_where_it_cannot_solve():
    game = Misere.from_position("172636")
    choice = load_agent("default:nodes=200", game).search.search(game, Control())
    assert (choice.nodes, choice.proven, game.position()) == (200, None, "172636")
    assert choice.move != "4"
