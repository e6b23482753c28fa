"""Samuel, the engine of GuiCheckers, as an agent. It has its opening book and its databases of up to four pieces."""

import ctypes
import sys
from pathlib import Path

from samuel import engine

from zeitnot import Checkers

DATA = Path(sys.prefix, "share", "samuel", "data")
CUSTOM_LEVEL, MAX_DEPTH = 3, 52
# Its number for each of the squares 1 to 32.
CELLS = [start - step for start in (8, 13, 17, 22, 26, 31, 35, 40) for step in range(4)]

assert DATA.is_dir(), f"without {DATA}, Samuel would play on with no book and no databases"
engine.init(*(str(DATA / name) for name in ("opening.gbk", "2pc.cdb", "3pc.cdb", "4pc.cdb")))


def board_of(cells):
    return "".join("-bw??BW"[cells[cell]] for cell in CELLS)


def choose(game: Checkers, seconds, limit=0.1):
    """`limit` is in seconds of CPU time, which it overruns by some milliseconds."""
    engine.setlevel(CUSTOM_LEVEL, MAX_DEPTH, 1)
    ctypes.c_float.in_dll(ctypes.CDLL(engine.__file__), "fMaxSeconds").value = limit  # `setlevel` takes whole ones
    cells = engine.newgame()  # which keeps its table
    for move in game.history():
        route = [CELLS[int(square) - 1] for square in move.replace("x", "-").split("-")]
        for hop in range(len(route) - 1):
            cells = engine.hmove(route[hop], route[hop + 1])
    assert board_of(cells) == game.board(), f"Samuel has {board_of(cells)}"
    board = board_of(engine.cmove(str(1 + game.to_move())))
    for move in game.legal_moves():
        game.play(move)
        if game.board() == board:
            return move
        game.undo()
    raise AssertionError(f"no move leads to {board}")
