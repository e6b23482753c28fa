"""The position in a game of Go, its legal moves and its history. A move is its point on the `GoBoard`, or `PASS`."""

from typing import Any

from zeitnot.games.go.board import EMPTY, PASS, GoBoard, stone_key
from zeitnot.games.go.notation import COLUMNS, check_size, handicap_points, point_names, points_by_name, read_position
from zeitnot.games.kit import grid
from zeitnot.games.kit.fast_game import FastGame, MoveList, checked_seat
from zeitnot.games.kit.intrinsics import Words, bit, lowest_bit, mix

KO_RULES = ("off", "simple", "positional", "situational")
NO_KO, SIMPLE, POSITIONAL, SITUATIONAL = 0, 1, 2, 3  # in the same order
DEAD_RULES = ("captured", "agreed")
MAX_KOMI = 1000
MASK_WORDS = 7  # a bit for each cell of the largest board
SAVED = 3 + MASK_WORDS  # for each ply: the key of the stones, the ko point, the passes, and the stones removed


def _index_of(option: str, value: str, choices: tuple[str, ...]) -> int:
    if str(value).lower() not in choices:
        raise ValueError(f"{option} must be {', '.join(choices[:-1])} or {choices[-1]}, not {value!r:.40}")
    return choices.index(value.lower())


class GoState(FastGame):
    """The part of `Go` that knows neither who has won nor what is good play."""

    def __init__(
        self,
        size: int = 19,
        komi: float = 7.5,
        handicap: int = 0,
        ko: str = "positional",
        suicide: bool = False,
        dead: str = "captured",
        passes: int = 2,
    ) -> None:
        check_size(size)
        if not -MAX_KOMI <= komi <= MAX_KOMI:
            raise ValueError(f"komi must be from {-MAX_KOMI} to {MAX_KOMI}, not {komi}")
        if passes not in (0, 2, 3):
            raise ValueError(f"passes must be 2, 3, or 0 for a game that passes do not end, not {passes}")
        self._ko_rule = _index_of("ko", ko, KO_RULES)
        self._removes_dead = _index_of("dead", dead, DEAD_RULES) == 1
        stones = dict.fromkeys(handicap_points(size, handicap), 0)
        self.komi, self.handicap, self._allows_suicide, self._passes_to_end = komi, handicap, suicide, passes
        FastGame.__init__(self, SAVED)
        self._set_up(size, stones, 1 if stones else 0)

    def _set_up(self, size: int, stones: dict[str, int], seat: int) -> int:
        self._board = GoBoard(size)
        self._names = {**point_names(size), PASS: "pass"}
        self._vacated = self.memory.ints(self._board.cells)  # how often a stone has been taken off each point
        self._lost = self.memory.ints(2)  # each seat's stones that have been taken off
        self.size, self._seat = size, seat
        self._passes = self._stones_key = 0
        for name, owner in stones.items():
            point = points_by_name(size)[name]
            self._board.colour[point] = owner
            self._stones_key ^= stone_key(point, owner)
        self._board.refresh()
        for name in stones:
            if not self._board.liberties[self._board.chain[points_by_name(size)[name]]]:
                raise ValueError(f"the stone on {name} has no liberty")
        return 0

    def _load(self, position: str) -> None:
        size, stones, seat = read_position(position)
        self.handicap = 0
        self._set_up(size, stones, seat)

    def options(self) -> dict[str, Any]:
        return {
            "size": self.size,
            "komi": self.komi,
            "handicap": self.handicap,
            "ko": KO_RULES[self._ko_rule],
            "suicide": self._allows_suicide,
            "dead": DEAD_RULES[self._removes_dead],
            "passes": self._passes_to_end,
        }

    def fast_moves(self, moves: MoveList) -> int:
        if self.fast_is_over():
            return 0
        board = self._board
        board.refresh()
        count = 0
        for point in range(board.cells):
            if board.colour[point] != EMPTY:
                continue
            if board.is_suicide(point, self._seat):
                if not self._allows_suicide or self._repeats(point):
                    continue
            elif self._vacated[point] and self._repeats(point):  # no earlier position has a stone on any other point
                continue
            moves.items[count] = point
            count += 1
        moves.items[count] = PASS
        return count + 1

    def _repeats(self, point: int) -> bool:
        """Whether the ko rule forbids the move."""
        if self._ko_rule <= SIMPLE:
            return self._ko_rule != NO_KO and point == self._board.ko
        key = self._stones_key ^ self._board.key_change(point, self._seat)
        step = 2 if self._ko_rule == SITUATIONAL else 1
        ply = self.ply - 1
        while ply >= 0:
            if self.saved[SAVED * ply] == key:
                return True
            ply -= step
        return self._ko_rule == POSITIONAL and key == self._stones_key

    def fast_play(self, move: int) -> int:
        if self.ply == self.capacity:
            self.grow()
        board, record = self._board, SAVED * self.ply
        self.played[self.ply] = move
        self.ply += 1
        self.saved[record], self.saved[record + 1], self.saved[record + 2] = self._stones_key, board.ko, self._passes
        for index in range(MASK_WORDS):
            self.saved[record + 3 + index] = 0
        if move == PASS:
            board.ko = PASS
            self._passes += 1
        else:
            board.refresh()
            board.place(move, self._seat)
            self._passes = 0
            self._stones_key ^= stone_key(move, self._seat)
            loser = self._seat if board.colour[move] == EMPTY else 1 - self._seat
            self._lost[loser] += board.removed_count
            for index in range(board.removed_count):
                point = board.removed[index]
                self.saved[record + 3 + (point >> 6)] |= bit(point & 63)
                self._stones_key ^= stone_key(point, loser)
                self._vacated[point] += 1
        self._seat ^= 1
        return 0

    def fast_undo(self) -> int:
        self.ply -= 1
        self._seat ^= 1
        board, record, move = self._board, SAVED * self.ply, self.played[self.ply]
        self._stones_key, board.ko, self._passes = self.saved[record], self.saved[record + 1], self.saved[record + 2]
        if move != PASS:
            loser = self._seat if board.colour[move] == EMPTY else 1 - self._seat
            for index in range(MASK_WORDS):
                mask = self.saved[record + 3 + index]
                while mask:
                    point = 64 * index + lowest_bit(mask)
                    mask &= mask - 1
                    board.colour[point] = loser
                    self._vacated[point] -= 1
                    self._lost[loser] -= 1
            board.colour[move] = EMPTY
            board.stale = True
        return 0

    def fast_to_move(self) -> int:
        return self._seat

    def fast_is_over(self) -> bool:
        return 0 < self._passes_to_end <= self._passes

    def fast_key(self) -> int:
        return mix(self._stones_key ^ mix(bit(40) | min(self._passes, 3) << 10 | self._board.ko << 1 | self._seat))

    def fast_text(self, move: int) -> str:
        return self._names[move]

    def fast_parse(self, text: str) -> int:
        return PASS if text.lower() == "pass" else points_by_name(self.size).get(text.upper(), -1)

    def depends_on_history(self) -> bool:
        return self._ko_rule > SIMPLE

    def play(self, move: str) -> None:
        """An illegal move raises ValueError and changes nothing."""
        try:
            FastGame.play(self, move)
        except ValueError:
            raise ValueError(f"illegal move {move!r:.40}: {self._why_illegal(move)}") from None

    def _why_illegal(self, move: object) -> str:
        point = self.fast_parse(str(move).strip()) if isinstance(move, str) else -1
        if self.fast_is_over():
            return "the game is over"
        if point < 0:
            return f"a move is pass, or a point from A1 to {COLUMNS[self.size - 1]}{self.size} (there is no column I)"
        if self._board.colour[point] != EMPTY:
            return "the point is taken"
        if not self._allows_suicide and self._board.is_suicide(point, self._seat):
            return "it is suicide"
        return f"the {KO_RULES[self._ko_rule]} ko rule forbids it"

    def captures(self, seat: int) -> int:
        """How many stones the seat's opponent has lost since the game was set up."""
        self.require_setup()
        return self._lost[1 - checked_seat(seat)]

    def fast_cells(self, cells: Words) -> int:
        for row in range(self.size):
            for column in range(self.size):
                colour = self._board.colour[(row + 1) * (self.size + 1) + column + 1]  # a seat, or 2 if it is empty
                cells[row * self.size + column] = colour + 1 if colour < 2 else 0
        cells[self.size * self.size] = self.fast_to_move()
        return self.size * self.size + 1

    def board(self) -> str:
        """One of `X`, `O` and `-` for each point, row by row from the top left."""
        self.require_setup()
        return "".join(["XO-"[self._board.colour[point]] for point in point_names(self.size)])

    def position(self) -> str:
        return f"{GoState.board(self)} {'XO'[self._seat]}"

    def __str__(self) -> str:
        return grid.draw(GoState.board(self), COLUMNS[: self.size], [str(row) for row in range(self.size, 0, -1)])
