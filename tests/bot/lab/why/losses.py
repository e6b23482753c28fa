"""Sixty real losses of fifteen kinds, whose causes are known. `why` was not written with these agents or faults.

Each kind is a function of a variant, from 0 to 3, and of a folder. Whatever is changed in `why` for the sake of one of
them makes this set a worse measure: replace that kind.
"""

import asyncio
import shlex
import sys
from contextlib import asynccontextmanager
from typing import NamedTuple

import zeitnot
from tests.support.bad_network import Link, sparring_partner
from tests.support.commands import SAMPLES, running, until, write
from tests.support.processes import interpreter
from zeitnot.bot.lab.why.lookup import find_recorded_game
from zeitnot.bot.storage.bot_queries import GameFilter, RecordedGame, list_games, load_recorded_game
from zeitnot.bot.support.tasks import cancel_and_wait

VARIANTS = range(4)
NIM = str(SAMPLES / "nim.py")
LONG_GAMES = ["go:size=7", "othello", "chess", "checkers"]
PLANTED = 77_777  # the nodes that an agent reports with the mistake that it makes on purpose
KINDS = {}


class Loss(NamedTuple):
    recorded: RecordedGame
    words: str = ""  # that a true verdict's summary has
    ply: int | None = None  # that it names


def kind(cause):
    def register(function):
        KINDS[function.__name__] = cause, function
        return function

    return register


def grade(cause, loss, verdict):
    if verdict.cause == cause and loss.words in verdict.summary and loss.ply in (None, verdict.ply):
        return "true"
    return "cannot tell" if verdict.cause == "unknown" else "wrong"


# Through a server


def games_of(folder, **conditions):
    return list_games(GameFilter(name=folder.name, **conditions))


async def recorded_loss(folder):
    return load_recorded_game((await until(lambda: games_of(folder, result="loss"), seconds=90))[0].id)


@asynccontextmanager
async def background(work):
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        await cancel_and_wait([task])


@asynccontextmanager
async def against_random(game, time):
    async with zeitnot.serve(port=0) as server, sparring_partner(server.url, time, game) as ends:
        yield server.url, ends


async def lose_on_server(folder, game, theirs=None, time="30+0.2", depth=6, **ours):
    """Against a search. `theirs` is the server's own game file."""
    async with zeitnot.serve(port=0, game=[theirs] if theirs else []) as server:
        opponent = zeitnot.play(server.url, game=theirs or game, time=time, agent=f"alphabeta:depth={depth}")
        async with background(opponent):
            for _ in range(10):
                if (await zeitnot.play(server.url, game=game, time=time, name=folder.name, games=1, **ours)).losses:
                    break
    return await recorded_loss(folder)


def after_plies(folder, plies):
    return until(lambda: [game for game in games_of(folder, result="unfinished") if len(game.moves) >= plies], 90)


def on_time(ends):
    return until(lambda: any(end["reason"] == "time" for end in ends.values()))


@kind("connection")
async def killed(variant, folder):
    game, time = LONG_GAMES[variant], ["2+5/2", "20/3", "2.5+0.2", "3/move"][variant]
    options = ["--game", game, "--time", time, "--name", folder.name, "--max-think", 0.1]
    async with against_random(game, time) as (url, ends):
        async with running("-q", "play", url, *options):
            await after_plies(folder, 12 - 3 * variant)
        await on_time(ends)
        async with running("-q", "play", url, *options):
            return Loss(await recorded_loss(folder), "not running")


@kind("connection")
async def suspended(variant, folder):
    game, time = LONG_GAMES[variant], ["2+0.1", "2.5/move", "5", "2+1x0.5"][variant]
    options = ["--game", game, "--time", time, "--name", folder.name, "--max-think", 0.1]
    async with against_random(game, time) as (url, ends), running("-q", "play", url, *options) as bot:
        await after_plies(folder, 9 - 2 * variant)
        interpreter(bot).suspend()
        await on_time(ends)
        interpreter(bot).resume()
        return Loss(await recorded_loss(folder))


async def lose_through_link(folder, game, time, meddle):
    async with against_random(game, time) as (url, ends), Link(url, lambda *frame: meddle(*frame, ends)) as link:
        bot = zeitnot.play(link.url, game=game, time=time, name=folder.name, max_think=0.02, workers=1)
        async with background(bot):
            return Loss(await recorded_loss(folder))


@kind("connection")
async def cut_off(variant, folder):
    """From some ply until the game is over, every connection is reset, or goes silent."""

    def meddle(message, link, ends):
        if not ends and any(each.get("ply", 0) >= 14 - 4 * variant for each in link.seen):
            return link.go_silent() if variant % 2 else link.cut()
        return None

    return await lose_through_link(
        folder, LONG_GAMES[variant], ["2+2x0.5", "1.5/move", "30/3", "2+0.2"][variant], meddle
    )


@kind("lag")
async def slow_link(variant, folder):
    def meddle(message, link, ends):
        ply = max(each.get("ply", 0) for each in link.seen)
        delay = [0.15, 0.05 * 1.2**ply, 0.1 + 0.1 * (ply % 3), 0.35 * (ply > 3)][variant]
        link.delay = 0 if ends else delay

    return await lose_through_link(folder, LONG_GAMES[variant], ["2.5", "0.8/move", "40/3", "3+0.2"][variant], meddle)


def nim_with(folder, old, new):
    folder.mkdir(exist_ok=True)
    source = (SAMPLES / "nim.py").read_text()
    assert old in source
    return write(folder, source.replace(old, new), "nim.py")


OTHER_NIMS = [
    ("None if self.stones else", "None if self.stones > 2 else"),
    ("range(1, min(3, self.stones) + 1)", "(1, 3, 5) if count <= self.stones"),
    ("min(3, self.stones)", "min(3 + 3 * (self.stones < 12), self.stones)"),
    ("self.stones, self.taken = stones, []", "self.stones, self.taken = stones + 3, []"),
]


@kind("rules")
async def other_rules(variant, folder):
    theirs = nim_with(folder / "server", *OTHER_NIMS[variant])
    return Loss(await lose_on_server(folder, NIM, theirs, depth=25, agent="alphabeta:depth=25"))


@kind("unknown")
async def edited_game(variant, folder):
    game = nim_with(folder, "", "")
    recorded = await lose_on_server(folder, game, NIM, depth=25, agent="random")
    nim_with(
        folder, *[OTHER_NIMS[3], ("str(count)", "f'x{count}'"), ("stones: int", "heap: int"), ("(Game)", "")][variant]
    )
    return Loss(recorded, "has changed")


@kind("budget")
async def no_time(variant, folder):
    game, agent = [("checkers", "mcts"), ("othello", "default"), ("chess", "minimax"), ("connect4", "mcts")][variant]
    limits = [{"max_think": 0.002}, {"max_think": 0.0003}, {"max_think": 0.004}, {"time": "0.012/move"}][variant]
    return Loss(await lose_on_server(folder, game, agent=agent, depth=8, **limits))


@kind("agent")
async def dying_agent(variant, folder):
    trouble = [
        "os.kill(os.getpid(), 9)",
        "return input()",
        "re.match('(a+)+b', 'a' * 60)",
        "return (move for move in [])",
    ][variant]
    source = f"""
        import os, re
        def choose(game, seconds):
            if len(game.history()) >= 3:
                {trouble}
            return game.legal_moves()[0]
    """
    game = ["othello", "connect4", "checkers", "chess"][variant]
    return Loss(await lose_on_server(folder, game, time="6+0.1", agent=write(folder, source)))


# In a match's file


async def lose_in_match(folder, game, agent, opponent="alphabeta:depth=6", wanted=lambda recorded: True, **options):
    rules = game if game.endswith(".py") else None
    for seed in range(10):
        match = {"game": game, "games": 2, "seed": seed, "workers": 1} | options
        result = await asyncio.to_thread(zeitnot.match, agent, opponent, **match)
        for seat, number in enumerate((1, 2)):
            recorded = find_recorded_game(f"{result.saved}#{number}", rules)
            if (recorded.game.result, recorded.game.seat) == ("loss", seat) and wanted(recorded):
                return recorded
    raise AssertionError(f"{folder.name} never lost")


def searcher(folder, depth, twist):
    """A search to that depth. `twist` may act on `best`, on `self.turns`, and on the `losing` moves, if others hold."""
    source = f"""
        import copy, os, time
        from zeitnot import Choice
        from zeitnot.bot.search.alphabeta.search import AlphaBeta
        from zeitnot.games.kit.control import Control

        def search(game, depth):
            return AlphaBeta(depth=depth).search(copy.deepcopy(game), Control())

        def losing_moves(game, best):
            for move in game.legal_moves() if best.proven != "loss" else ():
                game.play(move)
                reply = search(game, {min(depth, 3) if depth < 9 else depth}) if game.result() is None else None
                game.undo()
                if reply and (reply.proven == "win" or (game.name == "chess" and (reply.score or 0) > 7)):
                    yield move

        class Agent:
            def __init__(self):
                self.turns, self.done = 0, False

            def once(self):
                first, self.done = not self.done, True
                return first

            def choose(self, game, seconds):
                self.turns += 1
                best = search(game, {depth})
                losing = list(losing_moves(game, best))
                is_crux = losing and len(losing) == len(game.legal_moves()) - 1
                blunder = losing and Choice(losing[-1], nodes={PLANTED})
                {twist}
                yield best
    """
    return write(folder, source)


def lines(*statements):
    return f"\n{' ' * 16}".join(statements)


@kind("agent")
async def forfeit(variant, folder):
    trouble = ["import torch_hub", "os._exit(0)", "yield game.legal_moves(); return", "raise KeyboardInterrupt"][
        variant
    ]
    agent = searcher(folder, 1, f"if self.turns == {7 - 2 * variant}: {trouble}")
    options = {"time": "60+1", "on_fault": "forfeit"}
    recorded = await lose_in_match(
        folder, ["othello", "checkers", "chess", "connect4"][variant], agent, "random", **options
    )
    return Loss(recorded, ply=len(recorded.game.moves))


@kind("agent")
async def sleeper(variant, folder):
    nap = ["0.004 * 2**self.turns", "seconds + 0.2", "0.1 * len(game.legal_moves())", "99 * (self.turns > 2)"][variant]
    agent = searcher(folder, 1, f"time.sleep({nap})")
    options = {"time": ["3", "10/1.5", "1+1x0.3", "0.3/move"][variant], "on_fault": "forfeit"}
    options["clock"] = "cpu" if variant == 3 else "wall"
    return Loss(await lose_in_match(folder, "othello", agent, "random", **options))


@kind("agent")
async def flaky_evaluation(variant, folder):
    trouble = ["return 'even'", "return [1, 2]", "game.undo()", "raise StopIteration"][variant]
    source = f"""
        import random
        def evaluate(game):
            if random.random() < {[0.03, 0.04, 0.02, 0.008][variant]}:
                {trouble}
            return game.evaluate()
    """
    game, agent = ["checkers", "connect4", "connect4", "othello"][variant], f"{write(folder, source)}:depth=6"
    return Loss(await lose_in_match(folder, game, agent, "alphabeta:depth=4"))


SOLVED = [("tictactoe", 9, 9), (NIM, 25, 25), ("connect4", 8, 4), ("connect4", 6, 3)]  # with the two depths


@kind("agent")
async def one_crash_at_the_crux(variant, folder):
    """It is the stronger side, and fails once, where only one move holds."""
    game, ours, theirs = SOLVED[variant]
    trouble = ["yield None; return", "best.move.nothing", "raise MemoryError", "max([])"][variant]
    agent = searcher(folder, ours, f"if is_crux and self.turns > 1 and self.once(): {trouble}")

    def failed(recorded):
        return any(move.fault for move in recorded.moves)

    options = {"opening_plies": 0 if variant < 2 else 2, "time": "600"}
    recorded = await lose_in_match(folder, game, agent, f"alphabeta:depth={theirs}", failed, **options)
    return Loss(recorded, ply=next(move.ply for move in recorded.moves if move.fault))


async def lose_by_blunder(folder, game, ours, theirs, *twist):
    def planted(recorded):
        return [move.ply for move in recorded.moves if move.nodes == PLANTED]

    blunder = "if blunder and self.turns > 1 and self.once(): yield blunder; return"
    agent = searcher(folder, ours, lines(blunder, *twist))
    options = {"opening_plies": 2 if game in ("chess", "connect4") else 0, "time": "600"}
    recorded = await lose_in_match(folder, game, agent, f"alphabeta:depth={theirs}", planted, **options)
    return Loss(recorded, ply=planted(recorded)[0])


@kind("bad_move")
async def blunder(variant, folder):
    game, ours, theirs = [*SOLVED[:3], ("chess", 5, 3)][variant]
    resigns = "if game.name == 'chess' and (best.score or 0) < -6: yield 'resign'; return"
    return await lose_by_blunder(folder, game, ours, theirs, resigns)


@kind("bad_move")
async def blunder_beside_a_harmless_fault(variant, folder):
    """The fault follows the right answer, or comes when the game is already lost."""
    game, ours, theirs = [SOLVED[1], SOLVED[1], SOLVED[2], SOLVED[3]][variant]
    early = "if self.turns == 1: yield best; yield 'no such move'; return"
    late = "if self.turns == 3 and self.done: round(None)"
    return await lose_by_blunder(folder, game, ours, theirs, late if variant == 1 else early)


@kind("agent")
async def failing_engine(variant, folder):
    trouble = ["move = '(none)'", "os.abort()", "time.sleep(0.7)", "os.close(1)"][variant]
    source = f"""
        import os, sys, time, chess
        board = chess.Board()
        for line in sys.stdin:
            word, *rest = line.split()
            if word in ("uci", "isready"):
                print("uciok" if word == "uci" else "readyok", flush=True)
            elif word == "position":
                board = chess.Board()
                for move in rest[rest.index("moves") + 1 :] if "moves" in rest else ():
                    board.push_uci(move)
            elif word == "go":
                move = next(iter(board.legal_moves))
                if board.ply() >= {9 - 2 * variant}:
                    {trouble}
                print("bestmove", move, flush=True)
            elif word == "quit":
                break
    """
    agent = f"uci:{shlex.join([sys.executable, write(folder, source, 'engine.py')])}"
    options = {"time": "3+0.05", "on_fault": "fallback" if variant % 2 == 0 else "forfeit", "opening_plies": 0}
    return Loss(await lose_in_match(folder, "chess", agent, "alphabeta:depth=4", **options))
