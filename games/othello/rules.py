"""Othello's rules and notation. A move is its square's bit, or `PASS`."""

from __future__ import annotations

import array
from pathlib import Path

from zeitnot.games.choice import Choice, verdict
from zeitnot.games.kit import grid
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.fast_game import FastGame, MoveList, checked_seat
from zeitnot.games.kit.intrinsics import Words, bit, copy_words, lowest_bit, mix, popcount
from zeitnot.games.kit.memory import TABLES
from zeitnot.games.kit.model import Model, Weights, read_weights
from zeitnot.games.kit.pruning import Pruning
from zeitnot.games.othello.bitboard import discs_key, final_margin, flips, legal_squares, stable_discs
from zeitnot.games.othello.evaluation import by_discs, by_features, by_squares
from zeitnot.games.othello.patterns import Patterns, terms_of
from zeitnot.games.othello.solver import PASS, OthelloSolver

NAMES = (*(column + row for row in "12345678" for column in "abcdefgh"), "pass")
CODES = {name: code for code, name in enumerate(NAMES)}
SOLVED_EMPTIES = 16  # from here to the end, a move costs next to no time
SHIPPED = Patterns(read_weights(Path(__file__).with_name("default.weights")))
PRUNING = Pruning(error=300, error_per_ply=0, deviations=0.8, depth_gain=1.3)
FOUR_CELLS = TABLES.words(4 * 256)  # by four squares' black discs, plus 16 times their white ones
for _discs in range(256):
    for _square in range(4):
        FOUR_CELLS[4 * _discs + _square] = (_discs >> _square & 1) + 2 * (_discs >> (4 + _square) & 1)


class Othello(FastGame):
    """Seat 0 plays Black, written `X`. A side with no move passes, and the game ends when neither has one."""

    name = "othello"
    symbols = "-XO"
    evaluations = ("default", "discs", "squares", "features")

    def __init__(self) -> None:
        FastGame.__init__(self, 3)
        self._own = bit(CODES["e4"]) | bit(CODES["d5"])  # the discs of the side to move
        self._other = bit(CODES["d4"]) | bit(CODES["e5"])
        self._legal = legal_squares(self._own, self._other)
        self._seat = 0
        self._patterns = SHIPPED

    def fast_moves(self, moves: MoveList) -> int:
        squares = self._legal
        if not squares:
            moves.items[0] = PASS
            return 1 if legal_squares(self._other, self._own) else 0
        count = 0
        while squares:
            moves.items[count] = lowest_bit(squares)
            squares &= squares - 1
            count += 1
        return count

    def fast_play(self, move: int) -> int:
        if self.ply == self.capacity:
            self.grow()
        self.played[self.ply] = move
        self.saved[3 * self.ply] = self._own
        self.saved[3 * self.ply + 1] = self._other
        self.saved[3 * self.ply + 2] = self._legal
        self.ply += 1
        if move == PASS:
            self._own, self._other = self._other, self._own
        else:
            flipped = flips(self._own, self._other, move)
            self._own, self._other = self._other ^ flipped, self._own | flipped | bit(move)
        self._legal = legal_squares(self._own, self._other)
        self._seat ^= 1
        return 0

    def fast_undo(self) -> int:
        self.ply -= 1
        self._own = self.saved[3 * self.ply]
        self._other = self.saved[3 * self.ply + 1]
        self._legal = self.saved[3 * self.ply + 2]
        self._seat ^= 1
        return 0

    def fast_to_move(self) -> int:
        return self._seat

    def fast_is_over(self) -> bool:
        return not self._legal and not legal_squares(self._other, self._own)

    def fast_payoff(self) -> float:
        margin = final_margin(self._own, self._other)
        return 0 if margin == 0 else 1 if (margin > 0) == (self._seat == 0) else -1

    def fast_evaluate(self) -> int:
        if self.evaluation == 0:
            return self._patterns.recall(self._own, self._other, self._legal)
        if self.evaluation == 3:
            return by_features(self._own, self._other, self._legal)
        return by_discs(self._own, self._other) if self.evaluation == 1 else by_squares(self._own, self._other)

    def fast_key(self) -> int:
        return mix(discs_key(self._own, self._other) ^ self._seat)

    def fast_key_after(self, move: int) -> int:
        if move == PASS:
            return 0
        flipped = flips(self._own, self._other, move)
        return mix(discs_key(self._other ^ flipped, self._own | flipped | bit(move)) ^ self._seat ^ 1)

    def fast_text(self, move: int) -> str:
        return NAMES[move]

    def fast_parse(self, text: str) -> int:
        return CODES.get(text.lower(), -1)

    def fast_rank(self, moves: MoveList, count: int, depth: int) -> int:
        """Away from the leaves, look one move ahead. Leaving few replies also makes for a small subtree."""
        if depth < 2 + (self.evaluation != 0) or count == 1:
            return FastGame.fast_rank(self, moves, count, depth)
        for index in range(count):
            move = moves.items[index]
            flipped = flips(self._own, self._other, move)
            own, other = self._own | flipped | bit(move), self._other ^ flipped
            replies = legal_squares(other, own)
            if self.evaluation == 0:
                moves.ranks[index] = -self._patterns.recall(other, own, replies) - 40 * popcount(replies)
            elif self.evaluation == 1:
                moves.ranks[index] = -by_discs(other, own) - 60 * popcount(replies)
            else:
                moves.ranks[index] = -by_features(other, own, replies)
        return 0

    def trainable(self) -> Model:
        from zeitnot.games.othello.model import PatternModel  # late, as it imports this unit

        return PatternModel()

    def pruning(self) -> Pruning | None:
        return PRUNING if self.evaluation == 0 else None

    def use_evaluation(self, name: str) -> None:
        FastGame.use_evaluation(self, name)
        self._patterns = SHIPPED

    def use_weights(self, weights: Weights) -> None:
        self.require_setup()
        self._patterns, self.evaluation = Patterns(weights), 0

    def _pattern_terms(self, shared: array.array[int]) -> tuple[int, array.array[int]]:
        return terms_of(self._own, self._other, shared)

    def expected_moves(self) -> int:
        return max(2, (self.empties() - SOLVED_EMPTIES) // 2)

    def solver_depth(self) -> int | None:
        return max(1, self.empties() - 7)

    def solve(self, control: Control, exactly: bool = True) -> Choice:
        if FastGame.result(self) is not None:
            raise ValueError("the game is over")
        control.poll()  # which also refuses None, as the compiled solver would not
        move, score = OthelloSolver(self._own, self._other, self._patterns, control).solve(exactly)
        return Choice(NAMES[move], score, self.empties(), control.nodes, [NAMES[move]], verdict(score))

    def final_score(self) -> float:
        return final_margin(self._own, self._other)

    def _load(self, position: str) -> None:
        squares, seat = grid.split_side(position)
        black, white = grid.read_squares(squares, 64)
        self._own, self._other = (white, black) if seat else (black, white)
        self._legal = legal_squares(self._own, self._other)
        self._seat = seat

    def _discs_of(self, seat: int) -> int:
        return self._own if checked_seat(seat) == self._seat else self._other

    def discs(self, seat: int) -> int:
        """How many discs the seat has."""
        return popcount(self._discs_of(seat))

    def empties(self) -> int:
        return 64 - popcount(self._own | self._other)

    def mobility(self, seat: int) -> int:
        """On how many squares the seat could play, if it were to move."""
        return popcount(legal_squares(self._discs_of(seat), self._discs_of(1 - seat)))

    def stability(self, seat: int) -> int:
        """How many of the seat's discs are sure never to be turned. It may count too few, and never too many."""
        return popcount(stable_discs(self._discs_of(seat), self._discs_of(1 - seat)))

    def fast_cells(self, cells: Words) -> int:
        black = self._other if self._seat else self._own
        white = self._own if self._seat else self._other
        for square in range(0, 64, 4):
            copy_words(cells, square, FOUR_CELLS, 4 * ((black >> square & 15) + 16 * (white >> square & 15)), 4)
        cells[64] = self._seat
        return 65

    def board(self) -> str:
        """64 of `X`, `O` and `-`, in the order a1 b1 ... h8."""
        black, white = (self._other, self._own) if self._seat else (self._own, self._other)
        text = bytearray(64)
        for square in range(64):  # without a branch, as users' evaluations call this at every leaf
            text[square] = (
                ord("-") + (black >> square & 1) * (ord("X") - ord("-")) + (white >> square & 1) * (ord("O") - ord("-"))
            )
        return text.decode("ascii")

    def position(self) -> str:
        return f"{self.board()} {'XO'[self._seat]}"

    def __str__(self) -> str:
        return grid.draw(self.board(), "abcdefgh", "12345678")
