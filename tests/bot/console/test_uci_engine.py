import json
import subprocess
import time

import pytest

from tests.support.consoles import ZEITNOT, Console
from tests.support.processes import children, interpreter
from zeitnot import Chess
from zeitnot.bot.support.cores import usable_cores

MATE_IN_TWO = "k7/8/2K5/8/8/8/8/1R6 w - - 0 1"
SHUFFLE = "g1f3 g8f6 f3g1 f6g8 "


@pytest.fixture(scope="module")
def running():
    with Console("uci") as console:
        yield console


@pytest.fixture
def uci(running):
    running.send("stop", "setoption name Agent value default", "ucinewgame", "position startpos", "isready")
    running.read_until("readyok")
    return running


def best_move(uci, *commands):
    uci.send(*commands)
    return uci.read_until("bestmove")[-1].split()[1]


def test_threads_are_workers_up_to_the_cores(uci):
    for threads in (2, 1):
        assert best_move(uci, f"setoption name Threads value {threads}", "go depth 5") in Chess().legal_moves()
        assert len(children(interpreter(uci.process))) == min(threads, usable_cores())


def test_hash_is_the_size_of_the_table(uci):
    def megabytes(size):
        uci.send(f"setoption name Hash value {size}", "isready")
        uci.read_until("readyok")
        (worker,) = children(interpreter(uci.process))
        return interpreter(worker).memory_info().rss >> 20

    assert megabytes(128) - megabytes(32) == pytest.approx(96, abs=16)


@pytest.mark.parametrize(
    ("position", "move"),
    [
        ("fen 6k1/5ppp/8/8/8/8/8/R3K3 w KQkq - 0 1", "a1a8"),
        ("fen 6k1/5ppp/8/8/8/8/8/R3K3 w - c6", "a1a8"),
        ("fen 6k1/5ppp/8/8/8/8/8/R3K3 w", "a1a8"),
        ("fen 6k1/5ppp/8/8/8/8/8/R3K3 b Q - 0 1 moves 0000", "a1a8"),
        ("startpos moves f2f3 e7e5 0000 0000 g2g4", "d8h4"),
        ("fen 7k/6pp/8/8/8/8/8/4K2R w KQ - 0 1 moves e1h1 0000", "f1f8"),
        ("fen 7k/6pp/8/8/8/8/8/K3R3 w - - 0 1 moves e1h1 0000 h1e1 0000", "e1e8"),
    ],
)
def test_stale_rights_null_moves_and_castling_onto_the_rook(uci, position, move):
    assert best_move(uci, f"position {position}", "go depth 2") == move


@pytest.mark.parametrize("limits", ["depth 0 nodes 20000", "nodes 0 depth 4", "mate 0 movetime 0 depth 4"])
def test_a_limit_of_0_is_none(uci, limits):
    uci.send(f"go {limits}")
    assert int(uci.read_until("bestmove")[-2].split()[2]) >= 4


def test_python_chess_gets_scores_and_lines():
    chess = pytest.importorskip("chess")
    limit = pytest.importorskip("chess.engine").Limit
    with chess.engine.SimpleEngine.popen_uci([ZEITNOT, "uci"], timeout=60) as engine:
        assert engine.id["name"].startswith("zeitnot ")
        engine.configure({"Move Overhead": 50})
        info = engine.analyse(chess.Board(), limit(depth=3))
        assert (info["depth"], info["nodes"] > 20, abs(info["score"].white().score()) < 100) == (3, True, True)
        board = chess.Board(MATE_IN_TWO)
        info = engine.analyse(board, limit(mate=2))
        assert info["score"].white().mate() == 2
        board.push(info["pv"][0])
        assert engine.analyse(board, limit(depth=4))["score"].relative.mate() == -1


def test_an_infinite_search_answers_isready_and_waits_for_stop(uci):
    uci.send(f"position fen {MATE_IN_TWO}", "go infinite")
    while "mate 2" not in uci.read_until("info")[-1]:
        pass
    uci.send("isready")
    assert not any(line.startswith("bestmove") for line in uci.read_until("readyok"))
    assert best_move(uci, "stop") in Chess.from_position(MATE_IN_TWO).legal_moves()


def test_a_stop_gives_one_move_and_never_cuts_the_next_search(uci):
    for _ in range(20):
        assert best_move(uci, "go infinite", "stop", "stop") in Chess().legal_moves()
        uci.send("go depth 3")
        assert uci.read_until("bestmove")[-2].startswith("info depth 3 ")


def test_a_ponder_hit_starts_the_clock(uci):
    uci.send("position startpos moves e2e4", "go ponder wtime 500 btime 500")
    uci.read_until("info depth 3")
    uci.send("ponderhit")
    assert uci.read_until("bestmove")[-1].split()[1][1] in "78"


@pytest.mark.parametrize(
    "limits", ["movetime 50", "nodes 1", "wtime 0 btime 9999999", "wtime -20 btime 1 winc 0", "wtime 300 movestogo 1"]
)
def test_each_limit_ends_the_search(uci, limits):
    assert best_move(uci, f"go {limits}") in Chess().legal_moves()


@pytest.mark.parametrize("limit", ["depth 3", "nodes 30000"])
def test_searchmoves_narrows_the_choice(uci, limit):
    uci.send("position startpos moves e2e4 d7d5 d1g4")  # Black's best is to take the queen
    assert best_move(uci, f"go searchmoves c8e6 e8d7 c8h3 c8f5 {limit}") == "c8e6"
    uci.send("position startpos moves f2f3 e7e5 g2g4", f"go {limit} searchmoves a7a6 d8h4")
    assert "score mate 1 " in uci.read_until("bestmove d8h4")[-2]


def test_it_plays_on_where_nobody_has_claimed_the_draw(uci):
    assert best_move(uci, f"position startpos moves {SHUFFLE * 3}", "go depth 2") in Chess().legal_moves()


@pytest.mark.parametrize("position", ["startpos moves f2f3 e7e5 g2g4 d8h4", "startpos moves e2e5", "fen 8/8 w - -", ""])
def test_a_finished_or_bad_position_has_no_move(uci, position):
    assert best_move(uci, f"position {position}", "go depth 1") == "(none)"


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("xyzzy", "unknown command"),
        ("go depth x", "depth needs a whole number"),
        ("position startpos moves e2e5", "illegal move 'e2e5'"),
        ("setoption name Hsh value 1", "no option 'Hsh'; did you mean Hash"),
        ("setoption name Hash value 0", "from 1 to 16384"),
        ("setoption name SyzygyPath value tables", "has no effect"),
        ("position startpos moves e2e4 f7f6 d1h5 0000", "move 4: a side that is in check"),
        ("position fen rk5r/8/8/8/8/8/8/RK5R w HAha - 0 1", "Chess960"),
        ("setoption name Move Overhead value -1", "from 0 to 10000"),
        ("setoption name Threads value 0", "from 1 to 256"),
        ("setoption name Agent value alphabta", "did you mean alphabeta"),
    ],
)
def test_a_bad_line_is_explained_and_does_no_harm(uci, line, reason):
    uci.send(line)
    assert reason in uci.read_until("info string")[-1]
    assert best_move(uci, "junk position startpos", "go depth 1") in Chess().legal_moves()


def test_a_users_file_that_prints_and_hangs_still_moves_in_time(uci, tmp_path):
    path = tmp_path / "my bot.py"
    path.write_text("def choose(game, seconds):\n    print('bestmove a1a1')\n    while True: pass\n")
    uci.send(f"setoption name Agent value {path}", "isready")
    uci.read_until("readyok")
    started = time.monotonic()
    assert best_move(uci, "go movetime 50") in Chess().legal_moves()
    assert best_move(uci, "go infinite", "stop") in Chess().legal_moves()
    assert time.monotonic() - started < 10


def test_a_piped_script_is_finished():
    script = "\ufeffposition startpos\r\n\r\ngo depth 4\r\nposition startpos moves e2e4\ngo depth 4\ngo infinite"
    run = subprocess.run([ZEITNOT, "uci", "--json"], input=script.encode(), capture_output=True, check=True)
    lines = run.stdout.decode().splitlines()
    assert [line.split()[1][1] in "12" for line in lines if line.startswith("bestmove")] == [True, False, False]
    assert sum(line.startswith("info depth 4 ") for line in lines) >= 2
    assert json.loads(lines[-1])["moves"] == 3
