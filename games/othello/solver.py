"""Solves Othello endings exactly. Scores are final disc margins for `own`, the side to move, and so are even.

Every search has a null window: it asks whether the score is above `alpha`, and returns a bound on that side.
"""

from zeitnot.games.kit.bounds import Bounds
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.intrinsics import bit, highest_bit, lowest_bit, popcount, wrap
from zeitnot.games.kit.memory import TABLES, Memory
from zeitnot.games.othello.bitboard import (
    CORNERS,
    discs_key,
    final_margin,
    flips,
    last_flips,
    legal_squares,
    neighbours,
    stable_discs,
)
from zeitnot.games.othello.patterns import Patterns

PASS = 64
WORST = -66  # below every score
FEW_EMPTIES = 6  # from here on, neither sorting moves nor the table pays
NEAR_EMPTIES = 9  # from here on, positions go into a table that is small enough for the processor's cache
NEAR_BUCKETS = 1 << 13
PATTERN_EMPTIES = 11  # down to here, the trained evaluation helps to rank moves
PRESEARCH_EMPTIES = 16  # and down to here, a search on it
PRESEARCH_WINDOW = 1200  # hundredths of a disc below `alpha`, where a presearch stops telling moves apart
FIRST_RANK = 1 << 20

QUADRANTS = TABLES.words(64)  # by square
for _square in range(64):
    QUADRANTS[_square] = (bit(0) * 0x0F0F0F0F) << (_square & 36)


def _odd_quadrants(empty: int) -> int:
    """The quarters of the board with an odd number of empty squares. Who starts in one tends to end there too."""
    odd = 0
    while empty:
        odd ^= QUADRANTS[lowest_bit(empty)]
        empty &= empty - 1
    return odd


class OthelloSolver:
    """Solves one position."""

    def __init__(self, own: int, other: int, patterns: Patterns, control: Control) -> None:
        self._own, self._other = own, other
        self._patterns = patterns
        self._control = control
        self._table, self._near_table = Bounds(), Bounds(NEAR_BUCKETS)
        # The moves of the node with n empty squares are kept from index 64 n on.
        self._memory = Memory()
        self._squares = self._memory.ints(65 * 64)
        self._ranks = self._memory.ints(65 * 64)
        self._flipped = self._memory.words(65 * 64)
        self._keys = self._memory.words(65 * 64)
        self._found = PASS  # the best move of the node that `_search` last left

    def solve(self, exactly: bool) -> tuple[int, int]:
        """The best move and its score, or if not `exactly`, a move and a score that have the right outcome.

        From a guess, each search moves one bound, until the two meet (Plaat's MTD(f)).
        """
        own, other = self._own, self._other
        empties = 64 - popcount(own | other)
        guess = self._presearch(own, other, min(6, empties // 4), -6400, 6400)
        score = 2 * round(guess / 200) if exactly else 2 if guess > 0 else 0
        legal = legal_squares(own, other)
        lower, upper, move = WORST, 64, lowest_bit(legal) if legal else PASS
        while lower < upper and (exactly or lower <= 0 <= upper):
            alpha = score if score == lower else score - 2
            score = self._branch(own, other, legal, alpha, empties, move if lower > WORST else PASS)
            if score > alpha:
                lower, move = score, self._found
            else:
                upper = score
        return move, lower if upper >= 0 else upper

    def _tick(self) -> int:
        """`Control.tick`, in a form that the compiler inlines."""
        if self._control.nodes >= self._control.next_poll:
            self._control.poll()
        self._control.nodes += 1
        return 0

    def _search(self, own: int, other: int, alpha: int, empties: int) -> int:
        if empties <= FEW_EMPTIES:
            return self._search_few(own, other, alpha, empties, _odd_quadrants(wrap(~(own | other))))
        self._tick()
        key, table = discs_key(own, other), self._table if empties > NEAR_EMPTIES else self._near_table
        upper = self._stability_bound(own, other, alpha, empties)
        if upper <= alpha:
            return upper
        legal = legal_squares(own, other)
        table.probe(key)
        lower, upper, first = table.lower, table.upper, table.move
        if lower > alpha:
            return lower
        if upper <= alpha:
            return upper
        score = self._branch(own, other, legal, alpha, empties, first)
        if score > alpha:
            table.store(key, score, upper, self._found, empties)
        else:
            table.store(key, lower, score, first, empties)
        return score

    def _stability_bound(self, own: int, other: int, alpha: int, empties: int) -> int:
        """A bound on the score, from the opponent's stable discs. They are counted only where they may settle it."""
        if alpha < 2 * empties - 6 or 64 - 2 * popcount(other) > alpha:
            return 64
        return 64 - 2 * popcount(stable_discs(other, own))

    def _branch(self, own: int, other: int, legal: int, alpha: int, empties: int, first: int) -> int:
        """Search the legal moves, starting with `first` if it is one."""
        if not legal:
            if legal_squares(other, own):
                best = -self._search(other, own, -alpha - 2, empties)
            else:
                best = final_margin(own, other)
            self._found = PASS
            return best

        start = end = 64 * empties
        while legal:
            self._squares[end] = lowest_bit(legal)
            self._flipped[end] = flips(own, other, self._squares[end])
            legal &= legal - 1
            end += 1
        if empties - 1 > FEW_EMPTIES:
            self._expect_entries(own, other, start, end)
        # Ranking without a presearch takes about as long as those entries take to come from memory.
        ranks_first = empties < PRESEARCH_EMPTIES
        if ranks_first and end - start > 1:
            self._rank(own, other, alpha, start, end, first)
        if empties - 1 > NEAR_EMPTIES:
            best = self._transposition_cutoff(alpha, start, end)
            if best > alpha:
                return best
        if not ranks_first and end - start > 1:
            self._rank(own, other, alpha, start, end, first)

        best = WORST
        for _ in range(start, end):
            index = self._take_best(start, end)
            square, flipped = self._squares[index], self._flipped[index]
            best = max(best, -self._search(other ^ flipped, own | flipped | bit(square), -alpha - 2, empties - 1))
            if best > alpha:
                self._found = square
                break
        return best

    def _expect_entries(self, own: int, other: int, start: int, end: int) -> None:
        """Work out the key after each move, and have its entry fetched."""
        table = self._table if (start >> 6) - 1 > NEAR_EMPTIES else self._near_table
        for index in range(start, end):
            flipped = self._flipped[index]
            self._keys[index] = discs_key(other ^ flipped, own | flipped | bit(self._squares[index]))
            table.expect(self._keys[index])

    def _transposition_cutoff(self, alpha: int, start: int, end: int) -> int:
        """Enhanced transposition cutoff: a score above `alpha`, if the table already shows that some move has one."""
        for index in range(start, end):
            self._table.probe(self._keys[index])
            if -self._table.upper > alpha:
                self._found = self._squares[index]
                return -self._table.upper
        return WORST

    def _rank(self, own: int, other: int, alpha: int, start: int, end: int, first: int) -> int:
        """Fastest first: the move that leaves the fewest replies has the smallest tree. Far from the end, it has to
        look good as well. Ranks are hundredths of a disc."""
        empties = start >> 6
        odd = _odd_quadrants(wrap(~(own | other))) if empties < PATTERN_EMPTIES else 0
        depth = max(0, empties - PRESEARCH_EMPTIES + 3) // 3
        for index in range(start, end):
            placed = bit(self._squares[index])
            mover, waiter = own | self._flipped[index] | placed, other ^ self._flipped[index]
            replies = legal_squares(waiter, mover)
            rank = -300 * (popcount(replies) + popcount(replies & CORNERS))
            if self._squares[index] == first:
                rank = FIRST_RANK
            elif empties < PATTERN_EMPTIES:
                rank -= 30 * popcount(neighbours(mover) & ~(mover | waiter))
                rank += 90 * (placed & CORNERS != 0) + 120 * (placed & odd != 0)
            elif depth == 0:
                rank -= self._patterns.evaluate(waiter, mover, replies)
            else:
                rank -= self._presearch(waiter, mover, depth, -6400, PRESEARCH_WINDOW - 100 * alpha)
            self._ranks[index] = rank
        return 0

    def _presearch(self, own: int, other: int, depth: int, alpha: int, beta: int) -> int:
        """The margin that a small search on the evaluation expects, in hundredths of a disc, held within the window."""
        self._tick()
        legal = legal_squares(own, other)
        if not legal:
            if legal_squares(other, own):
                return -self._presearch(other, own, depth, -beta, -alpha)
            return max(alpha, min(beta, 100 * final_margin(own, other)))
        if depth == 0:
            return max(alpha, min(beta, self._patterns.evaluate(own, other, legal)))
        while legal and alpha < beta:
            square = lowest_bit(legal & CORNERS or legal)
            legal ^= bit(square)
            flipped = flips(own, other, square)
            alpha = -self._presearch(other ^ flipped, own | flipped | bit(square), depth - 1, -beta, -alpha)
        return alpha

    def _take_best(self, start: int, end: int) -> int:
        """The index of the highest ranked move that has not been taken yet."""
        best = start
        for index in range(start + 1, end):
            if self._ranks[index] > self._ranks[best]:
                best = index
        self._ranks[best] = -FIRST_RANK
        return best

    def _search_few(self, own: int, other: int, alpha: int, empties: int, odd: int) -> int:
        """Near the end, moves are ordered by parity alone."""
        if empties <= 2:
            return self._search_last(own, other, alpha)
        self._tick()
        best = self._stability_bound(own, other, alpha, empties)
        if best <= alpha:
            return best
        legal = legal_squares(own, other)
        if not legal:
            if legal_squares(other, own):
                return -self._search_few(other, own, -alpha - 2, empties, odd)
            return final_margin(own, other)
        best = WORST
        while legal and best <= alpha:
            preferred = legal & odd or legal
            square = lowest_bit(preferred & CORNERS or preferred)
            legal ^= bit(square)
            flipped = flips(own, other, square)
            mover = own | flipped | bit(square)
            score = -self._search_few(other ^ flipped, mover, -alpha - 2, empties - 1, odd ^ QUADRANTS[square])
            best = max(best, score)
        return best

    def _search_last(self, own: int, other: int, alpha: int) -> int:
        """With at most two empty squares, trying them is quicker than listing the moves."""
        empty = wrap(~(own | other))
        if not empty & (empty - 1):
            return self._fill_last(own, other, lowest_bit(empty)) if empty else final_margin(own, other)
        self._tick()
        best = self._try_two(own, other, alpha, lowest_bit(empty), highest_bit(empty))
        if best == WORST:
            best = -self._try_two(other, own, -alpha - 2, lowest_bit(empty), highest_bit(empty))
        return final_margin(own, other) if best == -WORST else best

    def _try_two(self, own: int, other: int, alpha: int, first: int, second: int) -> int:
        """`WORST` if neither square is legal."""
        best = WORST
        flipped = flips(own, other, first)
        if flipped:
            best = -self._fill_last(other ^ flipped, own | flipped | bit(first), second)
            if best > alpha:
                return best
        flipped = flips(own, other, second)
        if flipped:
            best = max(best, -self._fill_last(other ^ flipped, own | flipped | bit(second), first))
        return best

    def _fill_last(self, own: int, other: int, square: int) -> int:
        self._tick()
        lead = 2 * popcount(own) - 63
        turned = last_flips(own, square)
        if turned:
            return lead + 2 * turned + 1
        turned = last_flips(other, square)
        return lead - 2 * turned - 1 if turned or lead < 0 else lead + 1
