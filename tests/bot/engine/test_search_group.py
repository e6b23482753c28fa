"""Several real workers on one move."""

import asyncio
import math
import os
import random
import sys
from pathlib import Path

import pytest

import zeitnot
from tests.support.commands import ROOT, until, workers, write
from tests.support.processes import interpreter
from tests.support.random_play import position_at
from zeitnot import Othello
from zeitnot.bot.engine.agents.loading import load_agent
from zeitnot.bot.engine.budget import Budget
from zeitnot.bot.engine.engine import Engine
from zeitnot.bot.engine.turn import Turn
from zeitnot.bot.engine.workers import shared_memory
from zeitnot.bot.engine.workers.process import Confinement
from zeitnot.bot.lab.matches.runner import concurrency_for, cores_per_game
from zeitnot.bot.search.alphabeta.search import AlphaBeta
from zeitnot.games.kit.control import Control
from zeitnot.games.loading.position import Position
from zeitnot.games.loading.spec import parse_game

ENDLESS = Budget(900, 999)


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    for module in ("engine.engine", "lab.matches.runner"):
        monkeypatch.setattr(f"zeitnot.bot.{module}.usable_cores", lambda: 2)


def turn(game=None, budget=ENDLESS, **options):
    game = game or Othello()
    return Turn(Position("othello", None, tuple(game.history())), game.legal_moves(), budget=budget, **options)


def group_sizes(engine):
    return [len(group.members) for group in engine._scheduler.groups.values()]


async def searching(engine, **options):
    """A search that two workers have each answered, and their processes, the leader's first."""
    deciding = asyncio.create_task(engine.decide(turn(**options)))
    await until(
        lambda: any(len(group.answers) == len(group.members) == 2 for group in engine._scheduler.groups.values())
    )
    (group,) = engine._scheduler.groups.values()
    return deciding, [interpreter(member) for member in group.members]


@pytest.mark.parametrize(("agent", "victim"), [("alphabeta:memory=4", 0), ("mcts", 1)])
async def test_killing_either_worker_harms_nothing_and_killing_both_is_a_crash(agent, victim, caplog, size):
    async with Engine(agent, ["othello"], workers=2) as engine:
        for kill in range(victim, victim + size(1, soak=20)):
            seen = []
            deciding, processes = await searching(engine, on_progress=seen.append)
            (pending,) = engine._scheduler.groups
            processes[kill % 2].kill()
            await until(lambda: "the others went on" in caplog.text)
            await until(lambda seen=seen, then=seen[-1].nodes: seen[-1].nodes > then)
            # Without its leader, nothing else would end the search before the hard limit.
            assert pending.closes_at == (math.inf if kill % 2 else pending.soft_at)
            pending.closes_at = 0  # as if that moment had come
            engine._wake()
            decision = await deciding
            assert (decision.fault, decision.fallback, decision.choice.nodes >= seen[-1].nodes) == (None, False, True)
            assert "failed" not in caplog.text
            caplog.clear()
        deciding, processes = await searching(engine)
        for process in processes:
            process.kill()
        decision = await deciding
        assert (decision.fault.kind, decision.fallback) == ("crash", False)


async def test_a_helper_gives_way_to_another_game_and_comes_back():
    async with Engine("alphabeta:memory=4", ["othello"], workers=2) as engine:
        patient, _ = await searching(engine, player="slow")
        (group,) = engine._scheduler.groups.values()
        other = asyncio.create_task(engine.decide(turn(player="fast")))
        await until(lambda: group_sizes(engine) == [1, 1])
        assert (engine._scheduler.groups[group.pending], list(group.members)) == (group, [group.leader])
        engine.hurry("fast")
        assert not (await other).fallback
        await until(lambda: group_sizes(engine) == [2])
        patient.cancel()

        # A crowd is served by urgency, and every turn is searched.
        order = []

        async def decide(soft):
            decision = await engine.decide(turn(budget=Budget(soft, 99), max_think=0.01, player=str(soft)))
            assert (decision.fault, decision.fallback) == (None, False)
            order.append(soft)

        await asyncio.gather(*map(decide, random.Random(0).sample(range(30, 42), 12)))
        assert order[0] in (30, 31)
        assert sorted(order) == list(range(30, 42))


async def test_no_more_workers_search_than_there_are_cores_and_limits_stay_repeatable():
    game = position_at("othello", 20, seed=3)
    async with Engine("alphabeta:memory=4", ["othello"], workers=3) as engine:
        deciding, _ = await searching(engine)
        engine._plan()  # which would hand the idle worker out
        assert len(engine._pool.idle) == 1
        assert group_sizes(engine) == [2]
        deciding.cancel()
        for limit in ({"depth": 7}, {"nodes": 20_000}):
            alone = AlphaBeta(memory=4, **limit).search(game.copy(), Control())
            assert (await engine.decide(turn(game, **limit))).choice == alone


async def test_two_workers_find_the_exact_value_also_in_a_table_of_garbage(size):
    rng = random.Random(0)
    async with Engine("alphabeta:selective=off,memory=1,cores=2", ["othello"]) as engine:
        assert len(workers()) == 2
        handle = engine._pool.prepare.shared_memory
        words = shared_memory.attach(handle, (2 << 20) + 8 * 4096).cast("Q")
        for seed in range(size(4, soak=200)):
            game = position_at("othello", 16, seed=seed)
            exact = AlphaBeta(depth=7, selective=False).search(game.copy(), Control()).score
            deciding = asyncio.create_task(engine.decide(turn(game, depth=7, search_forced=True)))
            while not deciding.done():
                for index in (2 * rng.randrange(len(words) // 2 - 1) for _ in range(500)):
                    if seed % 2:  # an entry that passes for sound, with a wrong move
                        words[index] ^= rng.getrandbits(16)
                    else:  # half of one write and half of another
                        words[index + 1] = words[index + 3] or rng.getrandbits(64)
                await asyncio.sleep(0)
            decision = deciding.result()
            assert (decision.choice.score, decision.fault, decision.choice.depth) == (exact, None, 7)
        assert sum(map(bool, words[: 1 << 18 : 2])) > 10_000  # the workers did use this block


async def test_the_simulations_of_both_trees_count_and_a_users_game_is_helped():
    pig, hex_ = (f"{ROOT}/examples/{name}.py" for name in ("pig", "hex"))
    async with Engine("default:cores=2", [pig, hex_]) as engine:
        for word in (pig, hex_):
            legal = parse_game(word).create().legal_moves()
            deciding = asyncio.create_task(engine.decide(Turn(Position(word), legal, search_forced=True)))
            (group,) = (await until(lambda: engine._scheduler.groups)).values()
            await until(lambda group=group: len(group.answers) == 2)
            engine.hurry("")
            decision = await deciding
            assert decision.choice.nodes == sum(answer.nodes for answer in group.answers.values())
            assert (decision.fault, decision.fallback) == (None, False)


async def test_an_evaluation_that_fails_in_a_helper_is_the_agents_fault(tmp_path):
    source = """
        import os

        def evaluate(game):
            if os.path.exists(f"{__file__}.{os.getpid()}"):
                raise KeyError("oops")
            return game.mobility(game.to_move())
    """
    path = write(tmp_path, source)
    async with Engine(path, ["othello"], workers=2, log_faults=False) as engine:
        deciding, (_, helper) = await searching(engine)
        Path(f"{path}.{helper.pid}").touch()
        decision = await deciding
    assert (decision.fault.kind, "oops" in decision.fault.detail, decision.fallback) == ("error", True, False)


async def test_what_cannot_use_several_cores_says_so():
    for word, cause in [("alphabeta:cores=0", "from 1 to 256"), ("mcts:cores=2,nodes=9", "cannot go with nodes=")]:
        with pytest.raises(ValueError, match=cause):
            load_agent(word, Othello())
    with pytest.raises(ValueError, match="cannot use several cores"):
        await Engine("default:cores=2", ["leduc"]).__aenter__()
    assert not workers()


async def test_it_can_be_turned_off_and_needs_no_shared_memory(monkeypatch, capfd):
    async with Engine("mcts:cores=1", ["othello"], workers=2) as engine:
        assert engine.traits.cores == 1
    monkeypatch.setattr(shared_memory, "create", lambda: None)
    async with Engine("alphabeta:memory=1", ["othello"], workers=2) as engine:
        assert (engine.traits.cores, (await engine.decide(turn(max_think=0.01))).fallback) == (1, False)
    assert "cannot share a table" in capfd.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
async def test_a_shared_table_counts_against_the_memory_limit():
    with pytest.raises(ValueError, match="more than the 200 MB"):
        await Engine("alphabeta:memory=256,cores=2", ["othello"], confinement=Confinement(200)).__aenter__()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /dev/shm, which is Linux's")
@pytest.mark.parametrize("has_memfd", [True, False])
def test_the_shared_block_has_no_name(monkeypatch, has_memfd):
    if not has_memfd:  # as on macOS
        monkeypatch.delattr(os, "memfd_create", raising=False)
        monkeypatch.delattr(os, "posix_fallocate")
    handle = shared_memory.create()
    one, other = shared_memory.attach(handle, 5 << 20), shared_memory.attach(handle, 5 << 20)
    one[-1] = 7
    assert (other[-1], os.fstat(handle).st_nlink, list(Path("/dev/shm").glob("zeitnot-*"))) == (7, 0, [])
    shared_memory.close(handle)


def test_a_match_leaves_an_agent_the_cores_that_it_asks_for(caplog):
    assert cores_per_game(["default", "uci:engine;cores=2", "mcts:cores=many"]) == 1
    assert cores_per_game(["default", "mine.py:king=2,Cores=8"]) == 2
    assert (concurrency_for(None, 1), concurrency_for(None, 2), caplog.text) == (2, 1, "")
    assert (concurrency_for(2, 2), "oversubscribed" in caplog.text) == (2, True)
    result = zeitnot.match(
        "alphabeta:depth=9,cores=2,memory=1", "alphabeta:depth=9", "tictactoe", games=2, opening_plies=0
    )
    assert (result.draws, result.crashes, result.fallback_moves) == (2, 0, 0)
