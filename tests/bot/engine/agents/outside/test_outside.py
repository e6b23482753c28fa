"""Outside engines as agents: real ones, and one that misbehaves on order."""

import asyncio
import shlex
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import zeitnot
from tests.support.commands import write
from zeitnot.bot.engine.agents.loading import load_agent
from zeitnot.bot.engine.budget import Budget
from zeitnot.bot.engine.engine import Engine
from zeitnot.bot.engine.turn import Turn
from zeitnot.bot.formats.files import read_games
from zeitnot.games.kit.control import Control
from zeitnot.games.loading.position import Position
from zeitnot.games.loading.spec import parse_game

GAMES = {"uci": "chess", "gtp": "go:size=5"}
USUAL_MOVES = {"uci": "h2h3", "gtp": "A1"}


class Flaky:
    def __init__(self, protocol, folder):
        self.folder = folder / "a folder; with 'quotes'"
        self.folder.mkdir()
        script = Path(__file__).with_name("flaky_engine.py")
        self.word = f"{protocol}:{shlex.join([sys.executable, '-S', str(script), str(self.folder)])}"
        self.game, self.usual_move = GAMES[protocol], USUAL_MOVES[protocol]

    def order(self, text):
        (self.folder / "order").write_text(text)

    def read(self, name):
        return (self.folder / name).read_text().splitlines() if (self.folder / name).exists() else []

    def living(self):
        return [pid for pid in map(int, self.read("pids")) if is_alive(pid)]

    def turn(self, seconds=30):
        legal = parse_game(self.game).create().legal_moves()
        return Turn(Position(self.game), legal, budget=Budget(seconds, seconds))


@pytest.fixture(params=GAMES)
def flaky(request, tmp_path):
    return Flaky(request.param, tmp_path)


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


def search(word, game, **limits):
    return load_agent(word, game).search.search(game, Control(**limits))


async def test_a_crash_costs_one_move(flaky):
    async with Engine(flaky.word, [flaky.game]) as engine:
        flaky.order("crash")
        decision = await engine.decide(flaky.turn())
        assert decision.fallback
        assert "exited with code 3" in decision.fault.detail
        decision = await engine.decide(flaky.turn())
        assert (decision.choice.move, decision.fault) == (flaky.usual_move, None)
    await until(lambda: not flaky.living())


async def test_a_stalled_engine_is_replaced_with_all_that_it_started(flaky, caplog):
    async with Engine(flaky.word, [flaky.game]) as engine:
        flaky.order("stall")
        started = time.monotonic()
        decision = await engine.decide(flaky.turn(0.5))
        assert time.monotonic() - started < 10
        assert decision.choice.move == "a2a3" or decision.fallback
        stalled = flaky.read("pids")[:2]
        assert (await engine.decide(flaky.turn())).choice.move == flaky.usual_move
        await until(lambda: not any(is_alive(int(pid)) for pid in stalled) and "did not stop" in caplog.text)
    assert "< info depth 1 score cp 5 pv a2a3" in caplog.text
    assert 'File "' not in caplog.text


async def test_no_engine_outlives_a_killed_bot(tmp_path):
    flaky = Flaky("uci", tmp_path)
    flaky.order("stall")
    code = f"import zeitnot; zeitnot.analyse('chess', {flaky.word!r}, movetime=100)"
    with subprocess.Popen([sys.executable, "-c", code]) as bot:
        try:
            await until(lambda: "stalled" in flaky.read("log"))
            assert len(flaky.living()) == 2
        finally:
            bot.kill()
    await until(lambda: not flaky.living())


def test_an_illegal_move_is_an_error_and_the_next_search_is_sound(flaky):
    game = parse_game(flaky.game).create()
    agent = load_agent(flaky.word, game).search
    flaky.order("bestmove e2e5" if game.name == "chess" else "= T19\n")
    with pytest.raises(ValueError, match="which is illegal here"):
        agent.search(game, Control(hard=30))
    assert agent.search(game, Control(hard=30)).move == flaky.usual_move


def test_an_engine_that_died_between_moves_is_started_again(flaky):
    game = parse_game(flaky.game).create()
    agent = load_agent(flaky.word, game).search
    psutil.Process(*flaky.living()).kill()
    asyncio.run(until(lambda: not agent.program.is_alive()))
    assert agent.search(game, Control(hard=30)).move == flaky.usual_move


def test_a_uci_engine_gets_options_history_and_limits(tmp_path):
    flaky = Flaky("uci", tmp_path)
    game = parse_game("chess").create("4k3/8/8/8/8/8/7P/4K3 b - -", ["e8e7"])
    search(f"{flaky.word}; level = 3;nodes=500;", game, depth=4)
    log = flaky.read("log")
    assert "setoption name Level value 3" in log
    assert log[-2:] == ["position fen 4k3/8/8/8/8/8/7P/4K3 b - - 0 1 moves e8e7", "go depth 4 nodes 500"]


def test_a_gtp_engine_gets_options_time_and_only_the_new_moves(tmp_path):
    flaky = Flaky("gtp", tmp_path)
    game = parse_game("go:size=7,handicap=2,komi=0.5").create()
    agent = load_agent(f"{flaky.word};level=3", game).search
    game.play(agent.search(game, Control(soft=60.99, hard=100, now=lambda: 0)).move)
    game.play("D4")
    flaky.order("= resign\n")
    assert agent.search(game, Control()).move == "resign"
    assert flaky.read("log") == [
        *("list_commands", "level 3", "boardsize 7", "clear_board", "komi 0.5", "play black E5", "play black C3"),
        *("time_settings 0 60 1", "time_left white 60 1", "genmove white", "play black D4", "genmove white"),
    ]


@pytest.mark.parametrize(
    ("word", "game", "reason"),
    [
        ("xboard:crafty", "chess", "unknown agent 'xboard'; use a .py file, uci:COMMAND, gtp:COMMAND, or default"),
        ("uci:stockfish;dir=/no/such/folder", "chess", "no such folder"),
        ("uci:stockfish;clock=cpu", "chess", "game or move, not 'cpu'"),
        ("uci:stockfish;ponder=maybe", "chess", "on or off"),
        ("uci:stockfish;ponder=on;depth=3", "chess", "without depth="),
        ("gtp:gnugo --mode gtp;ponder=on", "go", "no lz-analyze"),
        ("uci:", "chess", "needs a command"),
        ("uci", "chess", "needs a command"),
        ("uci:no-such-engine", "chess", "no such program"),
        ("uci:'stockfish", "chess", "No closing quotation"),
        (f"uci:{shlex.quote(sys.executable)} -S -c pass", "chess", "exited with code 0"),
        ("uci:stockfish", "go", "plays chess, not go"),
        ("uci:stockfish;Skil Level=0", "chess", "did you mean Skill Level"),
        ("uci:stockfish;Skill Level=21", "chess", "from 0 to 20"),
        ("uci:stockfish;EvalFile=a\nquit", "chess", "on one line"),
        ("uci:gnugo --mode gtp", "chess", "try gtp:"),
        ("gtp:stockfish", "go", "does not speak GTP"),
        ("gtp:gnugo --mode gtp;levle=1", "go", "refused 'levle 1'"),
        ("gtp:gnugo --mode gtp", "othello", "plays Go, not Othello"),
        ("gtp:gtp-rhino", "go", "refused 'set_game Go'"),
    ],
)
def test_a_bad_word_is_refused_with_the_reason(program, word, game, reason):
    for name, package in (("stockfish", "stockfish"), ("gnugo", "gnugo"), ("gtp-rhino", "grhino")):
        if name in word:
            program(name, package)
    with pytest.raises(ValueError, match=reason):
        load_agent(word, parse_game(game).create())


def test_stockfish_reports_its_search(program):
    program("stockfish", "stockfish")
    found = zeitnot.analyse("chess", "uci:stockfish;Hash=1", position="k7/8/2K5/8/8/8/8/1R6 w - -", depth=8)
    assert (found.proven, found.depth, len(found.pv)) == ("win", 8, 3)
    assert found.nodes > 0


def test_stockfish_stops_when_told_and_is_kept(program):
    program("stockfish", "stockfish")
    game, answers = zeitnot.Chess(), []
    agent = load_agent("uci:stockfish", game).search
    for _ in range(2):
        answers.clear()
        choice = agent.search(game, Control(listener=answers.append, interrupted=lambda: len(answers) > 3))
        assert choice.move in game.legal_moves()
        assert answers[0].depth == 1


def test_gtp_rhino_follows_passes_and_positions(program):
    program("gtp-rhino", "grhino")
    game = parse_game("othello").create(None, ["d3", "c3", "b3", "b2", "f5", "a3", "a1", "c1", "pass"])
    assert search("gtp:gtp-rhino -l 1", game).move in game.legal_moves()
    set_up = zeitnot.Othello.from_position(game.position())
    assert search("gtp:gtp-rhino -l 1", set_up).move in game.legal_moves()


@pytest.mark.parametrize(
    ("commands", "rows", "expected"),
    [
        ("fixed_handicap set_free_handicap", {2: "----X--", 4: "--X----"}, ["fixed_handicap 2"]),
        ("set_free_handicap", {2: "----X--", 4: "--X----"}, ["set_free_handicap E5 C3"]),
        ("fixed_handicap set_free_handicap", {0: "XXXXX--"}, ["set_free_handicap A7 B7 C7 D7 E7"]),
        ("fixed_handicap", {0: "X-X----"}, ["play black A7", "play black C7"]),
        ("set_free_handicap", {0: "X-X-O--"}, ["play black A7", "play black C7", "play white E7"]),
    ],
)
def test_a_gtp_engine_is_told_of_a_handicap_as_one(tmp_path, monkeypatch, commands, rows, expected):
    monkeypatch.setenv("MORE_COMMANDS", "".join(f"{command}\n" for command in commands.split()))
    flaky = Flaky("gtp", tmp_path)
    load_agent(flaky.word, parse_game("go:size=7").create("".join(rows.get(row, "-" * 7) for row in range(7)) + " O"))
    assert flaky.read("log")[4:] == expected


def test_gnu_go_plays_a_handicap_game(program):
    engine = f"gtp:{program('gnugo', package='gnugo')} --mode gtp --level 1"
    answer = zeitnot.analyse("go:size=9,handicap=5", engine, moves="D4 D5", movetime=5)
    assert answer.move in parse_game("go:size=9,handicap=5").create(None, ["D4", "D5"]).legal_moves()
    assert not answer.fallback


@pytest.mark.parametrize("game", ["go:size=5", "othello"])
def test_an_engine_that_resigns_has_lost(tmp_path, game):
    script = """
        import sys
        for line in sys.stdin:
            print("= resign" if "genmove" in line else "=", end="\\n\\n", flush=True)
    """
    engine = f"gtp:{shlex.join([sys.executable, '-S', write(tmp_path, script)])}"
    result = zeitnot.match(engine, "random", game, games=2, time=60, workers=1, save=tmp_path / "games")
    assert (result.losses, result.illegal_moves, result.fallback_moves, result.moves) == (2, 0, 0, 0)
    assert [record.reason for record in read_games(tmp_path / "games", game)] == ["resign", "resign"]


@pytest.mark.parametrize("limit", ["", ";depth=1"])
def test_a_uci_engine_hears_of_each_new_game_once(tmp_path, limit):
    flaky = Flaky("uci", tmp_path)
    agent = load_agent(flaky.word + limit, parse_game("chess").create())
    for player in ("first", "second", "third"):
        for _ in range(1 if limit else 3):
            agent.search_for(player).search(parse_game("chess").create(), Control(soft=30, hard=30))
        agent.forget(player)
    words = [line.split()[0] for line in flaky.read("log") if line.split()[0] in ("ucinewgame", "go")]
    assert words == ["ucinewgame", *["go"] * (1 if limit else 3)] * 3


@pytest.mark.parametrize(
    ("fen", "answer", "move"),
    [
        ("r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1", "e1h1", "e1g1"),
        ("r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1", "e1a1", "e1c1"),
        ("r3k2r/8/8/8/8/8/8/R3K2R b KQkq - 0 1", "e8h8", "e8g8"),
        ("r3k2r/8/8/8/8/8/8/R3K2R b KQkq - 0 1", "e8a8", "e8c8"),
        ("k7/8/8/8/8/8/3K4/4R3 w - - 0 1", "e1h1", "e1h1"),
    ],
)
def test_a_king_that_takes_its_rook_has_castled(tmp_path, fen, answer, move):
    flaky, game = Flaky("uci", tmp_path), parse_game("chess").create(fen)
    flaky.order(f"info depth 3 score cp 50 pv {answer}\nbestmove {answer}")
    choice = load_agent(flaky.word, game).search.search(game, Control(soft=30, hard=30))
    assert (choice.move, choice.score) == (move, 0.5)


def test_an_engine_that_stalls_in_a_match_loses_on_time_and_its_last_lines_are_shown(tmp_path, caplog):
    flaky = Flaky("uci", tmp_path)
    flaky.order("stall")
    result = zeitnot.match(flaky.word, "random", "chess", games=1, time=0.5, opening_plies=0)
    assert result.time_losses == 1
    assert "> go wtime" in caplog.text
    assert "> stop" in caplog.text
