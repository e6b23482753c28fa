"""Solves Connect Four exactly. A win scores 22 less the winner's stones, and scores are for the side to move.

Every search has a null window: it asks whether the score is above `alpha`, and returns a bound on that side.
"""

from zeitnot.games.connect4.bitboard import BOARD, ODD_ROWS, has_four, mirrored, playable, winning_squares
from zeitnot.games.kit.bounds import Bounds
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.intrinsics import lowest_bit, mix, popcount
from zeitnot.games.kit.memory import TABLES, Memory

WORST = -22  # below every score
LAST_TABLE_PLY = 32  # later positions are quicker to search than to look up

LINES = TABLES.ints(49)  # by square, how many lines of four run through it
for _step in (1, 6, 7, 8):
    for _start in range(49 - 3 * _step):
        _line = range(_start, _start + 4 * _step, _step)
        for _square in _line:
            LINES[_square] += all(part % 7 < 6 for part in _line)


def _safe_squares(taken: int, dangers: int) -> int:
    """The moves after which the opponent, who needs one of `dangers`, cannot win at once."""
    squares = playable(taken)
    forced = squares & dangers
    if forced:
        squares = 0 if forced & (forced - 1) else forced
    return squares & ~(dangers >> 1)


def _above(squares: int) -> int:
    """Every square higher in its column than one of these."""
    squares = squares << 1 & BOARD
    for _ in range(4):
        squares |= squares << 1 & BOARD
    return squares


def _claimeven_bound(own: int, taken: int, dangers: int) -> int:
    """A bound on the first player's score, if the second only ever answers on top (Allis's claimeven).

    That gives the second player every even square but those playable now, of which one answers another.
    """
    empty = BOARD ^ taken
    claimed = empty & ~ODD_ROWS & ~playable(taken)
    if has_four(own | empty & ~claimed & ~_above(claimed & dangers)):
        return -WORST
    return -1 if has_four(own ^ taken | claimed) else 0


class Connect4Solver:
    """Solves one position. `own` holds the stones of the side to move, and `taken` those of both."""

    def __init__(self, own: int, taken: int, control: Control) -> None:
        self._own, self._taken = own, taken
        self._control = control
        self._table = Bounds()
        # Whether play from here can reach both a position and its mirror image.
        self._symmetric = not own & mirrored(own ^ taken)
        # The moves of the node at ply n are kept from index 8 n on.
        self._memory = Memory()
        self._squares = self._memory.words(8 * 42)
        self._threats = self._memory.words(8 * 42)  # the mover's winning squares after the move
        self._ranks = self._memory.ints(8 * 42)
        self._found = 0  # the best move of the node that `_branch` last left

    def solve(self, exactly: bool) -> tuple[int, int]:
        """The best column and its score, or if not `exactly`, a column and a score that have the right outcome."""
        own, taken, ply = self._own, self._taken, popcount(self._taken)
        self._control.tick()
        wins = winning_squares(own, taken) & playable(taken)
        if wins:
            return lowest_bit(wins) // 7, (43 - ply) // 2
        dangers = winning_squares(own ^ taken, taken)
        safe = _safe_squares(taken, dangers)
        move = safe or playable(taken) & dangers or playable(taken)
        lower, upper = -((42 - ply) // 2), (41 - ply) // 2
        while safe and lower < upper and (exactly or lower <= 0 <= upper):
            # Bisect, but far from zero first: a quick win or loss takes only a shallow search to settle.
            alpha = (lower + upper) // 2
            alpha = min(alpha, -(-lower // 2)) if alpha <= 0 else max(alpha, upper // 2)
            alpha = min(alpha if exactly else 0, upper - 1)
            score = self._branch(own, taken, safe, alpha, ply)
            if score > alpha:
                lower, move = score, self._found
            else:
                upper = score
        return lowest_bit(move) // 7, lower if exactly or upper >= 0 else upper

    def _key(self, own: int, taken: int) -> int:
        code = own + taken  # different for every position
        return mix((min(code, mirrored(code)) if self._symmetric else code) + 1)

    def _search(self, own: int, taken: int, dangers: int, alpha: int, ply: int) -> int:
        """The side to move has no win at once. `dangers` are the opponent's winning squares."""
        if self._control.nodes >= self._control.next_poll:
            self._control.poll()
        self._control.nodes += 1
        if ply == 42:
            return 0
        safe = _safe_squares(taken, dangers)
        if not safe:
            return -((42 - ply) >> 1)
        if ply >= 40:
            return 0
        lower, upper = -((40 - ply) >> 1), (41 - ply) >> 1
        if lower > alpha:
            return lower
        if alpha >= -1 and not ply & 1:
            upper = min(upper, _claimeven_bound(own, taken, dangers))
        if upper <= alpha:
            return upper
        if not safe & (safe - 1):
            return -self._search(own ^ taken, taken | safe, winning_squares(own | safe, taken | safe), ~alpha, ply + 1)
        if ply > LAST_TABLE_PLY:
            return self._branch(own, taken, safe, alpha, ply)

        key = self._key(own, taken)
        self._table.probe(key)
        lower, upper = max(lower, self._table.lower), min(upper, self._table.upper)
        if lower > alpha:
            return lower
        if upper <= alpha:
            return upper
        score = self._branch(own, taken, safe, alpha, ply)
        if score > alpha:
            self._table.store(key, score, upper, 0, 42 - ply)
        else:
            self._table.store(key, lower, score, 0, 42 - ply)
        return score

    def _branch(self, own: int, taken: int, safe: int, alpha: int, ply: int) -> int:
        start = 8 * ply
        end = self._list_moves(own, taken, safe, ply)
        if ply < LAST_TABLE_PLY:
            for index in range(start, end):
                self._table.probe(self._key(own ^ taken, taken | self._squares[index]))
                if -self._table.upper > alpha:
                    self._found = self._squares[index]
                    return -self._table.upper
        best = WORST
        for _ in range(start, end):
            index = self._take_best(start, end)
            square = self._squares[index]
            best = max(best, -self._search(own ^ taken, taken | square, self._threats[index], ~alpha, ply + 1))
            if best > alpha:
                self._found = square
                break
        return best

    def _list_moves(self, own: int, taken: int, safe: int, ply: int) -> int:
        """Rank the moves by the threats that they leave, and return the index past the last."""
        good_rows = ODD_ROWS << (ply & 1)
        end = 8 * ply
        while safe:
            square = safe & (~safe + 1)
            safe ^= square
            if ply < LAST_TABLE_PLY:
                self._table.expect(self._key(own ^ taken, taken | square))
            threats = winning_squares(own | square, taken | square)
            self._squares[end], self._threats[end] = square, threats
            self._ranks[end] = 16 * popcount(threats) + 8 * popcount(threats & good_rows) + LINES[lowest_bit(square)]
            end += 1
        return end

    def _take_best(self, start: int, end: int) -> int:
        """The index of the highest ranked move that has not been taken yet."""
        best = start
        for index in range(start + 1, end):
            if self._ranks[index] > self._ranks[best]:
                best = index
        self._ranks[best] = -1000
        return best
