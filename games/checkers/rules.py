"""The rules of English checkers. `steps.py` describes the board, and `bitboard.py` a move's bits."""

import re
from typing import Any

from zeitnot.games.checkers import notation
from zeitnot.games.checkers.bitboard import (
    CAPTURE,
    ORIGIN_MASK,
    captured,
    destination,
    kings_after,
    list_captures,
    list_steps,
    position_key,
    visited,
)
from zeitnot.games.checkers.evaluation import MOST_PATTERNS, SHIPPED, evaluator_for, terms_of
from zeitnot.games.checkers.features import ENDING_PIECES, WEIGHTS, measure
from zeitnot.games.checkers.nnue import CheckersNnue, shipped_nnue
from zeitnot.games.checkers.steps import BLACK_HOME, BOARD, WHITE_HOME, jumpers, movers, stepped, steppers
from zeitnot.games.kit.fast_game import NOISY_RANK, FastGame, MoveList, checked_seat
from zeitnot.games.kit.intrinsics import Words, bit, popcount
from zeitnot.games.kit.model import Model, Terms, Weights
from zeitnot.games.kit.pruning import Pruning
from zeitnot.games.networks.nnue import checked_nnue
from zeitnot.games.networks.nnue_layout import CHECKERS_LAYOUT

QUIET_PLY_LIMIT = 80  # 40 moves each with no capture and no man moved
BY_NNUE, BY_MATERIAL, BY_CLASSICAL = 0, 1, 3  # places in `evaluations`
LARGE_LEAD = 3  # in pieces
PRUNING = Pruning(error=20, error_per_ply=1, deviations=1.5, reduction=0.5)
MOVE_TEXT = re.compile(r"[0-9]{1,2}(?:[-x:][0-9]{1,2}){1,12}")


class Checkers(FastGame):
    """Seat 0 plays Black, from squares 1-12. A side that can capture must, and a side that cannot move has lost.

    With `draws`, the game is drawn when a position stands for the third time, or after 40 moves each by kings
    alone with no capture.
    """

    name = "checkers"
    symbols = "-bwBW"
    evaluations = ("default", "material", "untrained", "classical")

    def __init__(self, draws: bool = True) -> None:
        FastGame.__init__(self, 4)
        self._draws = bool(draws)
        self._own = notation.squares(*range(1, 13))  # the pieces of the side to move
        self._other = notation.squares(*range(21, 33))
        self._kings = 0
        self._seat = 0
        self._quiet_plies = 0
        self._features = self.memory.ints(MOST_PATTERNS)
        self._evaluator = SHIPPED
        self._nnue: CheckersNnue | None = None  # until the first evaluation, which many games never have

    def options(self) -> dict[str, Any]:
        return {"draws": self._draws}

    def fast_moves(self, moves: MoveList) -> int:
        if self._is_drawn():
            return 0
        count = list_captures(moves.items, self._own, self._other, self._kings, self._seat)
        if count:
            return count
        return list_steps(moves.items, self._own, self._kings, self._seat, BOARD & ~(self._own | self._other))

    def fast_play(self, move: int) -> int:
        if self.ply == self.capacity:
            self.grow()
        self.played[self.ply] = move
        self.saved[4 * self.ply] = self._own
        self.saved[4 * self.ply + 1] = self._other
        self.saved[4 * self.ply + 2] = self._kings
        self.saved[4 * self.ply + 3] = self._quiet_plies
        self.ply += 1
        # A king's capture may end where it began.
        origin, target = bit(move & ORIGIN_MASK), bit(destination(move))
        taken = captured(move)
        self._quiet_plies = self._quiet_plies + 1 if self._kings & origin and not taken else 0
        self._kings = kings_after(self._kings, origin, target, taken)
        self._own, self._other = self._other ^ taken, self._own ^ origin | target
        self._seat ^= 1
        return 0

    def fast_undo(self) -> int:
        self.ply -= 1
        self._own = self.saved[4 * self.ply]
        self._other = self.saved[4 * self.ply + 1]
        self._kings = self.saved[4 * self.ply + 2]
        self._quiet_plies = self.saved[4 * self.ply + 3]
        self._seat ^= 1
        return 0

    def _is_drawn(self) -> bool:
        in_search = self.ply > self._search_root
        if self._quiet_plies < 4 or not (self._draws or in_search):  # a repetition takes 4 plies
            return False
        if self._quiet_plies >= QUIET_PLY_LIMIT:
            return True
        # Only kings have moved in that time, so where the two sides stand settles where the kings do.
        earlier = 0
        for ply in range(self.ply - 4, self.ply - self._quiet_plies - 1, -2):
            if self.saved[4 * ply] == self._own and self.saved[4 * ply + 1] == self._other:
                earlier += 1 + (ply >= self._search_root)  # what happened once inside the search would happen again
        return earlier >= 2

    def _can_move(self) -> bool:
        return steppers(self._own, self._other, self._kings, self._seat) != 0 or self.fast_must_answer()

    def fast_to_move(self) -> int:
        return self._seat

    def fast_is_over(self) -> bool:
        return not self._can_move() or self._is_drawn()

    def fast_payoff(self) -> float:
        return 0 if self._can_move() else 1 if self._seat else -1

    def fast_evaluate(self) -> int:
        lead = popcount(self._own) - popcount(self._other)
        if self.evaluation == BY_MATERIAL:
            crowns = popcount(self._own & self._kings) - popcount(self._other & self._kings)
            return 100 * lead + 50 * crowns
        if self.evaluation == BY_NNUE and not self._needs_classical(abs(lead)):
            if self._nnue is None:
                self._nnue = CheckersNnue(shipped_nnue())
            score = self._nnue.evaluate(self._own, self._other, self._kings, self._seat)
        else:
            score = self._evaluator.evaluate(self._features, self._own, self._other, self._kings, self._seat)
        size = abs(score) * self._move_count_scale() >> 8
        return size if score > 0 else -size

    def _needs_classical(self, lead: int) -> bool:
        """To the network all won positions look alike. The weighted sum shows how to chase and exchange."""
        return lead >= LARGE_LEAD or (lead > 0 and popcount(self._own | self._other) <= ENDING_PIECES)

    def _move_count_scale(self) -> int:
        """Out of 256. A lead fades as the forty moves run out, which urges the side that has it to make progress."""
        return 256 - min(self._quiet_plies, QUIET_PLY_LIMIT)

    def use_evaluation(self, name: str) -> None:
        FastGame.use_evaluation(self, name)
        self._evaluator = evaluator_for(None) if name == "untrained" else SHIPPED
        self._nnue = None

    def use_weights(self, weights: Weights) -> None:
        self.require_setup()
        if weights.layout == CHECKERS_LAYOUT.name:
            self._nnue = CheckersNnue(checked_nnue(weights, CHECKERS_LAYOUT))
            self._evaluator, self.evaluation = SHIPPED, BY_NNUE
        else:
            self._evaluator, self.evaluation = evaluator_for(weights), BY_CLASSICAL

    def trainable(self) -> Model:
        from zeitnot.games.checkers.model import WindowModel  # late, as it imports this unit

        return WindowModel()

    def _weighted_terms(self) -> Terms:
        return terms_of(self._own, self._other, self._kings, self._seat, self._move_count_scale() / 256)

    def pruning(self) -> Pruning | None:
        return PRUNING

    def fast_key(self) -> int:
        return position_key(self._own, self._other, self._kings, self._seat)

    def fast_key_after(self, move: int) -> int:
        origin, target = bit(move & ORIGIN_MASK), bit(destination(move))
        taken = captured(move)
        kings = kings_after(self._kings, origin, target, taken)
        return position_key(self._other ^ taken, self._own ^ origin | target, kings, self._seat ^ 1)

    def fast_text(self, move: int) -> str:
        return ("x" if move & CAPTURE else "-").join(map(str, visited(move)))

    def fast_parse(self, text: str) -> int:
        """A capture may leave out squares on its way, if all the routes that fit take the same pieces."""
        if not MOVE_TEXT.fullmatch(text.lower()):
            return -1
        wanted = list(map(int, re.findall("[0-9]+", text)))
        fitting = {}  # by what they capture
        for index in range(self.fast_moves(self._listed)):
            move = self._listed.items[index]
            route = visited(move)
            if route == wanted and (move & CAPTURE or "-" in text):
                return move
            if move & CAPTURE and notation.abbreviates(wanted, route):
                fitting[captured(move)] = move
        return fitting.popitem()[1] if len(fitting) == 1 else -1

    def fast_rank(self, moves: MoveList, count: int, depth: int) -> int:
        """The largest captures come first, and then the moves that crown a man."""
        for index in range(count):
            move = moves.items[index]
            moves.ranks[index] = 0
            if move & CAPTURE:
                taken = captured(move)
                moves.ranks[index] = NOISY_RANK * popcount(taken) + 1024 * popcount(taken & self._kings)
            if not self._kings & bit(move & ORIGIN_MASK) and bit(destination(move)) & (BLACK_HOME | WHITE_HOME):
                moves.ranks[index] += NOISY_RANK
        return 0

    def fast_noisy_moves(self, moves: MoveList) -> int:
        """The captures or, if there is none, the steps that crown a man."""
        count = list_captures(moves.items, self._own, self._other, self._kings, self._seat)
        if count:
            return count
        far_row = (BLACK_HOME if self._seat else WHITE_HOME) & ~(self._own | self._other)
        return list_steps(moves.items, self._own & ~self._kings, 0, self._seat, far_row)

    def fast_must_answer(self) -> bool:
        return jumpers(self._own, self._other, self._kings, self._seat) != 0

    def depends_on_history(self) -> bool:
        return True  # even with `draws` off, the evaluation minds the forty moves

    def expected_moves(self) -> int:
        return 16 + popcount(self._own | self._other) // 2

    def _load(self, position: str) -> None:
        black, white, self._kings, self._seat = notation.read_fen(position)
        self._own, self._other = (white, black) if self._seat else (black, white)
        self._quiet_plies = 0

    def _pieces_of(self, seat: int) -> int:
        return self._own if checked_seat(seat) == self._seat else self._other

    def men(self, seat: int) -> int:
        """How many uncrowned pieces the seat has."""
        return popcount(self._pieces_of(seat) & ~self._kings)

    def kings(self, seat: int) -> int:
        return popcount(self._pieces_of(seat) & self._kings)

    def mobility(self, seat: int) -> int:
        """How many steps to an empty square the seat has, whoever is to move. Captures are not counted."""
        own, empty = self._pieces_of(seat), BOARD & ~(self._own | self._other)
        steps = 0
        for direction in range(4):
            steps += popcount(stepped(movers(own, self._kings, seat, direction), direction) & empty)
        return steps

    def must_capture(self) -> bool:
        """Whether the side to move has a capture."""
        return self.fast_must_answer()

    def features(self) -> dict[str, int]:
        """The general terms of `eval=classical`, each as the side to move's count less the other side's."""
        self.require_setup()
        measure(self._features, self._own, self._other, self._kings, self._seat)
        return {name: self._features[index] for index, name in enumerate(WEIGHTS)}

    def fast_cells(self, cells: Words) -> int:
        black = self._other if self._seat else self._own
        white = self._own if self._seat else self._other
        for index in range(32):
            square = index + (index >> 3)
            cells[index] = (black >> square & 1) + 2 * (white >> square & 1) + 2 * (self._kings >> square & 1)
        cells[32] = self._seat
        return 33

    def board(self) -> str:
        """Squares 1 to 32: `b` and `w` are men, `B` and `W` kings, and `-` is empty."""
        black, white = (self._other, self._own) if self._seat else (self._own, self._other)
        text = bytearray(32)
        for index in range(32):
            square = bit(index + (index >> 3))
            letter = ord("b") if black & square else ord("w") if white & square else ord("-")
            text[index] = letter - (ord("b") - ord("B")) if self._kings & square else letter
        return text.decode("ascii")

    def position(self) -> str:
        return notation.write_fen(self.board(), self._seat)

    def __str__(self) -> str:
        return notation.draw(self.board())
