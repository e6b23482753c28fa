"""Leduc hold'em. A move is a card from 0 to 5, or `FOLD`, `CALL` or `RAISE`."""

import random
from typing import Self

from zeitnot.games.kit.fast_game import FastGame, MoveList, checked_seat
from zeitnot.games.kit.intrinsics import mix

NAMES = ("Js", "Jh", "Qs", "Qh", "Ks", "Kh", "fold", "call", "raise", "?")
FOLD, CALL, RAISE, UNKNOWN = 6, 7, 8, 9
CHANCE, OVER = 2, 3  # whose turn it is, beside the two seats


class Leduc(FastGame):
    """Each seat antes a chip and gets a card. They bet, a shared card is dealt, and they bet again.

    A raise is 2 chips in the first round and 4 in the second, and a round has two at most. A pair beats a high card.
    """

    name = "leduc"
    max_payoff = 13
    default_search = "ismcts"

    def __init__(self) -> None:
        FastGame.__init__(self)
        self._cards = self.memory.ints(3)  # seat 0's, seat 1's and the shared one
        self._stakes = self.memory.ints(2)
        self._read_history()

    def _read_history(self) -> None:
        self._turn, self._folder = CHANCE, -1
        self._dealt = self._raises = 0
        self._stakes[0] = self._stakes[1] = 1
        for ply in range(self.ply):
            self._apply(self.played[ply])

    def _apply(self, move: int) -> None:
        seat = self._turn
        if seat == CHANCE:
            self._cards[self._dealt] = move
            self._dealt += 1
            self._turn, self._raises = CHANCE if self._dealt == 1 else 0, 0
        elif move == FOLD:
            self._turn, self._folder = OVER, seat
        elif move == RAISE:
            self._stakes[seat] = self._stakes[1 - seat] + (2 if self._dealt == 2 else 4)
            self._turn = 1 - seat
            self._raises += 1
        elif seat == 0 and not self._raises:  # a check, which seat 1 may answer
            self._turn = 1
        else:
            self._stakes[seat] = self._stakes[1 - seat]
            self._turn = CHANCE if self._dealt == 2 else OVER

    def _is_dealt(self, card: int) -> bool:
        for index in range(self._dealt):  # noqa: SIM110 (a generator would not compile to C)
            if self._cards[index] == card:
                return True
        return False

    def fast_chance(self, moves: MoveList) -> int:
        if self._turn != CHANCE:
            return 0
        count = 0
        for card in range(6):
            if not self._is_dealt(card):
                moves.items[count], moves.ranks[count] = card, 1
                count += 1
        return count

    def fast_moves(self, moves: MoveList) -> int:
        if self._turn >= CHANCE:
            return self.fast_chance(moves)
        count = 1 if self._raises else 0  # there is no folding where a check is free
        moves.items[0] = FOLD
        moves.items[count], moves.items[count + 1] = CALL, RAISE
        return count + (2 if self._raises < 2 else 1)

    def fast_play(self, move: int) -> int:
        self.played[self.ply] = move  # a hand has 11 plies at most
        self.ply += 1
        self._apply(move)
        return 0

    def fast_undo(self) -> int:
        self.ply -= 1
        self._read_history()
        return 0

    def fast_to_move(self) -> int:
        return self._turn if self._turn < CHANCE else 0

    def fast_is_over(self) -> bool:
        return self._turn == OVER

    def fast_payoff(self) -> float:
        if self._folder >= 0:
            return self._stakes[1] if self._folder else -self._stakes[0]
        return self._stakes[0] * self._showdown()

    def _showdown(self) -> float:
        """1 if seat 0 has the better hand, -1 if the worse. With an unknown card, the mean over what it could be."""
        for index in range(3):
            if self._cards[index] == UNKNOWN:
                total, count = 0.0, 0
                for card in range(6):
                    if not self._is_dealt(card):
                        self._cards[index] = card
                        total, count = total + self._showdown(), count + 1
                        self._cards[index] = UNKNOWN
                return total / count
        first, second, shared = self._cards[0] >> 1, self._cards[1] >> 1, self._cards[2] >> 1
        first, second = 3 if first == shared else first, 3 if second == shared else second
        return (first > second) - (first < second)

    def fast_key(self) -> int:
        key = 1
        for ply in range(self.ply):
            key = key << 4 | self.played[ply]
        return mix(key)

    def fast_text(self, move: int) -> str:
        return NAMES[move]

    def expected_moves(self) -> int:
        return 3

    def chance_outcomes(self) -> dict[str, float]:
        self.require_setup()
        count = self.fast_chance(self._listed)
        return {NAMES[self._listed.items[index]]: 1 / count for index in range(count)}

    def view(self, seat: int | None) -> str:
        """The position, with `?` for each card of another seat. Not even a showdown reveals them."""
        self.require_setup()
        if seat not in (0, 1, None):
            raise ValueError(f"a seat is 0 or 1, or None for a spectator, not {seat!r}")
        moves = [NAMES[self.played[ply]] for ply in range(self.ply)]
        for owner in range(min(2, self.ply)):
            if seat is None or owner != int(seat):
                moves[owner] = "?"
        return " ".join(moves)

    def from_view(self, view: str, rng: random.Random) -> Self:
        if type(self) is Leduc:
            game = type(self)()
        else:  # keep the subclass's options, and let it see each move
            game = self.copy()
            while FastGame.history(game):
                game.undo()
            Leduc.__init__(game)
        shown = view.lower().split()
        unseen = [card for card in NAMES[:6] if card.lower() not in shown]
        for move in view.split():
            game.play(unseen.pop(rng.randrange(len(unseen))) if move == "?" and unseen else move)
        return game

    def _load(self, position: str) -> None:
        for move in position.split():
            if move == "?" and self._turn == CHANCE:
                self.fast_play(UNKNOWN)
            else:
                FastGame.play(self, move)

    def stake(self, seat: int) -> int:
        """The chips that the seat has put into the pot."""
        self.require_setup()
        return self._stakes[checked_seat(seat)]

    def card(self, seat: int | None) -> str | None:
        """The seat's card, or for None the shared one, once it is dealt. In an agent's game the other's is a guess."""
        self.require_setup()
        if seat not in (0, 1, None):
            raise ValueError(f"a seat is 0 or 1, or None for the shared card, not {seat!r}")
        index = 2 if seat is None else int(seat)
        return NAMES[self._cards[index]] if index < self._dealt else None

    def position(self) -> str:
        return " ".join([NAMES[self.played[ply]] for ply in range(self.ply)])

    def __str__(self) -> str:
        """What a spectator sees, so that printing a game gives no card away."""
        return f"{Leduc.view(self, None)}\npot {Leduc.stake(self, 0) + Leduc.stake(self, 1)}".lstrip()
