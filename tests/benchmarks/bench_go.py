"""Go against GNU Go: strength, speed, and the judging of dead stones."""

import os
import shutil
from collections import Counter

from tests.benchmarks.support.go_match import FAULTS, play_pairs
from tests.benchmarks.support.harness import LeftOutError, benchmark, timed
from tests.support.gnugo import GnuGo
from tests.support.sekis import DEAD_SHAPES, SEKIS, board_of, gnu_go_status, images
from zeitnot import Go
from zeitnot.bot.lab.elo import estimate
from zeitnot.bot.search.mcts.search import MonteCarlo
from zeitnot.games.kit.control import Control

PAIRS = 10


def gnu_go_path():
    path = shutil.which("gnugo", path=os.pathsep.join([os.environ["PATH"], "/usr/games"]))
    if not path:
        raise LeftOutError("needs the package gnugo")
    return path


def gnu_go(*options):
    return GnuGo(gnu_go_path(), "--positional-superko", "--never-resign", *options)


def play(game, rival, seat, choose):
    """One game in which `choose(game)` plays the seat, and GNU Go the other."""
    rival.start(game.size, game.komi)
    while game.result() is None:
        colour = "bw"[game.to_move()]
        if game.to_move() == seat:
            move = choose(game.copy())
            rival.ask(f"play {colour} {move}")
        else:
            [move] = rival.ask(f"genmove {colour}")
        game.play(move)
    return game


@benchmark
def go_dead_stones(bench, games=50):
    """The games are against a weak search, which leaves many dead stones behind."""
    both = either = same = 0
    for number in range(games):
        search = MonteCarlo(nodes=60)
        with gnu_go("--level", "1", "--seed", str(number + 1)) as rival:
            game = play(
                Go(size=9, dead="agreed"),
                rival,
                number % 2,
                lambda game, search=search, seed=number: search.search(game, Control(seed=seed)).move,
            )
            rival.ask("level 10")
            theirs, ours = set(rival.ask("final_status_list dead")), set(game.dead_stones())
        both, either, same = both + len(ours & theirs), either + len(ours | theirs), same + (ours == theirs)
        if ours != theirs:
            print(f"{game.position()}: only ours {sorted(ours - theirs)}, only GNU Go's {sorted(theirs - ours)}")
    print(f"9x9: agreed on {both} of the {either} stones that either calls dead ({both / either:.1%})")
    print(f"and on all of them in {same} of {games} games")


@benchmark
def go_sekis(bench):
    """Each shape in its eight orientations, and in both colours."""
    with gnu_go() as oracle:
        for kind, shapes in (("sekis", SEKIS), ("dead shapes", DEAD_SHAPES)):
            boards = [board for rows in shapes.values() for board in images(board_of(rows))]
            ours = [set(Go.from_position(f"{board} X").dead_stones()) for board in boards]
            same = sum(dead == gnu_go_status(oracle, board, "dead") for board, dead in zip(boards, ours, strict=True))
            print(f"{kind}: the same dead stones as GNU Go in {same} of {len(boards)} positions")


@benchmark
def go_speed(bench):
    for size, simulations in ((9, 20000), (13, 10000), (19, 5000)):
        choice, seconds = timed(MonteCarlo(nodes=simulations).search, Go(size=size), Control())
        print(f"{size}x{size}, from the start: {choice.nodes / seconds:,.0f} simulations/s")


@benchmark
def go_large_board(bench):
    """Each pair has a seed of its own, for its opening and for GNU Go."""
    played = (play_pairs(gnu_go_path(), 19, "1/move", 1, seed) for seed in range(1, PAIRS + 1))
    report_strength(19, sum(played, Counter()))


@benchmark
def go_strength(bench):
    for size, pairs in ((9, 12), (13, 1)):
        report_strength(size, play_pairs(gnu_go_path(), size, "0.3/move", pairs, seed=1))


def report_strength(size, counts):
    pairs = [counts[f"pairs {halves}"] for halves in range(5)]
    found = estimate(pairs)
    low = 0.0 if found.elo_low is None else 1 / (1 + 10 ** (-found.elo_low / 400))
    high = 1.0 if found.elo_high is None else 1 / (1 + 10 ** (-found.elo_high / 400))
    print(f"{size}x{size} against level 10: {counts['wins']} of {counts['games']} won, pairs {pairs}")
    print(f"  score {found.score:.1%}, and with 95% confidence from {low:.0%} to {high:.0%}")
    ours, theirs = (counts[f"{side} ms"] / counts[f"{side} moves"] / 1000 for side in ("our", "their"))
    simulations = counts["simulations"] / counts["our moves"]
    print(f"  a move: ours {ours:.2f} s and {simulations:,.0f} simulations, theirs {theirs:.2f} s")
    for key in FAULTS:
        print(f"  {key}: ours {counts[key]}, theirs {counts[f'their {key}']}")
    print(f"  would have resigned {counts['rightly resigned']} lost games and {counts['wrongly resigned']} won ones")
