"""Chess: the move generator against published counts and its peers, and the strength of the search."""

import os
import re
import shlex
import subprocess
from dataclasses import replace

import zeitnot
from tests.benchmarks.bench_engines import find
from tests.benchmarks.support.harness import benchmark, timed
from tests.benchmarks.support.sparring import Side, cpu_time, play_pairs, pruned_as, report_match
from zeitnot import Chess
from zeitnot.bot.formats.files import read_games
from zeitnot.bot.lab.suite import suite
from zeitnot.games.chess.notation.fen import START
from zeitnot.games.kit.perft import perft

OPENINGS = "*8moves*.pgn"
CPU_TIME = cpu_time(0.008)
KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"


def published_counts(bench):
    """Each position, with its counts by depth."""
    for line in bench.file("perft_standard.epd").read_text().splitlines():
        yield line.split(";")[0], re.findall(r";D(\d+) (\d+)", line)
    for entry in bench.file("tricky.perft").read_text().split("\nepd ")[1:]:
        yield entry.splitlines()[0], re.findall(r"^perft (\d+) (\d+)", entry, re.MULTILINE)


@benchmark
def chess_perft_suites(bench):
    import chess

    positions = leaves = 0
    for fen, counts in published_counts(bench):
        try:
            game = Chess.from_position(fen, draws=False)
        except ValueError as error:
            assert not chess.Board(fen).is_valid(), fen
            print(f"refused, and invalid for python-chess too: {error}")
            continue
        for depth, lines in counts:
            assert perft(game, int(depth)) == int(lines), f"{fen} at depth {depth}"
            leaves += int(lines)
        positions += 1
    print(f"{positions} positions match at every depth, {leaves:,} leaves in all")


def python_chess_perft(board, depth):
    if depth == 1:
        return board.legal_moves.count()
    lines = 0
    for move in board.legal_moves:
        board.push(move)
        lines += python_chess_perft(board, depth - 1)
        board.pop()
    return lines


@benchmark
def chess_perft_speed(bench):
    import chess

    for name, fen, depth in (("start", START, 6), ("Kiwipete", KIWIPETE, 5)):
        lines, seconds = timed(perft, Chess.from_position(fen, draws=False), depth)
        peer_lines, peer_seconds = timed(python_chess_perft, chess.Board(fen), depth - 1)
        ours, theirs = lines / seconds, peer_lines / peer_seconds
        print(f"{name}: {ours / 1e6:.0f}M leaves/s; python-chess {theirs / 1e6:.2f}M; {ours / theirs:.0f} times")


def stockfish_perft(fen, depth):
    """The count, and the seconds of CPU time without its start-up."""

    def run(commands):
        before = os.times()
        output = subprocess.run([find("stockfish", "stockfish")], input=commands, capture_output=True, text=True).stdout
        return output, sum(os.times()[2:4]) - sum(before[2:4])

    output, seconds = run(f"position fen {fen}\ngo perft {depth}\n")
    return int(re.search(r"Nodes searched: (\d+)", output)[1]), seconds - run("isready\n")[1]


@benchmark
def chess_perft_stockfish(bench):
    """The best of three runs each, taken in turn."""
    for name, fen, depth in (("start", START, 6), ("Kiwipete", KIWIPETE, 5)):
        game = Chess.from_position(fen, draws=False)
        runs = [(timed(perft, game, depth), stockfish_perft(fen, depth)) for _ in range(3)]
        (lines, seconds), (peer_lines, peer_seconds) = map(min, zip(*runs, strict=True))
        assert lines == peer_lines
        ours, theirs = lines / seconds, lines / peer_seconds
        print(f"{name}: {ours / 1e6:.0f}M leaves/s; Stockfish {theirs / 1e6:.0f}M; ratio {ours / theirs:.2f}")


@benchmark
def chess_tactics(bench):
    result = suite(bench.file("wac.epd"), "chess", movetime=1)
    print(f"At 1 s each: {result.solved} of {result.positions}, {result.nodes / result.seconds:,.0f} nodes/s")
    print("missed:", *(answer["id"] for answer in result.answers if not answer["solved"]))


def play_ethereal(bench, time, games, seed):
    rival = f"uci:{shlex.quote(find('ethereal-chess', 'ethereal-chess'))};Threads=1;Hash=32"
    options = {"openings": bench.file(OPENINGS), "games": games, "clock": "cpu", "workers": 1, "seed": seed}
    options |= {"adjudicate_win": "6,3", "adjudicate_draw": "0.1,8,80"}
    report_match(f"{time} against Ethereal", zeitnot.match("default", rival, "chess", time=time, **options))


@benchmark
def chess_ethereal(bench):
    play_ethereal(bench, "2+0.02", games=400, seed=1)


@benchmark
def chess_ethereal_long(bench):
    play_ethereal(bench, "10+0.1", games=120, seed=2)


def book_openings(bench, count):
    return [record.moves for record in read_games(bench.file(OPENINGS))[:count]]


@benchmark
def chess_evaluation(bench):
    for better, worse in (("default", "classical"), ("classical", "untrained")):
        sides = (Side(f"alphabeta:eval={name}", Chess, **CPU_TIME) for name in (better, worse))
        print(f"eval={better} against eval={worse}:", play_pairs(*sides, book_openings(bench, 50)), flush=True)


@benchmark
def chess_pruning(bench):
    for change in ({"null_moves": False}, {"reduction": 0}, {"futility": 0}, {"extends": False}):
        lesser = pruned_as(Chess, replace(Chess().pruning(), **change))
        sides = (Side("alphabeta", kind, **CPU_TIME) for kind in (Chess, lesser))
        print(f"against {change}:", play_pairs(*sides, book_openings(bench, 25)), flush=True)
