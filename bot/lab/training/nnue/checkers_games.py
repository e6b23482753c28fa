"""Quick games of checkers that the newest network plays against itself, and the labels of their quiet positions."""

import math
import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from zeitnot.bot.lab.training.nnue.gradients import list_checkers_rows
from zeitnot.bot.lab.training.nnue.recipe import Recipe
from zeitnot.bot.search.alphabeta.negamax import Negamax
from zeitnot.bot.search.alphabeta.transposition_table import TranspositionTable
from zeitnot.bot.search.evaluator import Evaluator
from zeitnot.games.checkers.model import WindowModel
from zeitnot.games.checkers.rules import Checkers
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.model import read_weights
from zeitnot.games.networks.nnue_layout import CHECKERS_LAYOUT

PIECE_CODES = bytes.maketrans(b"-bwBW", bytes([0, 2, 3, 4, 5]))
PAYOFF_SCALE = 100 * WindowModel.lead_scale  # so that a score means the same as one of the weighted sum
TABLE_ENTRIES = 1 << 14  # few enough for the processor's own cache

RANDOM_PLIES = 12  # a game starts with up to this many random moves
MAX_OPENINGS = 100  # that one game may try, as a poor network could call all of them one-sided
RANDOM_SHARE = 0.02  # of the later moves. A search meets bad positions too, and has to judge them
MAX_KING_PLIES = 24  # in a row, with nothing captured. A game that only shuffles teaches nothing new
# Scores are in hundredths of a man.
MAX_OPENING_LEAD = 70  # most random openings lose a man, and the games that matter are close
DECIDED = 270
DECIDED_PLIES = 8  # a game ends after this many with such a lead
MAX_SCORE = 600
TD_LAMBDA = 0.75  # in a label, the weight of what happened next against the search's score


@dataclass(frozen=True)
class ScoredTurn:
    """One with a choice of moves."""

    board: str | None  # None with a capture pending
    side: int
    payoff: float  # that the search expected, for Black
    is_followed: bool  # whether the game went on with the search's move


@dataclass(frozen=True)
class CheckersRecipe(Recipe):
    depth: int

    layout = CHECKERS_LAYOUT
    squares = 32
    payoff_scale = PAYOFF_SCALE
    top_rate, shrinking = 0.015, 0.02
    first_round = 16_000
    list_rows = staticmethod(list_checkers_rows)

    def play(self, count: int, rng: random.Random, network: Path | None) -> np.ndarray:
        """The weighted sum plays the first round. One search serves all the games, as setting one up takes long."""
        game, table = Checkers(), TranspositionTable(TABLE_ENTRIES)
        if network is None:
            game.use_evaluation("classical")
        else:
            game.use_weights(read_weights(network))
        search = Negamax(Evaluator(game, None), table, Control(depth=self.depth), selective=True)
        boards, scores, sides = [], [], []
        for _ in range(count):
            table.clear()
            for _ in range(MAX_OPENINGS):
                if turns := self._play_one(game, search, rng):
                    break
            for turn, score in zip(turns, label_scores(turns), strict=True):
                if turn.board is not None:
                    boards.append(turn.board)
                    scores.append(score)
                    sides.append(turn.side)
        return self.pack(boards, scores, sides)

    def _play_one(self, game: Checkers, search: Negamax, rng: random.Random) -> list[ScoredTurn]:
        """From the start, and back to it. An opening that is too one-sided gives no turns."""
        turns: list[ScoredTurn] = []
        random_plies = rng.randint(1, RANDOM_PLIES)
        plies = king_plies = decided_plies = 0
        men = ""
        while king_plies < MAX_KING_PLIES and decided_plies < DECIDED_PLIES and (moves := game.legal_moves()):
            board, move = game.board(), moves[0]
            if plies < random_plies:
                move = rng.choice(moves)
            elif len(moves) > 1:
                game.foresee_draws(True)
                score, line = search.iterate(self.depth)
                game.foresee_draws(False)
                if not turns and abs(score) > MAX_OPENING_LEAD:
                    break
                move = rng.choice(moves) if rng.random() < RANDOM_SHARE else line[0]
                side = game.to_move()
                payoff = math.tanh(max(-MAX_SCORE, min(-score if side else score, MAX_SCORE)) / PAYOFF_SCALE)
                turns.append(ScoredTurn(None if game.must_capture() else board, side, payoff, move == line[0]))
                decided_plies += abs(score) >= DECIDED
            earlier_men, men = men, board.replace("B", "-").replace("W", "-")
            king_plies = king_plies + 1 if men == earlier_men and "x" not in move else 0
            game.play(move)
            plies += 1
        for _ in range(plies):
            game.undo()
        return turns

    def pieces_of(self, boards: list[str]) -> np.ndarray:
        return np.frombuffer("".join(boards).encode().translate(PIECE_CODES), np.uint8).reshape(-1, 32)


def label_scores(turns: list[ScoredTurn]) -> list[int]:
    """For the side to move. As in TD(λ), each blends a search's payoff with the label that its move led to."""
    scores, label = [], None
    for turn in reversed(turns):
        future = label if label is not None and turn.is_followed else turn.payoff
        label = TD_LAMBDA * future + (1 - TD_LAMBDA) * turn.payoff
        scores.append(round(PAYOFF_SCALE * math.atanh(-label if turn.side else label)))
    return scores[::-1]
