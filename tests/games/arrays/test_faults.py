"""A mistake in a compiled function is an error with its line, and never harms memory."""

import contextlib
import random
import re

import pytest

import zeitnot
from tests.support.array_games import line_with, without, write_nim
from tests.support.commands import run, write
from zeitnot.bot.engine.agents.loading import load_agent
from zeitnot.bot.referee.match import Match
from zeitnot.games.arrays.faults import call_within
from zeitnot.games.kit.adapter import searchable
from zeitnot.games.kit.control import Control
from zeitnot.games.loading.blame import describe_error
from zeitnot.games.loading.quoting import quote
from zeitnot.games.loading.spec import parse_game

pytest.importorskip("numba")

PLAY = "state[0] -= move\nstate[1] = 1 - state[1]\n"
LIST = "out[0], out[1] = 1, 2\n"
# Each shows only once three stones are left. The functions to replace, the line at fault, and what is said.
MISTAKES = {
    "write": ({"apply": PLAY + "if state[0] == 3:\n    state[10**9] = 1"}, "10**9", "IndexError"),
    "read": ({"seat": "return state[1] + 0 * state[-4 * int(state[0] == 3)]"}, "-4 *", "IndexError"),
    "division": ({"apply": PLAY + "state[2] = 6 // (state[0] - 3)"}, "6 //", "divide by zero"),
    "dirty": (
        {"moves": LIST + "state[0] -= 3\nstate[2] = 0 * (6 % state[0])\nstate[0] += 3\nreturn min(state[0], 2)"},
        "6 %",
        "divide by zero",
    ),
    "flood": (
        {"moves": LIST + "for n in range(2000 * int(state[0] == 3)):\n    out[n] = 1\nreturn min(state[0], 2)"},
        "out[n]",
        "raise max_moves from 1024",
    ),
    "count": ({"moves": LIST + "return 2000 if state[0] == 3 else min(state[0], 2)"}, "def moves", "gave 2000"),
    "large": (
        {"moves": "out[0], out[1] = 1, 65536 if state[0] == 3 else 2\nreturn min(state[0], 2)"},
        "def moves",
        "the move 65536",
    ),
    "seat": ({"seat": "return -1 if state[0] == 3 else state[1]"}, "def seat", "chance = True"),
    "no answer": ({"seat": "if state[0] != 3:\n    return state[1]"}, "def seat", "it gave None"),
    "endless": ({"apply": PLAY + "while state[0] == 3: state[2] += 1"}, "while", "endless loop"),
    "growing": (
        {"apply": PLAY + "queue = [1]\nfor n in queue: queue.extend([n] * int(state[0] == 3))"},
        "in queue",
        "endless",
    ),
    "vast": ({"apply": PLAY + "for n in range(10**15 * int(state[0] == 3)): state[2] ^= n"}, "10**15", "endless"),
    "nested": (
        {
            "head": "def churn(n):\n    for each in range(20_000):\n        n = (3 * n + each) % 1001\n    return n",
            "apply": PLAY + "while state[0] == 3: state[2] = churn(state[2])",
        },
        "while",
        "endless",
    ),
    "recursion": (
        {
            "head": "def down(n):\n    if n == 0:\n        return 0\n    return down(n - 1)",
            "seat": "return state[1] + down(-int(state[0] == 3))",
        },
        "down(n - 1)",
        "RecursionError",
    ),
    "no way out": ({"apply": PLAY + "if state[0] == 3:\n    while True: pass"}, "while", "endless loop"),
}


def search(game, agent):
    return load_agent(agent, game).search.search(game, Control(nodes=500))


@pytest.mark.parametrize(
    "mistake", dict.fromkeys(["write", "division", "flood", "seat", "endless", "recursion", *MISTAKES])
)
@pytest.mark.first_cases(6)
def test_a_mistake_is_an_error_with_its_line(tmp_path, mistake):
    bodies, culprit, said = MISTAKES[mistake]
    path = write_nim(tmp_path, **bodies)
    for agent in ("alphabeta", "mcts"):
        game = parse_game(path).create(compiled=True)
        assert searchable(game).calls.problem is None
        with pytest.raises((ValueError, IndexError, ArithmeticError, RecursionError)) as caught:
            search(game, agent)
        report = describe_error(caught.value)
        assert re.search(rf"nim.py\"?, line {line_with(path, culprit)}\b", report), report
        assert said in report


@pytest.mark.parametrize("mistake", ["write", "division", "flood", "large", "endless"])
@pytest.mark.first_cases(1)
def test_a_command_gives_a_clear_error(tmp_path, mistake):
    bodies, culprit, said = MISTAKES[mistake]
    path = write_nim(tmp_path, **bodies)
    done = run("perft", "--game", path, "--depth", 6, env={"NUMBA_BOUNDSCHECK": "0"})
    assert (done.returncode, done.stderr[:6], said in done.stderr) == (2, "Error:", True), done.stderr
    assert f"line {line_with(path, culprit)}" in done.stderr


def test_the_referee_stops_an_endless_loop_too(tmp_path, monkeypatch):
    monkeypatch.setattr("zeitnot.games.arrays.calls.PYTHON_SECONDS", 0.2)
    path = write_nim(tmp_path, **MISTAKES["no way out"][0])
    match = Match("m", parse_game(path), None, ["a", "b"], rng=random.Random(0), moves=["2"])
    match.play(1, "2", now=0)
    assert match.outcome.reason == "aborted"
    assert (
        f"failed after the moves {quote('2 2')}\nValueError: apply() seems to be in an endless loop"
        in match.outcome.cause
    )
    assert f"line {line_with(path, 'while')}, in apply" in match.outcome.cause


def test_a_bare_except_does_not_keep_a_loop_going():
    def swallow_once():
        with contextlib.suppress(BaseException):
            while True:
                pass
        while True:
            pass

    with pytest.raises(ValueError, match="endless loop"):
        call_within(0.05, swallow_once)


def test_an_error_gives_the_state_deep_in_the_search(tmp_path):
    with pytest.raises(IndexError) as caught:
        search(parse_game(write_nim(tmp_path, **MISTAKES["write"][0])).create(), "alphabeta")
    assert re.search(
        r"apply\(\) was given the state (4 . 0, and the move 1|5 . 0, and the move 2)", describe_error(caught.value)
    )


def test_without_numba_a_division_by_zero_is_the_same_error(tmp_path):
    path = write_nim(tmp_path, **MISTAKES["division"][0])
    done = run("perft", "--game", path, "--depth", 6, env=without(tmp_path, "numba"))
    assert f"line {line_with(path, '6 //')}, in apply: FloatingPointError: divide by zero" in done.stderr


@pytest.mark.parametrize("body", ["return state[99]", "return 1 / 0", "while True: pass", "return np.nan"])
@pytest.mark.first_cases(1)
def test_a_faulty_estimate_costs_the_search_of_a_move_and_no_game_on_time(tmp_path, caplog, body, size):
    agent = write(
        tmp_path, f"import numpy as np\n\ndef estimate(state):\n    if state[4] == 1:\n        {body}\n    return 0\n"
    )
    result = zeitnot.match(agent, "random", game="tictactoe", games=size(2, soak=40), time="3+0.1", opening_plies=0)
    assert (result.games, result.time_losses, result.illegal_moves) == (size(2, soak=40), 0, 0)
    assert result.crashes + result.late_moves > 0
    assert re.search(r"agent.py\"?, line [35]", caplog.text)
