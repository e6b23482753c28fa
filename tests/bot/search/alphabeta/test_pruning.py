"""Null move, reductions, futility and extensions: in chess, and in a user's game that writes the optional methods."""

import random
from dataclasses import replace

import pytest

from zeitnot import Checkers, Chess, Game
from zeitnot.bot.search.alphabeta.search import AlphaBeta
from zeitnot.games.kit.control import Control

MIDDLEGAME = "r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P1B2/2PBPN2/PP1N1PPP/R2QK2R w KQ -"
SMOTHERED_MATE = "r6k/6pp/8/6N1/2Q5/8/8/6K1 w - -"  # in seven plies, all of White's being checks


def search(game, **options):
    return AlphaBeta(**options).search(game, Control())


def chess_without(**changes):
    return type("Chess", (Chess,), {"pruning": lambda self: replace(Chess.pruning(self), **changes)})


@pytest.mark.parametrize("change", [{"null_moves": False}, {"reduction": 0}, {"futility": 0}], ids=str)
def test_each_kind_of_pruning_saves_nodes(change):
    others = {"null_moves": False, "reduction": 0, "futility": 0}
    alone = chess_without(**{name: off for name, off in others.items() if name not in change})
    nodes = [search(kind.from_position(MIDDLEGAME), depth=6).nodes for kind in (alone, chess_without(**others))]
    assert nodes[0] < 0.7 * nodes[1]


def test_checks_cost_no_depth():
    found = search(Chess.from_position(SMOTHERED_MATE), depth=4)
    assert (found.move, found.proven, found.distance) == ("g5f7", "win", 7)
    assert search(chess_without(extends=False).from_position(SMOTHERED_MATE), depth=4).proven is None


def plies_past_the_depth(kind, opening, depth):
    """How much longer the principal variation is than its depth and its checks explain."""
    game = kind()
    for move in opening.split():
        game.play(move)
    plies = -depth
    for move in search(game, depth=depth).pv:
        game.play(move)
        plies += not game.in_check()
    return plies


def test_the_only_good_move_costs_no_depth():
    exchanges = ("e2e4 e7e5 g1f3 b8c6 d2d4", "d2d4 d7d5 c2c4 e7e6 b1c3 g8f6 c4d5")
    cases = [(opening, depth) for opening in exchanges for depth in (7, 8, 9)]
    assert max(plies_past_the_depth(Chess, *case) for case in cases) > 0
    assert max(plies_past_the_depth(chess_without(futility=0), *case) for case in cases) <= 0


def test_a_pawn_ending_is_won_by_zugzwang():
    """Lasker and Reichhelm, 1901. Only a1b1 wins, as Black must then move when it would rather not."""
    found = search(Chess.from_position("8/k7/3p4/p2P1p2/P2P1P2/8/8/K7 w - -"), nodes=150_000)
    assert found.move == "a1b1"
    assert found.score > 2


def test_a_mate_by_zugzwang_is_found_despite_the_null_move():
    found = search(Chess.from_position("kbK5/pp6/1P6/8/8/8/8/R7 w - -"), nodes=200_000)
    assert (found.move, found.proven) == ("a1a6", "win")


def test_past_the_depth_a_check_is_not_answered_by_giving_up_the_queen():
    """Black can take the knight with check. The king has a flight, and the queen could block."""
    assert search(Chess.from_position("3r2k1/p4ppp/8/8/4Q3/7P/P4PP1/3N2K1 b - -"), depth=1).score < -1


@pytest.mark.parametrize("game_class", [Chess, Checkers])
def test_what_a_pruned_search_proves_is_true(game_class, size):
    rng, proofs = random.Random(1), 0
    while proofs < size(25, soak=500):
        game = game_class()
        while moves := game.legal_moves():
            found = search(game, depth=3) if rng.random() < 0.2 else None
            if found and found.distance and found.distance <= 5:
                proofs += 1
                assert search(game, depth=found.distance, selective=False).proven == found.proven, game.position()
            game.play(rng.choice(moves))


def test_a_users_evaluation_never_sees_a_skipped_turn():
    def evaluate(game):
        assert game.copy().position() == game.position()  # which replays the history
        return game.material(game.to_move()) - game.material(1 - game.to_move())

    agent = AlphaBeta(depth=4)
    agent.evaluate = evaluate
    assert agent.search(Chess.from_position("4k3/8/8/3r4/8/2N5/8/4K2R w - -"), Control()).move == "c3d5"


class PlainChess(Game):
    """Chess as a user would write it, with none of the compiled hooks."""

    def __init__(self, position=MIDDLEGAME):
        self.boards, self.skips = [Chess.from_position(position)], 0

    def legal_moves(self):
        return self.boards[-1].legal_moves()

    def play(self, move):
        self.boards[-1].play(move)

    def undo(self):
        if self.boards[-1].history():
            self.boards[-1].undo()
        else:
            self.boards.pop()

    def to_move(self):
        return self.boards[-1].to_move()

    def result(self):
        return self.boards[-1].result()

    def evaluate(self):
        return self.boards[-1].evaluate()

    def key(self):
        return self.boards[-1].key()


class WithNoise(PlainChess):
    def noisy_moves(self):
        return self.boards[-1].noisy_moves()


class WithThreats(WithNoise):
    def must_answer(self):
        return self.boards[-1].must_answer()


class WithNullMove(WithThreats):
    def play_null_move(self):
        squares, side, castling, *_ = self.boards[-1].position().split()
        self.boards.append(Chess.from_position(f"{squares} {'b' if side == 'w' else 'w'} {castling} -"))
        return True


def test_a_users_game_searches_fewer_nodes_for_each_method_that_it_writes():
    plain, reduced, skipping = (search(kind(), depth=5).nodes for kind in (PlainChess, WithThreats, WithNullMove))
    assert plain > 1.3 * reduced > 1.3 * skipping


def test_a_users_threats_cost_no_depth():
    assert search(WithThreats(SMOTHERED_MATE), depth=4).proven == "win"
    assert search(WithNoise(SMOTHERED_MATE), depth=4).proven is None


@pytest.mark.parametrize("mistake", [lambda self: True, lambda self: WithNullMove.play_null_move(self) and None])
def test_a_null_move_that_says_one_thing_and_does_another_is_named(mistake):
    with pytest.raises(ValueError, match="play_null_move"):
        search(type("Mistaken", (WithThreats,), {"play_null_move": mistake})(), depth=5)
