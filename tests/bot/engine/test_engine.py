"""The engine with real workers: users' agents, and all that they can do wrong."""

import asyncio
import math
import os
import random

import pytest

from tests.support.commands import SAMPLES, until, workers, write
from zeitnot import Othello
from zeitnot.bot.engine.budget import Budget
from zeitnot.bot.engine.engine import Engine
from zeitnot.bot.engine.turn import Turn
from zeitnot.bot.support.clock import now
from zeitnot.games.loading.position import Position

ROOMY = Budget(20, 30)

# It misbehaves only after the opening move f5.
MOODY = """
    import faulthandler, os, sys

    def choose(game, seconds):
        if game.history() == ["f5"]:
            {}
        return game.legal_moves()[-1]
"""


def turn(*moves, **options):
    game = Othello()
    for move in moves:
        game.play(move)
    return Turn(Position("othello", None, moves), game.legal_moves(), **{"budget": ROOMY} | options)


@pytest.mark.parametrize(
    ("misdeed", "kind", "shown"),
    [
        ("raise KeyError('oops')", "error", "line 6, in choose\n    raise KeyError"),
        ("sys.exit(3)", "error", "SystemExit: 3"),
        ("input()", "error", "EOFError"),
        ("return None", "illegal", "gave None, which is not one of the legal moves"),
        ("return 'a1'", "illegal", "gave 'a1'"),
        ("raise KeyError('which is illegal here')", "error", "KeyError"),
        ("bytes(1 << 60)", "memory", "line 6, in choose"),
        ("raise ValueError('MemoryError')", "error", "line 6, in choose"),
        ("os._exit(7)", "crash", "exited with code 7"),
        ("faulthandler._sigsegv()", "crash", "line 6 in choose"),
        ("sum(range(10**15))", "late", "line 6 in choose"),  # one C call, which holds the interpreter lock
    ],
)
async def test_a_fault_costs_one_move_its_search(tmp_path, caplog, misdeed, kind, shown):
    async with Engine(write(tmp_path, MOODY.format(misdeed)), ["othello"]) as engine:
        question = turn("f5", seed=42, budget=Budget(0.1, 0.3) if kind == "late" else ROOMY)
        spoilt = await engine.decide(question)
        assert (spoilt.fallback, spoilt.fault.kind, spoilt.choice.move in question.legal) == (True, kind, True)
        sound = await engine.decide(turn())
        assert (sound.choice.move, sound.fallback, sound.fault) == ("e6", False, None)
        await until(lambda: shown in caplog.text)
    assert "zeitnot analyse --game othello --moves f5 --agent" in caplog.text
    assert "--seed 42" in caplog.text
    assert "worker.py" not in caplog.text.split("in choose")[0]


async def test_a_hung_agent_does_not_keep_another_game_from_the_only_worker(tmp_path):
    async with Engine(write(tmp_path, MOODY.format("sum(range(10**15))")), ["othello"]) as engine:
        hung = asyncio.create_task(engine.decide(turn("f5", player="first", budget=Budget(60, 100))))
        await until(lambda: engine._scheduler.groups)
        other = await engine.decide(turn(player="second", budget=Budget(0.2, 30)))
        assert (other.choice.move, other.fallback, hung.done()) == ("e6", False, False)
        hung.cancel()


async def test_a_silent_agents_successor_is_started_before_the_hard_limit(tmp_path):
    async with Engine(write(tmp_path, MOODY.format("sum(range(10**15))")), ["othello"]) as engine:
        (first,) = workers()
        hung = asyncio.create_task(engine.decide(turn("f5", budget=Budget(0.01, 100))))
        await until(lambda: len(workers()) == 2)
        hung.cancel()
        await until(lambda: not first.is_running())
        assert not (await engine.decide(turn())).fallback
        assert len(workers()) == 1


async def test_the_last_yield_before_a_hang_is_played(tmp_path):
    source = """
        from zeitnot import Choice

        def choose(game, seconds):
            yield "d3"
            yield Choice("F5", score=1.5, depth=2, nodes=9, pv=("f5", "d6"))
            while True:
                pass
    """
    async with Engine(write(tmp_path, source), ["othello"]) as engine:
        seen = []
        deciding = asyncio.create_task(engine.decide(turn(player="p", on_progress=seen.append)))
        await until(lambda: len(seen) == 2)
        engine.hurry("p")
        decision = await deciding
    assert (decision.choice.move, decision.choice.score, decision.choice.pv) == ("f5", 1.5, ["f5", "d6"])
    assert not decision.fallback


async def test_a_generator_is_closed_at_its_first_yield_past_the_budget(tmp_path, caplog):
    source = """
        import time

        def choose(game, seconds):
            try:
                yield "d3"
                time.sleep(seconds)
                yield "c4"
                yield "f5"
            finally:
                open(__file__ + ".closed", "w").close()
    """
    async with Engine(write(tmp_path, source), ["othello"]) as engine:
        decision = await engine.decide(turn(budget=Budget(0.3, 30)))
    assert (decision.choice.move, decision.fault, caplog.text) == ("c4", None, "")
    assert (tmp_path / "agent.py.closed").exists()


async def test_an_agent_class_has_an_instance_for_each_seat_and_is_imported_once(tmp_path, capfd):
    source = """
        from zeitnot import Choice
        print("imported")

        class Agent:
            def __init__(self, step: int = 1):
                self.count, self.step = 0, step

            def choose(self, game, seconds, bonus=0.0):
                self.count += self.step
                game.play("d3")
                return Choice("d3", score=self.count + bonus)

        def evaluate(game):
            raise AssertionError("choose wins")
    """
    async with Engine(write(tmp_path, source) + ":step=10,bonus=0.5", ["othello"]) as engine:
        scores = [(await engine.decide(turn(player=player))).choice.score for player in "aaba"]
        engine.forget("a")
        scores.append((await engine.decide(turn(player="a"))).choice.score)
    assert scores == [10.5, 20.5, 10.5, 30.5, 10.5]
    assert tuple(capfd.readouterr()) == ("", f"imported{os.linesep}")


@pytest.mark.parametrize("word", ["{}:king=0.25,depth=1", "alphabeta:depth=1,eval={}:king=0.25"])
async def test_options_reach_an_evaluation_and_its_search(tmp_path, word):
    path = write(tmp_path, "def evaluate(game, king: float = 1):\n    return king")
    async with Engine(word.format(path), ["othello"]) as engine:
        choice = (await engine.decide(turn())).choice
    assert (choice.score, choice.depth) == (-0.25, 1)


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("x = 1", "", "needs evaluate"),
        ("def choose(game): pass", "", r"must take the arguments \(game, seconds\)"),
        ("def evaluate(game, king=1.0): pass", ":kings=2", "did you mean king"),
        ("import os; os._exit(5)", "", "exited with code 5"),
        ("class Agent:\n def __init__(self): 1 / 0\n def choose(self, game, seconds): pass", "", "ZeroDivisionError"),
    ],
)
async def test_an_agent_that_cannot_start_is_explained_before_the_game(tmp_path, source, options, cause):
    with pytest.raises(ValueError, match=cause):
        await Engine(write(tmp_path, source) + options, ["othello"], workers=2).__aenter__()
    assert not workers()


async def test_an_endless_import_is_given_up(tmp_path):
    with pytest.raises(ValueError, match="still loading"):
        await Engine(write(tmp_path, "while True: pass"), ["othello"], start_seconds=0.3).__aenter__()
    assert not workers()


def test_a_function_is_no_agent():
    with pytest.raises(ValueError, match="so that a worker can load it"):
        Engine(lambda game: 0, ["othello"])


async def test_a_users_game_and_a_forced_move():
    nim = f"{SAMPLES}/nim.py:stones=10"
    async with Engine("alphabeta", [nim]) as engine:
        assert (await engine.decide(Turn(Position(nim), ["1", "2", "3"], budget=ROOMY))).choice.move == "2"
        forced = await engine.decide(Turn(Position(nim, None, ("3", "3", "3")), ["1"], budget=Budget(0, 0)))
    assert (forced.choice.move, forced.fallback) == ("1", False)


async def test_a_move_that_the_server_does_not_list_is_never_sent():
    async with Engine("greedy", ["othello"]) as engine:
        decision = await engine.decide(Turn(Position("othello"), ["a1", "b1"], budget=ROOMY))
    assert (decision.choice.move in ("a1", "b1"), decision.fault.kind) == (True, "mismatch")


async def test_an_old_stop_never_cuts_the_next_search(size):
    rng = random.Random(0)
    async with Engine("alphabeta:selective=off", ["othello"]) as engine:
        for _ in range(size(100, soak=1000)):
            old = asyncio.create_task(engine.decide(turn("f5", depth=rng.choice([1, 4, 60]))))
            await asyncio.sleep(rng.choice([0, 0.0005, 0.002]))
            old.cancel()
            decision = await engine.decide(turn(depth=5))
            assert (decision.choice.depth, decision.fault) == (5, None)


async def test_every_search_is_answered_while_workers_crash(tmp_path, size):
    rng, count = random.Random(0), size(100, soak=1000)
    async with Engine(write(tmp_path, MOODY.format("os._exit(1)")), ["othello"], workers=2, log_faults=False) as engine:
        crashes = [rng.random() < 0.04 for _ in range(count)]
        endless = Budget(math.inf, math.inf)
        decisions = await asyncio.gather(*(engine.decide(turn(*["f5"] * crash, budget=endless)) for crash in crashes))
        assert [decision.fallback for decision in decisions] == crashes
        await until(lambda: len(workers()) == 2)
    assert not workers()


async def test_an_urgent_turn_takes_the_worker_and_a_patient_one_goes_on():
    async with Engine("minimax", ["othello"]) as engine:
        seen = []
        patient = asyncio.create_task(
            engine.decide(turn(player="slow", budget=Budget(900, 999), on_progress=seen.append))
        )
        await until(lambda: seen)
        urgent = await engine.decide(turn("f5", player="fast", budget=Budget(0.3, 30)))
        assert (urgent.fallback, patient.done()) == (False, False)
        reported = len(seen)
        await until(lambda: len(seen) > reported)
        patient.cancel()


async def test_a_crowd_of_turns_is_searched_shortest_clock_first():
    async with Engine("alphabeta:depth=2", ["othello"]) as engine:
        order, arrived = [], now()

        async def decide(soft):
            await engine.decide(turn(budget=Budget(soft, 99), arrived=arrived))
            order.append(soft)

        await asyncio.gather(*map(decide, random.Random(0).sample(range(30, 42), 12)))
    assert order == list(range(30, 42))


async def test_workers_see_no_secret(tmp_path, monkeypatch):
    monkeypatch.setitem(os.environ, "ZEITNOT_TOKEN", "secret")
    source = "import os\ndef evaluate(game):\n    return len(os.environ.get('ZEITNOT_TOKEN', ''))"
    async with Engine(write(tmp_path, source), ["othello"]) as engine:
        assert (await engine.decide(turn(depth=1))).choice.score == 0
