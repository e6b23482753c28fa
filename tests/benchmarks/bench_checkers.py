"""Checkers: the speed of the rules and the search, and the strength of its play."""

import importlib.util
import json
import random
import statistics
import tempfile
from pathlib import Path

import zeitnot
from tests.benchmarks.support.harness import LeftOutError, benchmark, timed
from tests.benchmarks.support.odds import RIVAL_TIME, noted_referees
from tests.benchmarks.support.sparring import Side, cpu_time, play_pairs, pruned_as, report_match
from zeitnot import Checkers
from zeitnot.bot.formats.files import write_games
from zeitnot.bot.formats.record import GameRecord
from zeitnot.bot.search.alphabeta.search import AlphaBeta
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.perft import perft
from zeitnot.games.loading.spec import parse_game

CPU_TIME = cpu_time(0.003)


def openspiel_perft(state, depth):
    """A further hop of the same capture is no new ply."""
    if depth == 0:
        return 1
    children = map(state.child, state.legal_actions())
    return sum(openspiel_perft(child, depth - (child.current_player() != state.current_player())) for child in children)


def finish(game, searches):
    while game.result() is None:
        game.play(searches[game.to_move()].search(game.copy(), Control()).move)
    return game.result()


def ballot(bench, count=None):
    """The three-move openings that tournaments play, in a seeded order."""
    names = json.loads(bench.file("3move_english.json").read_text())["standard"]
    return [name.split()[1:] for name in random.Random(1).sample(names, count or len(names))]


@benchmark
def checkers_speed(bench):
    import pyspiel

    lines, seconds = timed(perft, Checkers(draws=False), 11)
    peer_lines, peer_seconds = timed(openspiel_perft, pyspiel.load_game("checkers").new_initial_state(), 7)
    assert (lines, peer_lines) == (85_242_128, 179_740)
    speed, peer_speed = lines / seconds, peer_lines / peer_seconds
    print(f"perft: {speed:,.0f} leaves/s; OpenSpiel from Python {peer_speed:,.0f}; ratio {speed / peer_speed:.0f}")
    choice, seconds = timed(AlphaBeta(nodes=5_000_000).search, Checkers(), Control())
    print(f"alpha-beta: {choice.nodes / seconds:,.0f} nodes/s, depth {choice.depth}")


@benchmark
def checkers_evaluation(bench):
    for worse in ("classical", "untrained"):
        sides = (Side(word, Checkers, **CPU_TIME) for word in ("alphabeta", f"alphabeta:eval={worse}"))
        print(f"against eval={worse}:", play_pairs(*sides, ballot(bench, 30)), flush=True)


@benchmark
def checkers_pruning(bench):
    sides = (Side("alphabeta", kind, **CPU_TIME) for kind in (Checkers, pruned_as(Checkers, None)))
    print("against no pruning:", play_pairs(*sides, ballot(bench, 30)))


@benchmark
def checkers_samuel(bench, pairs=50, seconds=0.05):
    if not importlib.util.find_spec("samuel"):
        raise LeftOutError("needs samuel, from PyPI")
    rival = f"{Path(__file__).parent / 'support' / 'samuel_agent.py'}:limit={seconds}"
    spec = parse_game("checkers")
    records = (GameRecord("checkers", spec.create(moves=moves).history()) for moves in ballot(bench, pairs))
    with tempfile.TemporaryDirectory() as folder, noted_referees() as matches:
        (openings := Path(folder, "ballot.pdn")).write_text(write_games(records))
        options = {"openings": openings, "games": 2 * pairs, "workers": 1, "seed": 1, "fresh": True}
        result = zeitnot.match("default", rival, "checkers", time=f"{seconds}/move", time_b=RIVAL_TIME, **options)
    report_match(f"{seconds}/move against Samuel", result)
    for name in ("default", rival):
        plies = (ply for match in matches for ply in match.plies if match.players[ply.seat] == name)
        used = [ply.used_ms for ply in plies if ply.used_ms is not None]
        print(f"  {Path(name).name}: {statistics.fmean(used):.0f} ms a move, {max(used)} at most")


@benchmark
def checkers_endings(bench):
    rng = random.Random(1)
    searches = [AlphaBeta(nodes=30_000)] * 2
    for kings in (2, 3, 4):
        won = 0
        for _ in range(20):
            black = ",".join(f"K{number}" for number in rng.sample(range(1, 13), kings))
            white = ",".join(f"K{number}" for number in rng.sample(range(21, 33), kings - 1))
            won += finish(Checkers.from_position(f"B:W{white}:B{black}"), searches) == 1
        print(f"{kings} kings against {kings - 1} at 30,000 nodes: {won} of 20 won")
