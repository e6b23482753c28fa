"""Plays a game of Go out at random. It knows simple ko only, and never commits suicide."""

from zeitnot.games.go.answers import Answers
from zeitnot.games.go.board import PASS, GoBoard
from zeitnot.games.go.surroundings import free_places, free_sides, is_eye, sides_of
from zeitnot.games.go.tactics import is_sacrifice, is_wasteful
from zeitnot.games.kit.intrinsics import lowest_bit, popcount, random_below
from zeitnot.games.kit.playout import Playout

MARGIN_SHARE = 0.1  # of an informed playout's payoff, which goes by the margin. Twice the board's side earns all of it
LONE_EDGE_ODDS = 56  # out of 256, that a move on the edge is played although no stone is around it


class PlayoutPolicy:
    """Uninformed, it picks any move that fills no eye of its own. Informed, it first tries to answer the last move.

    It plays on its own `board`, which must not be the one that it starts from. Informed, it makes no sacrifice for a
    seat whose bit is set in `cautious_seats`.
    """

    def __init__(self, board: GoBoard, komi: float) -> None:
        self._answers = Answers(board)
        self._board, self._komi = board, komi
        self.cautious_seats = 0

    def payoff(self, start: GoBoard, seat: int, last: int, playout: Playout) -> float:
        """Black's, in one playout. An informed one stops once a side has taken a lead that it will hardly lose."""
        board = self._board
        decisive = max(20, board.size * board.size // 4) if playout.informed else 8 * board.cells
        is_finished = self.play_out(start, seat, last, playout, decisive)
        margin = (board.final_area() if is_finished else board.lead) - self._komi
        outcome = (margin > 0) - (margin < 0)
        if not playout.informed:
            return outcome
        return outcome + MARGIN_SHARE * (max(-1.0, min(1.0, margin / (2 * board.size))) - outcome)

    def play_out(self, start: GoBoard, seat: int, last: int, playout: Playout, decisive: int) -> bool:
        """Until both sides pass, or a long cycle of kos has used up the plies.

        Or, and then it returns False, until a side leads by `decisive` stones after komi, half of them newly gained.
        """
        board = self._board
        start.refresh()
        board.copy(start)
        if playout.informed:
            self._answers.begin()
        komi, passes = int(self._komi), 0
        highest = max(komi + decisive, board.lead + decisive // 2)
        lowest = min(komi - decisive, board.lead - decisive // 2)
        for _ in range(3 * board.cells):
            if playout.informed:
                move = self._answers.pick(seat, last, playout.random)
                if move == PASS or self._is_too_bold(move, seat):
                    move = self._sensible_move(seat, playout)
            else:
                move = self._any_move(seat, playout)
            if move != PASS:
                board.place(move, seat)
                playout.note(move, seat)
                passes = 0
                if not lowest <= board.lead <= highest:
                    return False
            elif passes:
                break
            else:
                board.ko, passes = PASS, 1
            seat, last = 1 - seat, move
        return True

    def _any_move(self, seat: int, playout: Playout) -> int:
        board = self._board
        count = board.empty_count
        while count:
            point = board.empties[random_below(playout.random, count)]
            if not is_eye(board.surroundings[point], seat) and not board.is_suicide(point, seat) and point != board.ko:
                return point
            count -= 1
            board.swap_empties(point, count)
        return PASS

    def _sensible_move(self, seat: int, playout: Playout) -> int:
        board = self._board
        count, put_off = board.empty_count, PASS
        while count:
            point = board.empties[random_below(playout.random, count)]
            if point != board.ko and not is_wasteful(board, point, seat) and not self._is_too_bold(point, seat):
                seen = board.surroundings[point]
                is_lone_edge = seen != 0 and seen >> 8 == seen & 255
                if not is_lone_edge or random_below(playout.random, 256) < LONE_EDGE_ODDS:
                    return self._sparing_eyes(point, seat)
                put_off = point
            count -= 1
            board.swap_empties(point, count)
        return put_off

    def _sparing_eyes(self, point: int, seat: int) -> int:
        """The move, or where it would fill a nook of the seat's own, the neighbour that turns the nook into an eye."""
        board = self._board
        seen = board.surroundings[point]
        if popcount(free_sides(seen)) != 1 or sides_of(seen, 1 - seat) or popcount(free_places(seen)) > 4:
            return point
        beside = point + board.around[lowest_bit(free_sides(seen))]
        return point if is_wasteful(board, beside, seat) or self._is_too_bold(beside, seat) else beside

    def _is_too_bold(self, point: int, seat: int) -> bool:
        return self.cautious_seats >> seat & 1 != 0 and is_sacrifice(self._board, point, seat)
