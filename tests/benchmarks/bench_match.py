"""What `match` costs beside the agents' own thinking, and how it scales. Both need a quiet machine."""

import asyncio
import contextlib
import itertools
import random
import shutil
import statistics
import subprocess
import sys
import time

import zeitnot
from tests.benchmarks.support.harness import LeftOutError, StolenCpu, benchmark
from zeitnot.bot.engine.engine import Engine
from zeitnot.bot.lab.matches.driver import isolated, run_settings
from zeitnot.bot.lab.matches.models import ScheduledGame
from zeitnot.bot.lab.matches.one_game import Entrant, play_out
from zeitnot.bot.lab.matches.openings import Opening
from zeitnot.bot.lab.matches.runner import LocalRunner
from zeitnot.bot.referee.match import Match
from zeitnot.bot.support.cores import usable_cores
from zeitnot.games.loading.spec import parse_game
from zeitnot.protocol.clock import TimeControl


async def harness_costs(game, games):
    """From one move's question to the next one's, less the search."""
    spec, rng, costs, log = parse_game(game), random.Random(1), [], []

    class Stopwatch(Engine):
        async def decide(self, turn):
            asked, decision = time.perf_counter(), await super().decide(turn)
            log.append((asked, decision.searching, len(turn.legal) > 1))
            return decision

    async with Stopwatch("greedy", [spec.word]) as first, Stopwatch("greedy", [spec.word]) as second:
        for number in range(games):
            match = Match(str(number), spec, TimeControl.parse("60+1"), ["a", "b"], rng=rng)
            await play_out(match, [Entrant(first), Entrant(second)], rng, run_settings(spec, None, "fallback"))
            costs += [after[0] - move[0] - move[1] for move, after in itertools.pairwise(log) if move[2]]
            log.clear()
    return costs


@benchmark
def match_overhead(bench):
    stolen = StolenCpu()
    for game in ("othello", "chess"):
        costs = asyncio.run(harness_costs(game, 50))
        median, worst = statistics.median(costs), statistics.quantiles(costs, n=100)[-1]
        print(f"{game}: {1000 * median:.2f} ms a move at the median, {1000 * worst:.2f} at p99, of {len(costs)} moves")
    print(stolen)


async def seconds_per_move(rounds):
    """Of whole games between warm agents. The kinds of worker take turns, so that a change of load falls on all."""
    agents, plain = ("greedy", "greedy"), run_settings(parse_game("othello"), "60+1", "forfeit")
    kinds = {
        "plain": plain,
        "suspended": plain.model_copy(update={"memory": 1024}),
        "isolated": isolated(plain, agents),
    }
    costs = {kind: [] for kind in kinds}
    async with contextlib.AsyncExitStack() as stack:
        runners = {kind: await stack.enter_async_context(LocalRunner(settings, 1)) for kind, settings in kinds.items()}
        for number in range(1 + rounds):
            for kind, runner in runners.items():
                started = time.perf_counter()
                game = await runner.play(ScheduledGame(number=number, agents=agents, opening=Opening(None, ()), seed=0))
                costs[kind].append((time.perf_counter() - started) / len(game.moves))
    return {kind: seconds[1:] for kind, seconds in costs.items()}  # the first game starts the workers


@benchmark
def isolation_overhead(bench):
    if not shutil.which("bwrap"):
        raise LeftOutError("needs bubblewrap")
    stolen = StolenCpu()
    for kind, costs in asyncio.run(seconds_per_move(50)).items():
        print(f"{kind}: {1000 * statistics.mean(costs):.2f} ms a move, over {len(costs)} games")
    print(stolen)


@benchmark
def match_scaling(bench):
    if usable_cores() < 2:
        raise LeftOutError("needs two cores")
    stolen, agent = StolenCpu(), "alphabeta:nodes=50000"
    matches, controls = {1: 0.0, 2: 0.0}, {1: 0.0, 2: 0.0}
    for workers in (1, 2, 2, 1):
        started = time.perf_counter()
        zeitnot.match(agent, agent, "othello", games=20, workers=workers, seed=1)
        matches[workers] += time.perf_counter() - started
        controls[workers] += bare_searches(workers)
    print(f"40 games, start-up included: {matches[1]:.1f} s on one core and {matches[2]:.1f} s on two")
    print(
        f"{matches[1] / matches[2]:.2f} times the games; bare searches gain {controls[1] / controls[2]:.2f}; {stolen}"
    )


def bare_searches(processes):
    """The seconds for a fixed amount of search with no harness, which shows what the machine's second core is worth."""
    started = time.perf_counter()
    code = f"""
from zeitnot import Othello
from zeitnot.bot.search.alphabeta.search import AlphaBeta
from zeitnot.games.kit.control import Control
for _ in range({300 // processes}):
    AlphaBeta(nodes=50000).search(Othello(), Control())
"""
    for process in [subprocess.Popen([sys.executable, "-P", "-c", code]) for _ in range(processes)]:
        process.wait()
    return time.perf_counter() - started
