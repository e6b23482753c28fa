"""What a second worker on one move is worth. Every figure is by the wall clock, and needs two idle cores."""

import asyncio
import math
import operator
import os
import random
import statistics

import zeitnot
from tests.benchmarks.support.harness import LeftOutError, benchmark
from tests.support.random_play import position_at
from zeitnot.bot.engine.engine import Engine
from zeitnot.bot.engine.turn import Turn
from zeitnot.bot.search.alphabeta.search import AlphaBeta
from zeitnot.bot.support.clock import now
from zeitnot.bot.support.cores import usable_cores
from zeitnot.games.kit.control import Control
from zeitnot.games.loading.position import Position
from zeitnot.games.loading.spec import parse_game

TEAMS = ("two workers", "two pinned")


def need_two_cores():
    if usable_cores() < 2:
        raise LeftOutError("needs two cores")


def middle_games(word, count, plies):
    """Four random plies, and then those of a short search."""
    for seed in range(count):
        game = position_at(word, 4, seed=seed)
        while len(game.history()) < plies and game.result() is None:
            game.play(AlphaBeta(nodes=3000).search(game.copy(), Control()).move)
        if len(game.legal_moves()) > 1:
            yield Position(parse_game(word).word, None, tuple(game.history())), game.legal_moves()


async def measure_all(agent, word, questions, measure):
    """For each question, the measure with one worker, with two as in `play`, and with two pinned as in `match`."""
    async with (
        Engine(agent, [word]) as one,
        Engine(agent, [word], workers=2) as two,
        Engine(agent, [word], workers=2) as pinned,
    ):
        if hasattr(os, "sched_getaffinity"):
            pinned.pin(sorted(os.sched_getaffinity(0))[:2])
        engines, rng, rows = [one, two, pinned], random.Random(1), []
        for question in questions:
            found = {engine: await measure(engine, *question) for engine in rng.sample(engines, 3)}
            if None not in found.values():
                rows.append([found[engine] for engine in engines])
        return zip(*rows, strict=True)


def describe(ratios):
    logs = [math.log(ratio) for ratio in ratios]
    mean, error = statistics.mean(logs), 1.96 * statistics.stdev(logs) / math.sqrt(len(logs))
    low, middle, high = (math.exp(mean + sign * error) for sign in (-1, 0, 1))
    return f"{middle:.2f} times, from {low:.2f} to {high:.2f} (geometric mean of {len(logs)})"


def time_to_depth(word, depth, questions):
    """The search is that of a game: no depth is set, and the table is warm and kept."""

    async def seconds(engine, position, legal):
        def watch(choice):
            if choice.depth >= depth:
                engine.hurry("")

        started = now()
        choice = (await engine.decide(Turn(position, legal, on_progress=watch))).choice
        spent = now() - started
        await asyncio.sleep(0.005)  # for the workers to stop
        return None if choice.proven else spent

    one, *teams = asyncio.run(measure_all("alphabeta", word, questions, seconds))
    print(f"{word} to depth {depth}: one worker {sum(one):.1f} s")
    for name, team in zip(TEAMS, teams, strict=True):
        print(f"  {name} {sum(team):.1f} s: {describe(map(operator.truediv, one, team))}", flush=True)


@benchmark
def cores_depth(bench):
    need_two_cores()
    for word, depth in (("othello", 17), ("othello", 20), ("chess", 11), ("chess", 14)):
        time_to_depth(word, depth, middle_games(word, 50, 20))


@benchmark
def cores_simulations(bench):
    need_two_cores()

    async def simulations(engine, position, legal):
        started = now()
        choice = (await engine.decide(Turn(position, legal, max_think=0.1))).choice
        return None if choice.proven else choice.nodes / (now() - started)

    for word in ("othello", "go:size=9"):
        games = [position_at(word, 10, seed=seed) for seed in range(30)]
        questions = [(Position(word, None, tuple(game.history())), game.legal_moves()) for game in games]
        one, *teams = asyncio.run(measure_all("mcts", word, questions, simulations))
        print(f"{word} for 0.1 s: one worker {statistics.mean(one):,.0f} simulations a second")
        for name, team in zip(TEAMS, teams, strict=True):
            print(f"  {name} {statistics.mean(team):,.0f}: {describe(map(operator.truediv, team, one))}", flush=True)


@benchmark
def cores_strength(bench):
    need_two_cores()
    openings = bench.file("xot_small.txt")
    result = zeitnot.match(
        "default:cores=2", "default", "othello", time="0.02/move", openings=openings, sprt=(0, 40), seed=1
    )
    print(f"Two workers against one: +{result.wins} ={result.draws} -{result.losses}; accepted {result.sprt}")
    print(f"{result.elo:+.0f} Elo, from {result.elo_low:+.0f} to {result.elo_high:+.0f}")
    for name, side in (("two workers", result), ("one worker", result.opponent)):
        faults = ("time_losses", "illegal_moves", "crashes", "late_moves", "fallback_moves")
        print(f"  {name}: " + ", ".join(f"{side[fault]} {fault.replace('_', ' ')}" for fault in faults))
