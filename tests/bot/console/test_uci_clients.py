"""`zeitnot uci` as python-chess drives it, and so lichess-bot."""

import psutil
import pytest

from tests.support.commands import write
from tests.support.consoles import ZEITNOT
from tests.support.processes import children, interpreter

chess = pytest.importorskip("chess")
Limit = pytest.importorskip("chess.engine").Limit

# The names that lichess-bot's default configuration sets. Its table is larger.
LICHESS_BOT = {"Move Overhead": 100, "Threads": 4, "Hash": 64, "SyzygyPath": "./syzygy/", "UCI_ShowWDL": True}
MATE_IN_ONE = "r1bqkb1r/pppp1ppp/2n2n2/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq - 4 4"
TUNABLE = """
    from zeitnot import Choice

    class Agent:
        def __init__(self, place: int = 0, backward: bool = False, odds=(1, 2)):
            if place < 0:
                raise ValueError("place is below 0")
            self.place, self.backward = place, backward

        def choose(self, game, seconds, lead: float = 1, last_word: str = ""):
            yield Choice(sorted(game.legal_moves(), reverse=self.backward)[self.place], score=lead)
            if last_word:
                yield last_word
"""


def start(*arguments):
    return chess.engine.SimpleEngine.popen_uci([ZEITNOT, "uci", *map(str, arguments)], timeout=60)


def workers_of(engine):
    engine.ping()
    return {worker.pid for worker in children(interpreter(psutil.Process(engine.transport.get_pid())))}


@pytest.fixture(scope="module")
def engine():
    with start() as engine:
        engine.configure(LICHESS_BOT)
        yield engine


def play(engine, board, clock=10.0, **options):
    limit = Limit(white_clock=clock, black_clock=clock, white_inc=1, black_inc=1)
    # A copy, as python-chess keeps the board, and would take our later moves on it for a ponderhit that it never sends.
    return engine.play(board.copy(), limit, info=chess.engine.INFO_ALL, **options)


def test_a_game_with_pondering(engine):
    board = chess.Board()
    for _ in range(3):
        result = play(engine, board, clock=0.5, ponder=True)
        assert "score" in result.info
        board.push(result.move)
        board.push(result.ponder or next(iter(board.legal_moves)))


@pytest.mark.parametrize("clock", [0, 0.001, 0.05])
def test_a_mate_in_one_is_found_on_any_clock(engine, clock):
    engine.analyse(chess.Board(), Limit(depth=1))  # which ends any pondering
    result = play(engine, chess.Board(MATE_IN_ONE), clock)
    assert (result.move.uci(), result.info["wdl"].relative) == ("h5f7", chess.engine.Wdl(1000, 0, 0))


@pytest.mark.parametrize(
    ("fen", "score"),
    [
        ("R5k1/5ppp/8/8/8/8/8/4K3 b - - 0 1", chess.engine.Mate(0)),
        ("k7/2Q5/8/8/8/8/8/4K3 b - - 0 1", chess.engine.Cp(0)),
    ],
)
def test_a_finished_game_has_a_score(engine, fen, score):
    assert engine.analyse(chess.Board(fen), Limit(depth=3))["score"].relative == score


def test_a_forced_move_has_a_score(engine):
    result = play(engine, chess.Board("R5k1/5pp1/7p/8/8/8/8/4K3 b - - 0 1"), clock=3600)
    assert (result.move.uci(), result.info["score"].relative < chess.engine.Cp(-100)) == ("g8h7", True)


def test_a_files_own_options(tmp_path):
    board = chess.Board()
    with start("--agent", f"{write(tmp_path, TUNABLE)}:place=1") as engine:
        kinds = {name: (engine.options[name].type, engine.options[name].default) for name in engine.options}
        assert (kinds["place"], kinds["backward"], kinds["lead"]) == (("spin", 1), ("check", False), ("string", "1.0"))
        assert "odds" not in kinds
        assert play(engine, board).move.uci() == "a2a4"

        workers = workers_of(engine)
        engine.configure({"Hash": 128, "lead": "a lot", "last_word": "a,place=5"})
        assert workers_of(engine) == workers  # it has no table, and the others are refused

        engine.configure({"place": 0, "backward": True, "lead": "2.5", "last_word": "resign"})
        result = play(engine, board)
        assert (result.move.uci(), result.info["score"].relative.score()) == ("h2h4", 250)

        engine.configure({"place": -1})  # which the agent refuses, so the earlier value holds
        assert play(engine, board).move.uci() == "h2h4"


def test_several_lines(engine):
    board = chess.Board(MATE_IN_ONE)
    lines = engine.analyse(board, Limit(depth=4), multipv=3)
    assert [line["multipv"] for line in lines] == [1, 2, 3]
    assert len({line["pv"][0] for line in lines}) == 3
    assert lines[0]["score"].relative == chess.engine.Mate(1) > lines[1]["score"].relative >= lines[2]["score"].relative

    allowed = [chess.Move.from_uci(move) for move in ("h5h7", "h5e2", "h5f7")]
    lines = engine.analyse(board, Limit(depth=3), multipv=2, root_moves=allowed)
    assert [line["pv"][0].uci() for line in lines] == ["h5f7", "h5e2"]
    assert "multipv" not in engine.analyse(board, Limit(depth=2))
