"""Fits the four functions of an `ArrayGame` to the compiled search, and keeps the game's position and history."""

from collections.abc import Callable, Mapping, Sequence
from math import floor, isinf
from typing import Any

from zeitnot.games.arrays.calls import ArrayCalls
from zeitnot.games.kit.fast_game import FastGame, MoveList
from zeitnot.games.kit.intrinsics import Words, copy_words, mix, random_below, wrap
from zeitnot.games.kit.playout import MAX_PLAYOUT_PLIES, Playout

FUNCTIONS = ("moves", "apply", "seat", "payoff")
MOVES, APPLY, SEAT, PAYOFF = range(4)
MAX_MOVE = 0xFFFF
CHANCE_SEAT, UNKNOWN = -1, -2
# With `draw_at_repetition`, these follow the cells that are saved for each ply.
KEY, TIMES, EARLIER, REPETITION_WORDS = range(4)
BUCKETS = 4096  # of keys, each the start of a chain through the plies that had such a key
SALT_STEP = 0x9E3779B97F4A7C15  # from one cell to the next, so that a value hashes differently in each
MAX_SAVED_WORDS = 1 << 28
POLL_PLIES = 128  # of compiled playouts, between looks at the clock


class ArrayAdapter(FastGame):
    """There is one state, which `apply` changes. A move saves a copy first, and undoing it copies that back.

    Compiled or not, the same functions are called in the same order, so a search gives the same answer.
    """

    def __init__(
        self,
        functions: Mapping[str, Callable[..., Any]],
        start: Sequence[int],
        max_moves: int,
        has_chance: bool,
        draws_at: int,
        move_text: Callable[[int], str],
    ) -> None:
        """`draws_at` is the game's `draw_at_repetition`, or 0."""
        self._cells = len(start)
        FastGame.__init__(self, self._cells + (REPETITION_WORDS if draws_at else 0))
        self.calls = ArrayCalls(functions, self._cells, max_moves)
        self.calls.state_array[:] = start
        self.first_cells = list(start)
        self._start = self.position()
        self._has_chance, self._draws_at, self._move_text = has_chance, draws_at, move_text
        self._texts: dict[int, str] = {}
        self._codes: dict[str, int] = {}
        self._count = self._seat = UNKNOWN  # of the moves in `calls.out`, and the seat, once they have been asked for
        self._before_playout = self.memory.words(self._cells)
        self._playout_moves = self.memory.ints(MAX_PLAYOUT_PLIES)
        self._playout_plies = self._plies_to_poll = 0
        self._last_ply_of = self.memory.ints(BUCKETS if draws_at else 1)  # plus 1, so that 0 is none
        self._key, self._times = self._hash(), 1  # kept up only with `draws_at`

    def fast_moves(self, moves: MoveList) -> int:
        count = self._list_moves()
        moves.reserve(count)
        for index in range(count):
            moves.items[index] = self.calls.out[index]
        return count

    def fast_chance(self, moves: MoveList) -> int:
        if not self._has_chance or self._ask_seat() != CHANCE_SEAT:
            return 0
        count = self.fast_moves(moves)
        for index in range(count):
            moves.ranks[index] = 1
        return count

    def fast_play(self, move: int) -> int:
        if self.ply == self.capacity:
            if self.capacity * self._saved_per_ply > MAX_SAVED_WORDS:
                raise ValueError(f"a game with a state this large cannot go on after {self.ply:,} plies")
            self.grow()
        copy_words(self.saved, self.ply * self._saved_per_ply, self.calls.state, 0, self._cells)
        self._apply(move)
        self.played[self.ply] = move
        self.ply += 1
        if self._draws_at:
            self._count_repetitions()
        return 0

    def fast_undo(self) -> int:
        return self.rewind(self.ply - 1)

    def rewind(self, ply: int) -> int:
        if ply >= self.ply:
            return 0
        while self._draws_at and self.ply > ply:
            self.ply -= 1
            record = self._record_of(self.ply)
            self._key, self._times = self.saved[record + KEY], self.saved[record + TIMES]
            self._last_ply_of[self._key % BUCKETS] = self.saved[record + EARLIER]
        self.ply = ply
        copy_words(self.calls.state, 0, self.saved, ply * self._saved_per_ply, self._cells)
        self._count = self._seat = UNKNOWN
        return 0

    def fast_to_move(self) -> int:
        return max(self._ask_seat(), 0)

    def fast_is_over(self) -> bool:
        return self._list_moves() == 0

    def fast_payoff(self) -> float:
        if self._is_repetition_draw():
            return 0.0
        payoff = self._call(PAYOFF, 0)
        if isinf(payoff):
            raise self.calls.blame(PAYOFF, f"must return a finite number, and it gave {payoff}")
        return payoff

    def fast_key(self) -> int:
        return self._key if self._draws_at else self._hash()

    def fast_cells(self, cells: Words) -> int:
        copy_words(cells, 0, self.calls.state, 0, self._cells)
        return self._cells

    def fast_playout(self, playout: Playout) -> float:
        """Chance draws evenly among the moves, as random play does. Only repetitions need each ply to be saved."""
        start = self.ply
        copy_words(self._before_playout, 0, self.calls.state, 0, self._cells)
        try:
            for _ in range(MAX_PLAYOUT_PLIES):
                count = self._list_moves()
                if count == 0:
                    return self.fast_payoff()
                move = self.calls.out[random_below(playout.random, count)]
                if playout.room and self._ask_seat() != CHANCE_SEAT:
                    playout.note(move, self._seat)
                if self._draws_at:
                    self.fast_play(move)
                else:
                    self._apply(move)
                    self._playout_moves[self._playout_plies] = move
                    self._playout_plies += 1
                self._plies_to_poll -= 1
                if self._plies_to_poll <= 0:  # one playout of a slow game can outlast the search's time
                    self._plies_to_poll = POLL_PLIES if self.calls.address else 1
                    playout.control.poll()
            return 0.0
        finally:
            self.rewind(start)
            copy_words(self.calls.state, 0, self._before_playout, 0, self._cells)
            self._playout_plies, self._count, self._seat = 0, UNKNOWN, UNKNOWN

    def fast_text(self, move: int) -> str:
        text = self._texts.get(move)
        if text is None:
            text = self._texts[move] = self._move_text(move)
            if self._codes.setdefault(text, move) != move:
                raise ValueError(f"move_text() gives {text!r} for two moves, {self._codes[text]} and {move}")
        return text

    def fast_parse(self, text: str) -> int:
        if text not in self._codes:
            FastGame.legal_moves(self)  # which gives each its text
        return self._codes.get(text, -1)

    def depends_on_history(self) -> bool:
        return self._draws_at != 0

    def position(self) -> str:
        return " ".join([str(cell) for cell in self.calls.state_array.tolist()])

    def is_chance_to_act(self) -> bool:
        return self._has_chance and self._ask_seat() == CHANCE_SEAT and not self.fast_is_over()

    def moves_played(self) -> list[int]:
        return [self.played[ply] for ply in range(self.ply)]

    def replay(self, moves: list[int]) -> None:
        """They are taken to be legal."""
        for move in moves:
            self.fast_play(move)

    def _list_moves(self) -> int:
        if self._count != UNKNOWN:
            return self._count
        if self._is_repetition_draw():
            return 0
        answer = self._call(MOVES, 0)
        if not 0 <= answer <= self.calls.room or answer != floor(answer):
            counts = f"from 0 to max_moves, which is {self.calls.room}"
            raise self.calls.blame(MOVES, f"must return how many moves it wrote, {counts}, and it gave {answer:g}")
        count, all_bits = int(answer), 0
        for index in range(count):
            all_bits |= self.calls.out[index]
        if all_bits > MAX_MOVE:
            wrong = [move for move in self.calls.out_array[:count].tolist() if not 0 <= move <= MAX_MOVE]
            raise self.calls.blame(MOVES, f"wrote the move {wrong[0]}, and a move must be from 0 to {MAX_MOVE:,}")
        self._count = count
        return count

    def _ask_seat(self) -> int:
        if self._seat == UNKNOWN:
            answer = self._call(SEAT, 0)
            if answer == 0 or answer == 1 or (answer == CHANCE_SEAT and self._has_chance):
                self._seat = int(answer)
            elif self.fast_is_over():  # it then matters to nobody
                self._seat = 0
            else:
                seats = "0, 1 or -1" if self._has_chance else "0 or 1 (or -1, if the class has chance = True)"
                raise self.calls.blame(SEAT, f"must return {seats}, and it gave {answer:g}")
        return self._seat

    def _apply(self, move: int) -> int:
        self._count = self._seat = UNKNOWN
        self._call(APPLY, move)
        return 0

    def _call(self, operation: int, move: int) -> float:
        answer = self.calls.call(operation, move)
        if answer != answer:
            # The function may have changed the state before it failed.
            self.calls.state_array[:] = self.first_cells
            for earlier in self.moves_played() + [self._playout_moves[ply] for ply in range(self._playout_plies)]:
                self.calls.call(APPLY, earlier)
            raise self.calls.explain(operation, move)
        return answer

    def _hash(self) -> int:
        key, salt = 0, 0
        for index in range(self._cells):
            salt = wrap(salt + SALT_STEP)
            key = wrap(key + mix(self.calls.state[index] ^ salt))
        return key

    def _is_repetition_draw(self) -> bool:
        return self._draws_at != 0 and self._times >= self._draws_at

    def _record_of(self, ply: int) -> int:
        return ply * self._saved_per_ply + self._cells

    def _count_repetitions(self) -> None:
        """Put the position that was just left into its chain, and look the new one up."""
        record, bucket = self._record_of(self.ply - 1), self._key % BUCKETS
        self.saved[record + KEY], self.saved[record + TIMES] = self._key, self._times
        self.saved[record + EARLIER], self._last_ply_of[bucket] = self._last_ply_of[bucket], self.ply
        self._key, self._times = self._hash(), 1
        earlier = self._last_ply_of[self._key % BUCKETS]
        while earlier:
            record = self._record_of(earlier - 1)
            if self.saved[record + KEY] == self._key:
                self._times += self.saved[record + TIMES]
                return
            earlier = self.saved[record + EARLIER]
