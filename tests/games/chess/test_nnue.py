"""The network that evaluates chess, against a plain reading of its layout."""

import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support.nnue import plain_output, random_numbers, weights_of
from zeitnot import Chess
from zeitnot.bot.search.alphabeta.search import AlphaBeta
from zeitnot.games import chess
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.model import read_weights
from zeitnot.games.networks import nnue
from zeitnot.games.networks.nnue_layout import CHESS_LAYOUT as LAYOUT
from zeitnot.games.networks.nnue_layout import MAX_OUTPUT_WEIGHT, MAX_ROW_WEIGHT

FOLDER = Path(chess.__file__).parent


def plain_score(numbers, game):
    """In hundredths of a pawn, from the whole board, with none of what is known about endings."""
    pieces = [(letter, index % 8, 7 - index // 8) for index, letter in enumerate(game.board()) if letter != "-"]
    views = [], []
    for rows, seat in zip(views, (game.to_move(), 1 - game.to_move()), strict=True):
        is_mirrored = game.pieces("Kk"[seat])[0][0] > "d"
        for letter, file, rank in pieces:
            kind = "PpNnBbRrQqKk".index(letter.swapcase() if seat else letter)
            rows.append(64 * kind + 8 * (7 - rank if seat else rank) + (7 - file if is_mirrored else file))
    score = plain_output(numbers, views, bucket=(len(pieces) - 1) // 4)
    return int(score * (256 - int(game.position().split()[4])) / 256)


def wander(game, rng, steps):
    """Forward and back, as a search goes, and castling whenever it can. It keeps clear of the known endings."""
    for _ in range(steps):
        moves = game.legal_moves()
        if game.history() and (not moves or rng.random() < 0.2 or min(map(game.board().count, "Pp")) < 3):
            game.undo()
        else:
            game.play(rng.choice([move for move in moves if game.san(move).startswith("O")] or moves))
        yield game


@pytest.mark.parametrize(
    ("position", "chess960"),
    [
        ("r3k2r/pPppqpb1/bn2pnp1/3PN3/4P3/2N2Q1p/PpPBBPPP/R3K2R w KQkq -", False),
        ("1rk3r1/pppppppp/8/8/8/8/PPPPPPPP/1RK3R1 w KQkq -", True),
        ("8/1ppp4/4k3/8/3K4/8/4PPP1/8 w - -", False),
    ],
)
@pytest.mark.parametrize("vectors", [True, False])
def test_scores_do_not_depend_on_the_positions_before(position, chess960, vectors, size, monkeypatch):
    monkeypatch.setattr(nnue, "NNUE_VECTORS", vectors)
    numbers, rng = random_numbers(LAYOUT, int(vectors)), random.Random(1)
    game = Chess.from_position(position, chess960=chess960)
    game.use_weights(weights_of(LAYOUT, numbers))
    for _ in wander(game, rng, size(200, soak=10_000)):
        if rng.random() < 0.5:
            assert round(100 * game.evaluate()) == plain_score(numbers, game)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_weights_do_not_overflow(sign):
    numbers = np.full(LAYOUT.weight_count, sign * MAX_OUTPUT_WEIGHT)
    numbers[: LAYOUT.outputs_start] = MAX_ROW_WEIGHT
    game = Chess()
    game.use_weights(weights_of(LAYOUT, numbers))
    assert game.evaluate() == sign * 327.67


@pytest.mark.parametrize(("index", "number"), [(0, 501), (LAYOUT.outputs_start - 1, -501), (LAYOUT.outputs_start, 128)])
def test_a_weight_that_could_overflow_is_refused(index, number):
    numbers = np.zeros(LAYOUT.weight_count)
    numbers[index] = number
    with pytest.raises(ValueError, match=f"weight {index} of this chess network"):
        Chess().use_weights(weights_of(LAYOUT, numbers))


def test_a_network_of_another_size_is_refused():
    with pytest.raises(ValueError, match="chess-nnue-1"):
        Chess().use_weights(weights_of(LAYOUT, [0] * 100))


@pytest.mark.parametrize(("name", "file"), [("default", "nnue.weights"), ("classical", "default.weights")])
def test_a_shipped_evaluation_is_that_of_its_file(name, file):
    found = [AlphaBeta(depth=4, eval=word).search(Chess(), Control()) for word in (name, str(FOLDER / file))]
    assert (found[0].score, found[0].nodes) == (found[1].score, found[1].nodes)


def test_each_choice_of_evaluation_replaces_the_last():
    game = Chess.from_position("r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P1B2/2PBPN2/PP1N1PPP/R2QK2R w KQ -")
    shipped = game.evaluate()
    for weights in (weights_of(LAYOUT, random_numbers(LAYOUT, 2)), read_weights(FOLDER / "default.weights")):
        game.use_weights(weights)
        assert game.evaluate() != shipped
        game.use_evaluation("default")
        assert game.evaluate() == shipped


def test_the_network_is_read_only_for_an_evaluation():
    program = (
        "from zeitnot.games.chess.nnue import shipped_nnue; from zeitnot.games.chess.rules import Chess\n"
        "game = Chess().copy(); game.play('e2e4'); game.result(); print(shipped_nnue.cache_info().currsize)\n"
        "game.evaluate(); print(shipped_nnue.cache_info().currsize)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split() == ["0", "1"]
