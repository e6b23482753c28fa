"""The network that evaluates chess, against a plain reading of its layout."""

import random
import subprocess
import sys
from pathlib import Path

import pytest

from zeitnot import Chess
from zeitnot.bot.search.alphabeta.search import AlphaBeta
from zeitnot.games.chess import nnue
from zeitnot.games.chess import nnue_layout as layout
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.model import Weights, read_weights

np = pytest.importorskip("numpy")
FOLDER = Path(layout.__file__).parent


def weights_of(numbers):
    return Weights(layout.NNUE_LAYOUT, np.asarray(numbers).astype("<i2").tobytes())


def random_numbers(seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(-60, 61, layout.OUTPUTS_START)
    return np.concatenate([rows, rng.integers(-127, 128, layout.WEIGHT_COUNT - len(rows))])


def plain_score(numbers, game):
    """In hundredths of a pawn, from the whole board, with none of what is known about endings."""
    rows = numbers[: layout.OUTPUTS_START].reshape(-1, layout.UNITS)
    outputs = numbers[layout.OUTPUTS_START : layout.BIASES_START].reshape(-1, 2, layout.UNITS)
    pieces = [(letter, index % 8, 7 - index // 8) for index, letter in enumerate(game.board()) if letter != "-"]
    bucket, total = (len(pieces) - 1) // 4, 0
    for factors, seat in zip(outputs[bucket], (game.to_move(), 1 - game.to_move()), strict=True):
        is_mirrored = game.pieces("Kk"[seat])[0][0] > "d"
        sums = rows[-1].copy()
        for letter, file, rank in pieces:
            kind = "PpNnBbRrQqKk".index(letter.swapcase() if seat else letter)
            sums += rows[64 * kind + 8 * (7 - rank if seat else rank) + (7 - file if is_mirrored else file)]
        total += int(sums.clip(0, 255) ** 2 @ factors)
    score = total * 400 // (128 * 255**2) + int(numbers[layout.BIASES_START + bucket])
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
    numbers, rng = random_numbers(int(vectors)), random.Random(1)
    game = Chess.from_position(position, chess960=chess960)
    game.use_weights(weights_of(numbers))
    for _ in wander(game, rng, size(200, soak=10_000)):
        if rng.random() < 0.5:
            assert round(100 * game.evaluate()) == plain_score(numbers, game)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_weights_do_not_overflow(sign):
    numbers = np.full(layout.WEIGHT_COUNT, sign * layout.MAX_OUTPUT_WEIGHT)
    numbers[: layout.OUTPUTS_START] = layout.MAX_ROW_WEIGHT
    game = Chess()
    game.use_weights(weights_of(numbers))
    assert game.evaluate() == sign * 327.67


@pytest.mark.parametrize(("index", "number"), [(0, 501), (layout.OUTPUTS_START - 1, -501), (layout.OUTPUTS_START, 128)])
def test_a_weight_that_could_overflow_is_refused(index, number):
    numbers = np.zeros(layout.WEIGHT_COUNT)
    numbers[index] = number
    with pytest.raises(ValueError, match=f"weight {index} of this chess network"):
        Chess().use_weights(weights_of(numbers))


def test_a_network_of_another_size_is_refused():
    with pytest.raises(ValueError, match="chess-nnue-1"):
        Chess().use_weights(weights_of([0] * 100))


@pytest.mark.parametrize(("name", "file"), [("default", "nnue.weights"), ("classical", "default.weights")])
def test_a_shipped_evaluation_is_that_of_its_file(name, file):
    found = [AlphaBeta(depth=4, eval=word).search(Chess(), Control()) for word in (name, str(FOLDER / file))]
    assert (found[0].score, found[0].nodes) == (found[1].score, found[1].nodes)


def test_each_choice_of_evaluation_replaces_the_last():
    game = Chess.from_position("r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P1B2/2PBPN2/PP1N1PPP/R2QK2R w KQ -")
    shipped = game.evaluate()
    for weights in (weights_of(random_numbers(2)), read_weights(FOLDER / "default.weights")):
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
