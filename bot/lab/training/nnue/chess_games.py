"""Games in which a teacher scores a few moves at some turns. The position at the end of each line gets its score.

The positions of one game are much alike, so a fit gains more from more games than from more positions of each. A search
of one ply makes the moves between the teacher's, as it takes a fraction of the time.
"""

import contextlib
import itertools
import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from zeitnot.bot.engine.agents.outside.word import EngineWord
from zeitnot.bot.engine.faults import ProgramError
from zeitnot.bot.lab.training.nnue.gradients import list_chess_rows
from zeitnot.bot.lab.training.nnue.recipe import Recipe
from zeitnot.bot.lab.training.nnue.teacher import LINES, BulkTeacher, Line, Request
from zeitnot.bot.search.alphabeta.negamax import Negamax
from zeitnot.bot.search.evaluator import Evaluator
from zeitnot.games.chess.notation.starts import start_fen
from zeitnot.games.chess.rules import Chess
from zeitnot.games.kit.control import Control
from zeitnot.games.networks.nnue_layout import CHESS_LAYOUT

PIECE_CODES = bytes.maketrans(b"-PpNnBbRrQqKk", bytes([0, *range(2, 14)]))  # as the board numbers them

GAMES_AT_ONCE = 24  # with many more, they no longer fit the cache of the processor
SHUFFLED_SHARE = 0.15  # of the games start as in Chess960, without the right to castle
RANDOM_PLIES = 6  # a game starts with up to this many random moves
SIDELINE_SHARE = 0.2  # of the requests are for random moves, as a search meets them. The game does not follow those
OWN_PLIES = 2  # after each request
MAX_QUIET_PLIES = 20  # without a capture or a pawn's move. A game that only shuffles teaches nothing new
# Scores are in hundredths of a pawn.
NOISE = 40  # up to this much is added to each line's score before one is chosen
ENOUGH = 120  # a side does not try for more of a lead than this, so that games stay open
DECIDED = 450  # from here on a game is taken back some moves
MAX_SCORE = 2000  # a position beyond it is not kept
TAKEBACKS, TAKEBACK_PLIES = 4, 9
LAST_TURNS = 3  # of the teacher's in a decided game, once there is no takeback left


class TaughtGame:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        if rng.random() < SHUFFLED_SHARE:
            self._game = Chess.from_position(start_fen(rng.randrange(960)).split()[0] + " w - - 0 1")
        else:
            self._game = Chess()
        self._game.use_evaluation("untrained")
        self._search = Negamax(Evaluator(self._game, None), None, Control(depth=1), selective=True)
        self._plies = 0  # since the random ones
        for _ in range(rng.randint(1, RANDOM_PLIES)):
            if self._game.result() is None:
                self._game.play(rng.choice(self._game.legal_moves()))
        self._takebacks, self._last_turns = TAKEBACKS, LAST_TURNS
        self._is_sideline = False

    def request(self) -> Request | None:
        """None once the game is over."""
        fen, quiet_plies, _ = self._game.position().rsplit(" ", 2)
        if self._last_turns <= 0 or int(quiet_plies) > MAX_QUIET_PLIES or self._game.result() is not None:
            return None
        self._is_sideline = self._rng.random() < SIDELINE_SHARE
        moves = self._game.legal_moves() if self._is_sideline else []
        # An engine scales its score by the count of quiet plies, which the network does not see.
        return f"{fen} 0 1", self._rng.sample(moves, min(LINES, len(moves)))

    def keep(self, lines: list[Line], boards: list[str], scores: list[int], sides: list[int]) -> None:
        """Adds the position at the end of each line, if it is quiet."""
        game = self._game
        for score, moves in lines:
            if abs(score) > MAX_SCORE:
                continue
            played = 0
            try:
                for move in moves:
                    game.play(move)
                    played += 1
            except ValueError:
                if not played:
                    raise ValueError(f"the teacher played {moves[0]!r:.20}, illegal in {game.position()}") from None
            else:
                if _is_quiet(game):
                    boards.append(game.board())
                    scores.append(-score if played & 1 else score)
                    sides.append(game.to_move())
            for _ in range(played):
                game.undo()

    def follow(self, lines: list[Line]) -> None:
        if not lines:
            raise ValueError(f"the teacher gave no score in {self._game.position()}")
        if not self._is_sideline:
            score, moves = max(lines, key=lambda line: min(line[0], ENOUGH) + NOISE * self._rng.random())
            if abs(score) >= DECIDED and self._takebacks and self._plies >= TAKEBACK_PLIES:
                self._takebacks -= 1
                self._plies -= TAKEBACK_PLIES
                for _ in range(TAKEBACK_PLIES):
                    self._game.undo()
                return
            self._last_turns -= abs(score) >= DECIDED
            self._play(moves[0])
        for _ in range(OWN_PLIES):
            if self._game.result() is None:
                self._play(self._search.iterate(1)[1][0])

    def _play(self, move: str) -> None:
        self._game.play(move)
        self._plies += 1


def _is_quiet(game: Chess) -> bool:
    """An engine may cut a line short of a capture that its score counts."""
    return not game.in_check() and not any(game.exchange(move) > 0 for move in game.noisy_moves())


@dataclass(frozen=True)
class ChessRecipe(Recipe):
    teacher: str  # an AGENT word

    layout = CHESS_LAYOUT
    squares = 64  # from a1 on
    payoff_scale = 360.0
    top_rate, shrinking = 0.0015, 0.1
    list_rows = staticmethod(list_chess_rows)

    def play(self, count: int, rng: random.Random, network: Path | None) -> np.ndarray:
        try:
            with contextlib.closing(BulkTeacher(EngineWord.parse(self.teacher))) as teacher:
                return self.pack(*_play_games(teacher, count, rng))
        except ProgramError as error:
            raise ValueError(f"the teacher {self.teacher} failed: {error}") from None

    def pieces_of(self, boards: list[str]) -> np.ndarray:
        pieces = np.frombuffer("".join(boards).encode().translate(PIECE_CODES), np.uint8)
        return pieces.reshape(-1, 8, 8)[:, ::-1].reshape(-1, 64)


def _play_games(teacher: BulkTeacher, count: int, rng: random.Random) -> tuple[list[str], list[int], list[int]]:
    """Boards, scores and sides to move. The games are played side by side, to keep the teacher busy."""
    teacher.forget()
    unplayed = (TaughtGame(rng) for _ in range(count))
    games: list[TaughtGame] = []
    boards: list[str] = []
    scores: list[int] = []
    sides: list[int] = []
    while games := games + list(itertools.islice(unplayed, GAMES_AT_ONCE - len(games))):
        requests = {game: request for game in games if (request := game.request())}
        games = list(requests)
        for game, lines in zip(games, teacher.ask(list(requests.values())), strict=True):
            game.keep(lines, boards, scores, sides)
            game.follow(lines)
    return boards, scores, sides
