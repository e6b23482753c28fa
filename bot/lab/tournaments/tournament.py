"""`tournament`: many agents, of which some may be broken."""

import sys
from collections.abc import Sequence

from zeitnot.bot.formats.notes.model import ClockKind
from zeitnot.bot.lab.matches.adjudication import RuleLike
from zeitnot.bot.lab.matches.driver import check_memory, isolated, run_settings
from zeitnot.bot.lab.matches.models import DEFAULT_MEMORY, OnFault
from zeitnot.bot.lab.matches.openings import OpeningOrder, Openings
from zeitnot.bot.lab.tournaments.lineup import Agents, read_lineup
from zeitnot.bot.lab.tournaments.pairings import Format
from zeitnot.bot.lab.tournaments.plan import OnProgress, plan_for
from zeitnot.bot.lab.tournaments.report.earlier import EarlierRun
from zeitnot.bot.lab.tournaments.report.folder import report_path
from zeitnot.bot.lab.tournaments.report.stored import rules_of
from zeitnot.bot.lab.tournaments.result import TournamentResult as TournamentResult
from zeitnot.bot.lab.tournaments.run import TournamentRun
from zeitnot.bot.objects.words import GameLike, game_start
from zeitnot.bot.support.blocking import run_blocking
from zeitnot.bot.support.output_files import output_path
from zeitnot.games.kit.build import say_once
from zeitnot.games.loading.spec import parse_game
from zeitnot.games.loading.text_files import StrPath, typed_path


def tournament(
    agents: Agents,
    game: GameLike = "othello",
    *,
    submissions: bool = False,
    against: Agents = (),
    format: Format = "round-robin",
    rounds: int | None = None,
    games: int = 2,
    time: str | float | None = None,
    time_b: str | float | None = None,
    clock: ClockKind = "wall",
    position: str | None = None,
    moves: str | Sequence[str] = (),
    openings: StrPath | None = None,
    opening_plies: int | None = None,
    opening_order: OpeningOrder = "random",
    max_plies: int | None = None,
    adjudicate_win: RuleLike | None = None,
    adjudicate_draw: RuleLike | None = None,
    on_fault: OnFault = "forfeit",
    isolate: bool = False,
    memory: int = DEFAULT_MEMORY,
    load_time: float = 20.0,
    workers: int | None = None,
    cluster: str | None = None,
    save: StrPath | None = None,
    log: StrPath | None = None,
    csv: StrPath | None = None,
    report: StrPath | None = None,
    dry_run: bool = False,
    fresh: bool = False,
    seed: int | None = None,
    on_progress: OnProgress | None = None,
) -> TournamentResult:
    """`agents` are agents and folders of .py files, or a dictionary of agents by name. Each pairing plays `games`.

    With `submissions`, a folder or a zip is a class's download. With `against`, every entrant plays those agents
    and no other, and the games in an earlier `report` stand. In a gauntlet, the first agent plays all the others.
    Each process gets `memory` MB, and `load_time` seconds to import its file. `on_progress` gets how many games are
    done, and of how many.
    """
    word, position, moves = game_start(game, position, moves)
    spec = parse_game(word)
    check_memory(memory)
    if memory != DEFAULT_MEMORY and sys.platform != "linux":
        say_once("Only Linux can limit an entrant's memory, so here --memory has no effect.")
    if not 0 < load_time <= 3600:
        raise ValueError(f"the load time must be more than 0 and at most 3600 seconds, not {load_time}")
    games_path, csv_path = (None if file is None else output_path(file) for file in (save, csv))
    outputs = [typed_path(file) for file in (save, log, csv) if file is not None]
    report_folder = None if report is None else report_path(report, outputs)
    book = Openings(spec, openings, opening_plies, position, moves, order=opening_order)
    teachers = [*outputs, report_folder, None if openings is None else typed_path(openings)]
    lineup = read_lineup(agents, against, submissions, spec.path, teachers, format == "gauntlet")
    if time_b is not None and format != "gauntlet" and not lineup.baselines:
        raise ValueError(
            "time-b is the clock of a gauntlet's entrants but the first, or with --against, of the baselines"
        )
    settings = run_settings(
        spec,
        time,
        on_fault,
        lineup.words,
        max_plies,
        time_b=time_b,
        clock=clock,
        adjudicate_win=adjudicate_win,
        adjudicate_draw=adjudicate_draw,
        log=log,
        names=lineup.player_names,
    )
    own_folders = tuple(str(entry.folder) for entry in lineup.entrants if entry.folder)
    limits = {"memory": memory, "load_time": load_time, "own_folders": own_folders, "keep_output": report is not None}
    settings = settings.model_copy(update=limits)
    if isolate:
        settings = isolated(settings, lineup.words)

    earlier = None
    if report_folder:
        earlier = EarlierRun(report_folder, rules_of(settings, book, lineup.baselines, games, rounds), seed, fresh)
        lineup, seed = earlier.join(lineup), earlier.seed
    lineup.check_size()
    if lineup.baselines:
        settings = settings.model_copy(update={"first_with_time_b": len(lineup.entrants)})
    run = TournamentRun(lineup, plan_for(format, lineup, rounds, games, submissions), settings, book, earlier)
    if dry_run:
        return run_blocking(run.dry_run(workers, cluster))
    return run_blocking(run.play(workers, cluster, seed, fresh, games_path, csv_path, on_progress))
