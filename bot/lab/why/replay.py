"""Repeats a recorded turn, after the turns that the agent had before it in that game."""

import asyncio
import contextlib
import functools
import math
from collections.abc import Callable
from dataclasses import replace

from zeitnot.bot.engine.agents.files import named_files
from zeitnot.bot.engine.agents.loading import AGENT_NAMES
from zeitnot.bot.engine.budget import Budget
from zeitnot.bot.engine.engine import Engine
from zeitnot.bot.engine.isolation.entrant_process import EntrantProcess
from zeitnot.bot.engine.isolation.launch import EntrantSetup
from zeitnot.bot.engine.turn import Decision, Turn
from zeitnot.bot.engine.workers.pool import START_SECONDS
from zeitnot.bot.engine.workers.process import Confinement
from zeitnot.bot.formats.reference import split_reference
from zeitnot.bot.lab.analysis import Analysis, as_analysis, question_in
from zeitnot.bot.lab.matches.models import MAX_MEMORY
from zeitnot.bot.lab.submission_store import submission_of
from zeitnot.bot.lab.why.lookup import find_recorded_game
from zeitnot.bot.storage.bot_queries import RecordedGame, StoredMove
from zeitnot.bot.support.shell import replay_command, turn_replay_command
from zeitnot.games.loading.position import Position
from zeitnot.games.loading.quoting import quote
from zeitnot.games.loading.spec import parse_game

PLAYER = "replay"
GRACE_SECONDS = 5.0  # added to the limit of a turn that was in time, so that it is on a slower machine too
FAULT_TIME_FACTOR = 3  # times as long as in the game, for a search to come to the same fault
POLL_SECONDS = 0.01

OnReplayProgress = Callable[[int, int], None]  # how many of the earlier turns have been repeated, and of how many


def command_for(recorded: RecordedGame, ply: int, other_agent: str = "default") -> str:
    """The command that repeats that turn. `other_agent` stands in if the record names none."""
    game, move = recorded.game, recorded.our_move(ply)
    if game.id and move and game.agent and (move.fault or not _is_built_in(game.agent)):
        return turn_replay_command(game.game_word, game.agent, move.seed, f"{game.id}@{ply}")
    # A built-in search remembers nothing that matters, and a game without an id is stored nowhere.
    words = []
    if move and game.agent:
        words += ["--seed", str(move.seed)]
        if move.nodes:
            words += ["--nodes", str(move.nodes)]
        elif move.budget:
            words += ["--movetime", f"{move.budget:.3g}"]
    position = Position(game.game_word, game.start, game.moves[:ply], move.view if move else None)
    return replay_command(position, game.agent or other_agent, *words)


def find_turn(reference: str, game: str | None = None) -> tuple[RecordedGame, StoredMove]:
    """`reference` is `ID@PLY` or `FILE#NUMBER@PLY`. The game is seen from the side whose turn that was."""
    name, ply = reference.rpartition("@")[0], split_reference(reference)[2]
    if ply is None:
        raise ValueError(f"a turn to replay is written ID@PLY or FILE#NUMBER@PLY, not {reference!r:.80}")
    recorded = find_recorded_game(name, game)
    for side in (recorded, recorded.turned()):
        if move := side.our_move(ply):
            if game and not side.game.server:
                return side, move  # a file has been read by those rules
            return side._replace(game=replace(side.game, game_word=parse_game(game or side.game.game_word).word)), move
    raise ValueError(f"{name} has no record of a turn at ply {ply}")


async def replay_turn(
    recorded: RecordedGame,
    move: StoredMove,
    agent: str | None = None,
    seed: int | None = None,
    on_progress: OnReplayProgress = lambda done, total: None,
) -> Analysis:
    """By the agent that played, unless another is given. `seed` is for this turn only. A fault raises ValueError."""
    game, earlier = recorded.game, _earlier_turns(recorded, move.ply)
    if agent is None and not game.server and not _is_built_in(game.agent):
        named = f", such as the one that it names: --agent {quote(game.agent)}" if game.agent else ""
        raise ValueError(f"a file never chooses code to run, so give the agent{named}")
    word = agent or game.agent
    confinement = _scratch_copy_for(word, game.game_word)
    async with Engine(word, [game.game_word], log_faults=False, confinement=confinement) as engine:
        turn = _turn_like(engine, recorded, move if seed is None else replace(move, seed=seed))
        await engine.set_up_game(turn)
        for done, each in enumerate(earlier):
            on_progress(done, len(earlier))
            await _decide(engine, _turn_like(engine, recorded, each))
        decision = await _decide(engine, replace(turn, search_forced=True))
    if decision.fault and decision.fault.kind == "late":
        raise ValueError(f"{engine.agent} failed in the position {turn.position}\n{decision.fault.detail}")
    return as_analysis(engine, turn.position, decision)


def _scratch_copy_for(agent: str, game: str) -> Confinement | None:
    """A submission finds its data files only in a copy of its folder, as in the contest."""
    if (folder := submission_of(agent)) is None:
        return None
    setup = EntrantSetup(agent, game, MAX_MEMORY, folder)
    return Confinement(setup.memory, new_process=functools.partial(EntrantProcess, setup))


def _is_built_in(agent: str) -> bool:
    return agent.partition(":")[0] in AGENT_NAMES and not named_files(agent) and ".py" not in agent.lower()


def _earlier_turns(recorded: RecordedGame, ply: int) -> list[StoredMove]:
    """Those that the agent was asked about, since its process was last started."""
    first = max((each.ply for each in recorded.incidents if each.kind == "restart" and each.ply <= ply), default=0)
    turns: list[StoredMove] = []
    for move in (move for move in recorded.moves if first <= move.ply < ply):
        is_from_book = recorded.game.server and not move.thinking
        had_no_worker = move.fallback and not move.fault
        if move.fault == "crash":
            turns.clear()
        elif not (is_from_book or had_no_worker):
            turns.append(move)
    return turns


def _turn_like(engine: Engine, recorded: RecordedGame, move: StoredMove) -> Turn:
    """With the seed of that turn, and with limits under which the agent does as it did."""
    game, spec = recorded.game, parse_game(recorded.game.game_word)
    moves = game.moves[: move.ply] if move.view is None else ()
    place = Position(spec.word, game.start, moves)
    position, legal = question_in(place, spec.create(game.start, moves), move.view, move.seed)
    turn = engine.new_turn(position, legal, PLAYER, seed=move.seed)
    is_search = engine.traits.search != "choose"
    if is_search and move.nodes and not move.fault and engine.traits.search != "gtp":
        if engine.traits.stops_by_itself and _was_unhurried(move):
            return turn
        return replace(turn, max_think=math.inf, nodes=move.nodes)
    if move.budget is None:
        return turn
    soft = max(0.0, move.budget - move.waiting)
    if engine.traits.outside and move.clock and soft >= move.clock:  # it had the whole clock to spend as it liked
        soft = move.thinking
    if is_search and move.fault not in (None, "late"):
        return replace(turn, max_think=max(soft, FAULT_TIME_FACTOR * move.thinking))
    if move.hard_limit is None:
        return replace(turn, max_think=soft)
    hard = max(0.0, move.hard_limit - move.waiting)
    if move.fault == "late":
        return replace(turn, max_think=math.inf, budget=Budget(soft, hard if move.move else max(hard, move.thinking)))
    offered = min(soft, 0.8 * hard)  # as `choose` was told
    limits = Budget(offered, max(hard, move.thinking) + GRACE_SECONDS)
    return replace(turn, max_think=math.inf, budget=limits, hurry_after=hard)


def _was_unhurried(move: StoredMove) -> bool:
    """Whether a search with a limit of its own came to that limit before the clock stopped it."""
    return move.budget is None or move.thinking + move.waiting < move.budget / 2


async def _decide(engine: Engine, turn: Turn) -> Decision:
    """It returns once the worker has stopped, or has written its stack to the log and been replaced."""
    decision = await engine.decide(replace(turn, arrived=engine.now()))
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(START_SECONDS):
            while not engine.is_settled:
                await asyncio.sleep(POLL_SECONDS)
    return decision
