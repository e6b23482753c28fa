"""A UCI engine that scores the best few moves of many positions at a time."""

import re
from collections.abc import Sequence

from zeitnot.bot.engine.agents.outside.uci import UciEngine
from zeitnot.bot.engine.agents.outside.word import EngineWord
from zeitnot.bot.lab.training.teacher import LONGEST_SECONDS
from zeitnot.games.chess.rules import Chess
from zeitnot.protocol.uci import GoCommand

LINES = 6  # of each position. One search for several lines costs far less than several searches
MATE = 30000  # as a score
# `Info.parse` is too slow for this many lines.
LINE = re.compile(r"(?:multipv (\d+) .*?)?score (cp|mate) (-?\d+) (?!\w+bound)(?:.* )?pv (.+)")

Request = tuple[str, Sequence[str]]  # a FEN, and the moves to choose from. None of them stands for all
Line = tuple[int, list[str]]  # hundredths of a pawn for the side to move, and the moves that lead to that score


class BulkTeacher:
    """Without a limit of its own, the engine searches one ply, so that its scores are those of its evaluation."""

    def __init__(self, word: EngineWord) -> None:
        self._engine = UciEngine(word)
        self._engine.prepare(Chess())
        self._program = self._engine.program
        if "multipv" not in map(str.lower, word.engine_options):
            self._program.send(f"setoption name MultiPV value {LINES}")
        depth = self._engine.depth if self._engine.stops_by_itself() else 1
        self._go = str(GoCommand(depth=depth, nodes=self._engine.nodes))
        # UCI does not promise that a request may be sent while the last one is under way. Stockfish queues it.
        self._queues_requests = "stockfish" in self._program.name.lower()

    def forget(self) -> None:
        self._engine.begin_game()

    def ask(self, requests: Sequence[Request]) -> list[list[Line]]:
        texts = [
            f"position fen {fen}\n{self._go}" + (" searchmoves " + " ".join(moves) if moves else "")
            for fen, moves in requests
        ]
        if self._queues_requests:
            self._program.send("\n".join(texts))
        answers = []
        for text in texts:
            if not self._queues_requests:
                self._program.send(text)
            answers.append(self._read_answer())
        return answers

    def close(self) -> None:
        self._program.quit()

    def _read_answer(self) -> list[Line]:
        lines: dict[str, Line] = {}  # by their place, so that a deeper one replaces a shallower one
        while (text := self._program.receive(LONGEST_SECONDS)) is not None:
            if text.startswith("bestmove"):
                return list(lines.values())
            if found := LINE.search(text):
                place, kind, number, moves = found.groups()
                score = int(number) if kind == "cp" else MATE if int(number) > 0 else -MATE
                lines[place] = score, moves.split()
        raise self._program.error(f"gave no move in {LONGEST_SECONDS:g} s")
