"""`solve` on games with cycles."""

import functools
import math
import random
import subprocess

import pytest

import zeitnot
from tests.bot.search.sample_games import Endless, KeyedNim, Nim
from tests.support.commands import SAMPLES, ZEITNOT, run, write
from tests.support.processes import INTERRUPTIBLE, interrupt
from zeitnot.bot.lab import solving
from zeitnot.bot.search.cycles import find_cycle
from zeitnot.bot.search.exact import ExactSearch, solve_exactly
from zeitnot.bot.search.position_graph import PositionGraph
from zeitnot.games.kit.control import Control
from zeitnot.games.loading.spec import parse_game

MORRIS, MAZE = SAMPLES / "morris.py", SAMPLES / "maze.py"


def backward_analysis(seats, children, payoffs):
    """Seat 0's payoff and the plies that it takes, for each position. Round n has the game drawn after n plies."""
    values = {position: (payoffs.get(position, 0), 0) for position in seats}
    for plies in range(1, 10 * len(seats)):
        best = {
            position: (min if seats[position] else max)(values[child][0] for child in children[position])
            for position in seats
            if position not in payoffs
        }
        changed = {position: (value, plies) for position, value in best.items() if value != values[position][0]}
        if not changed:
            return values
        values |= changed
    raise AssertionError("it does not settle")


def by_listing(game):
    graph = PositionGraph(game, Control(), 100_000)
    assert graph.extend(math.inf)
    return graph.best_without_chance()


@pytest.mark.parametrize("repetition", [2, 3])
def test_every_position_of_a_maze_has_the_value_of_a_backward_analysis_and_a_move_that_makes_progress(repetition, size):
    seen = set()
    for seed in range(size(15, soak=500)):
        spec = parse_game(f"{MAZE}:seed={seed},repetition={repetition}")
        maze = spec.create()
        values = backward_analysis(dict(enumerate(maze.seats)), maze.doors, maze.payoffs)
        for room in set(values) - set(maze.payoffs):
            (value, plies), sign = values[room], -1 if maze.seats[room] else 1
            move, score = by_listing(spec.create(str(room)))
            assert (sign * score, values[int(move)][0]) == (value, value)
            lengths = [values[door][1] for door in maze.doors[room] if values[door][0] == value]
            assert score == 0 or values[int(move)][1] == (plies - 1 if score > 0 else max(lengths))
            move, score = solve_exactly(spec.create(str(room)), Control())
            assert (sign * score, values[int(move)][0]) == (value, value)
            seen.add(value)
    assert len(seen) == 7


@functools.cache
def morris_analysis(options):
    """With a line of moves to each position."""
    spec = parse_game(f"{MORRIS}:repetition=0,{options}")
    seats, children, payoffs, lines = {}, {}, {}, {("-" * 9, 0): []}
    queue = list(lines)
    for position in queue:
        game = spec.create(moves=lines[position])
        seats[position], children[position] = game.to_move(), []
        if game.result() is not None:
            payoffs[position] = game.result()
        for move in game.legal_moves():
            game.play(move)
            children[position].append(child := (game.boards[-1], game.to_move()))
            game.undo()
            if child not in lines:
                lines[child] = [*lines[position], move]
                queue.append(child)
    values = backward_analysis(seats, children, payoffs)
    return [(lines[position], values[position][0]) for position in queue if position not in payoffs]


def test_three_mens_morris_has_the_values_of_a_backward_analysis(size):
    start, *others = morris_analysis("centre_first=off")
    for line, value in [start, *random.Random(0).sample(others, size(3, soak=300))]:
        found = zeitnot.solve(f"{MORRIS}:centre_first=off", moves=line)
        assert found.score == (-value if len(line) % 2 else value)
    found = zeitnot.solve(MORRIS)
    assert (start[1], found.move, found.score) == (0, "4", 1)  # only the centre wins


@pytest.mark.parametrize("repetition", [0, 2, 3])
def test_morris_as_an_array_game_has_the_same_values(repetition, size):
    start, *others = morris_analysis("centre_first=off")
    spec = parse_game(f"{SAMPLES / 'array_morris.py'}:repetition={repetition}")
    assert solve_exactly(spec.create(), Control())[1] == start[1]
    for line, value in random.Random(0).sample(others, size(10, soak=len(others))):
        game = spec.create(spec.create(moves=line).position())
        assert by_listing(game)[1] == (-value if len(line) % 2 else value)


def every_line(game):
    """Seat 0's payoff, by the rules as they are played, with the whole history."""
    if game.result() is not None:
        return game.result()
    values = []
    for move in game.legal_moves():
        game.play(move)
        values.append(every_line(game))
        game.undo()
    return (min if game.to_move() else max)(values)


@pytest.mark.parametrize(("repetition", "rooms"), [(2, 14), (3, 7)])
def test_positions_that_the_history_has_repeated_count_as_draws(repetition, rooms, size):
    changed = 0
    for seed in range(size(80, soak=2000)):
        spec, rng = parse_game(f"{MAZE}:seed={seed},rooms={rooms},repetition={repetition}"), random.Random(seed)
        game = spec.create()
        while game.result() is None:
            if len(game.path) > 2:
                (move, score), value = by_listing(game), every_line(game)
                assert (-score if game.to_move() else score) == value
                assert every_line(spec.create(moves=[*map(str, game.path[1:]), move])) == value
                changed += score != by_listing(spec.create(str(game.path[-1])))[1]
            game.play(rng.choice(game.legal_moves()))
    assert changed


def test_a_game_that_declares_no_rule_is_solved_with_a_warning(caplog):
    assert zeitnot.solve(f"{MORRIS}:repetition=0,centre_first=off").score == 0
    assert "morris can go on for ever" in caplog.text
    assert "should set draw_at_repetition" in caplog.text


def test_too_many_positions_are_an_error_unless_a_win_is_near():
    with pytest.raises(ValueError, match="morris has cycles, and over 2,000 positions can follow"):
        ExactSearch(parse_game(f"{MORRIS}:centre_first=off").create(), Control(), 2000).solve()
    assert ExactSearch(parse_game(MORRIS).create(moves=["0", "3", "1", "4"]), Control(), 2).solve() == ("2", 1)


@pytest.mark.parametrize("has_key", [True, False])
def test_a_cycle_that_is_found_can_be_played_again_and_again(tmp_path, has_key):
    source = MORRIS.read_text() + ("" if has_key else "    key = Game.key")
    spec = parse_game(f"{write(tmp_path, source, 'morris.py')}:repetition=0")
    game = spec.create(moves=["0"])
    lead, loop = find_cycle(game)
    assert (len(game.boards), bool(loop)) == (2, True)
    assert spec.create(moves=["0", *lead, *loop * 30]).result() is None


def test_no_cycle_is_found_in_a_game_that_ends():
    class Counted(Endless):
        def key(self):
            return 0

        def result(self):
            return 0 if len(self.moves) == 300 else None

    games = [Nim(), KeyedNim(), Counted(), parse_game(MORRIS).create()]
    assert [find_cycle(game, nodes=3000) for game in games] == [None] * 4
    assert find_cycle(Endless())


def test_solve_reports_its_progress_and_at_the_time_limit_says_how_far_it_got(monkeypatch):
    monkeypatch.setattr(solving, "PROGRESS_SECONDS", 0.01)
    lines = []
    with pytest.raises(ValueError, match=r"not solved within 0.3 s: [\d,]+ nodes, searched to depth \d"):
        zeitnot.solve("chess", movetime=0.3, on_progress=lines.append)
    assert "nodes" in lines[-1]


@pytest.mark.parametrize(("movetime", "cause"), [("0.05", "not solved within 0.05 s"), ("0", "a positive number")])
def test_the_time_limit_also_holds_for_a_games_own_solver(movetime, cause):
    done = run("solve", "--game", "connect4", "--movetime", movetime, "--json")
    assert (done.returncode, done.stdout, cause in done.stderr) == (2, "", True)


def test_the_command_shows_progress_and_ends_on_ctrl_c():
    with subprocess.Popen(
        [*ZEITNOT, "solve", "--game", "chess", "--movetime", "60"], stderr=subprocess.PIPE, **INTERRUPTIBLE
    ) as process:
        line = process.stderr.readline()
        interrupt(process)
        assert (b"searched to depth" in line, process.wait()) == (True, 130)
