"""What each search finds, and in how many nodes.

A refactor must keep every figure here. Only a deliberate change of a search or an evaluation updates them.
"""

from pathlib import Path

import pytest

import zeitnot
from tests.support.commands import write

NIM = (Path(__file__).parent / "stored" / "nim.py").read_text()
MOBILITY = "def evaluate(game):\n    return len(game.legal_moves())\n"

CHECKERS = "11-15 23-19 8-11 22-17"
CHESS = "e2e4 e7e5 g1f3 b8c6 f1c4 g8f6 f3g5"
CONNECT4 = "4 4 3 5"
OTHELLO = "f5 d6 c3 d3 c4 f4"
OTHELLO_ENDING = "OOOOO---XXOXO-O-X-OXXOO-XXOXOOO-XXOOOOOOXXOOOOO---OOXXOX--OOOOO- X"

# The game, the agent, the moves so far and the limit. Then the move, score, depth and nodes.
SEARCHES = [
    ("tictactoe", "alphabeta", "b2", {"depth": 8}, ("a1", 0, 8, 1773)),
    ("connect4", "alphabeta", CONNECT4, {"depth": 9}, ("4", 1.4, 9, 25041)),
    ("othello", "alphabeta", OTHELLO, {"depth": 7}, ("f6", -0.16, 7, 3288)),
    ("checkers", "alphabeta", CHECKERS, {"depth": 9}, ("9-13", -0.01, 9, 8175)),
    ("checkers", "alphabeta:eval=classical", CHECKERS, {"depth": 9}, ("3-8", 0.03, 9, 7116)),
    ("chess", "alphabeta", CHESS, {"depth": 7}, ("d7d5", -0.05, 7, 8816)),
    ("chess", "alphabeta:eval=classical", CHESS, {"depth": 7}, ("d7d5", -0.21, 7, 11050)),
    ("othello", "minimax", OTHELLO, {"depth": 3}, ("f6", 0.16, 3, 996)),
    ("connect4", "mcts", CONNECT4, {"nodes": 1000}, ("4", 0.252747, 5, 1000)),
    ("tictactoe", "mcts", "b2 b1", {"nodes": 100_000}, ("a2", 1, 5, 316)),  # it stops at its proof
    ("go:size=9", "mcts", "E5 C4", {"nodes": 300}, ("D3", 0.018901, 13, 300)),
    ("leduc", "ismcts", "Ks Jh raise", {"nodes": 500}, ("raise", -0.786008, 5, 500)),
    ("othello", "mobility.py", OTHELLO, {"depth": 4}, ("c5", 11, 4, 633)),
    ("nim.py:stones=13", "alphabeta", "", {"depth": 12}, ("take 1", None, 7, 332)),
    ("nim.py:stones=13", "mcts", "", {"nodes": 100}, ("take 3", -0.023256, 5, 100)),
]


@pytest.fixture(autouse=True)
def users_files(tmp_path, monkeypatch):
    write(tmp_path, NIM, "nim.py")
    write(tmp_path, MOBILITY, "mobility.py")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("game", "agent", "moves", "limit", "expected"), SEARCHES, ids=[f"{game} {agent}" for game, agent, *_ in SEARCHES]
)
def test_analyse(game, agent, moves, limit, expected):
    found = zeitnot.analyse(game, agent, moves=moves, seed=1, **limit)
    score = None if found.score is None else round(found.score, 6)
    assert (found.move, score, found.depth, found.nodes) == expected


@pytest.mark.parametrize(
    ("game", "position", "expected"),
    [
        ("tictactoe", None, ("b2", 0, 6087)),
        ("connect4", "44444435533", ("3", -2, 292669)),
        ("othello", OTHELLO_ENDING, ("b3", 14, 64140)),
        ("nim.py:stones=13", None, ("take 1", 1, 344)),
    ],
)
def test_solve(game, position, expected):
    found = zeitnot.solve(game, position=position)
    assert (found.move, found.score, found.nodes) == expected


@pytest.mark.parametrize(
    ("game", "moves", "depth", "nodes"),
    [
        ("tictactoe", "b2", 5, 5760),
        ("connect4", CONNECT4, 5, 16218),
        ("othello", OTHELLO, 4, 6676),
        ("checkers", CHECKERS, 5, 4176),
        ("chess", CHESS, 3, 30614),
        ("go:size=5", "C3 C4", 3, 12190),
        ("leduc", "", 6, 780),
        ("nim.py:stones=13", "", 6, 561),
    ],
)
def test_perft(game, moves, depth, nodes):
    assert zeitnot.perft(game, moves=moves, depth=depth).nodes == nodes
