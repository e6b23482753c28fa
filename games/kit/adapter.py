"""Fits a game that is written in Python to the compiled search."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from typing import Any

from zeitnot.games.game import REQUIRED_METHODS, Game, defines, has_chance
from zeitnot.games.kit.fast_game import NOISY_RANK, FastGame, MoveList, built_in_base
from zeitnot.games.kit.intrinsics import mix, random_below
from zeitnot.games.kit.keys import key_number
from zeitnot.games.kit.playout import Playout
from zeitnot.games.kit.pruning import Pruning
from zeitnot.games.moves import check_moves, find_move

RULES = (
    *REQUIRED_METHODS,
    "key",
    "noisy_moves",
    "must_answer",
    "play_null_move",
    "chance_outcomes",
    "view",
    "from_view",
)
CERTAINTY = 1 << 30  # the weight of an outcome that is sure to happen
REDUCTION = 0.35  # milder than in chess, as less is known of which moves are good

_noted: list[list[Adapter]] = []  # for `noting_adapters`


class GameWithPlayouts(Game):
    """A game from another library, which plays at random faster than through an adapter."""

    def _random_payoff(self, seed: int, control: Any) -> float:
        """Seat 0's, after random play to the end. It keeps the position, and polls the search's `Control`."""
        raise NotImplementedError


class GameWithAdapter(Game):
    """A user's game that a search does not call through its methods."""

    def _adapter_for_search(self) -> FastGame | None:
        """None if it needs the general one after all."""
        raise NotImplementedError


class Adapter(FastGame):
    """Numbers a game's moves in the order that they are first seen, and forwards everything else."""

    def __init__(self, game: Game) -> None:
        FastGame.__init__(self)
        self.game = game
        self._codes: dict[object, int] = {}  # by move
        self._moves: list[Any] = []  # by code
        self._texts: list[str] = []
        self._own_playout = game._random_payoff if isinstance(game, GameWithPlayouts) else None
        for adapters in _noted:
            adapters.append(self)
        self._has_noisy_moves = defines(game, "noisy_moves")
        # What a subclass inherits may be empty throughout, or mean less under its rules.
        base = built_in_base(type(game)) if isinstance(game, FastGame) else Game
        self._tells_noisy, self._tells_threats = defines(game, "noisy_moves", base), defines(game, "must_answer", base)
        self._has_threats = defines(game, "must_answer")
        self._has_chance = has_chance(game)
        self._playout: Playout | None = None  # the one that is under way

    def successor(self, game: Game) -> Adapter:
        """An adapter for another game, which numbers its moves as this one does."""
        adapter = Adapter(game)
        adapter._codes, adapter._moves, adapter._texts = self._codes, self._moves, self._texts
        return adapter

    def fast_moves(self, moves: MoveList) -> int:
        if isinstance(self.game, FastGame) and self.game.result() is not None:
            return 0  # the moves that a subclass inherits know nothing of an earlier end
        count = self._fill(moves, list(self.game.legal_moves()))
        if count == 0 and self.game.result() is None:
            raise ValueError(f"legal_moves() is empty while result() is None, in this position:\n{self.game}")
        return count

    def fast_noisy_moves(self, moves: MoveList) -> int:
        return self._fill(moves, self._own_noisy_moves())

    def _own_noisy_moves(self) -> list[Any]:
        noisy = list(self.game.noisy_moves()) if self._has_noisy_moves else []
        if noisy and isinstance(self.game, FastGame):  # a subclass may forbid some that it inherits
            legal = set(self.game.legal_moves())
            noisy = [move for move in noisy if move in legal]
        return noisy

    def fast_rank(self, moves: MoveList, count: int, depth: int) -> int:
        """Noisy moves come first, in the game's own order. Past the depth, they are mostly all that there is."""
        FastGame.fast_rank(self, moves, count, depth)
        if depth > 0 and self._tells_noisy and count:
            places = {self._code_of(move): place for place, move in enumerate(self._own_noisy_moves())}
            for index in range(count):
                if moves.items[index] in places:
                    moves.ranks[index] = max(2 * NOISY_RANK - places[moves.items[index]], NOISY_RANK)
        return 0

    def fast_must_answer(self) -> bool:
        return self._has_threats and bool(self.game.must_answer())

    def fast_skip_turn(self) -> bool:
        if self.ply == self.capacity:
            self.grow()
        seat = self.fast_to_move()
        has_skipped = bool(self.game.play_null_move())
        if has_skipped != (self.fast_to_move() != seat):
            raise ValueError("play_null_move() must hand over the turn and say True, or do nothing and say False")
        self.ply += has_skipped
        return has_skipped

    def pruning(self) -> Pruning:
        """Each optional method that the game has written allows one more risk."""
        return Pruning(
            reduction=REDUCTION if self._tells_noisy else 0,
            extends=self._tells_threats,
            null_moves=defines(self.game, "play_null_move"),
        )

    def fast_chance(self, moves: MoveList) -> int:
        outcomes = self.game.chance_outcomes() if self._has_chance else None
        if not outcomes:
            return 0
        if not isinstance(outcomes, dict):
            raise ValueError(f"chance_outcomes() must return a dict of probabilities, and it gave {outcomes!r:.80}")
        chances = list(outcomes.values())
        total = sum(chances)
        if not 0 < total < math.inf or min(chances) < 0:
            raise ValueError(f"chance_outcomes() must give probabilities, and it gave {outcomes!r:.80}")
        count = self._fill(moves, list(outcomes))
        for index in range(count):
            moves.ranks[index] = math.ceil(chances[index] / total * CERTAINTY)
        return count

    def fast_playout(self, playout: Playout) -> float:
        """One playout of a slow game can outlast the search's time, so `fast_play` watches the clock meanwhile."""
        if self._own_playout is not None and not playout.room:
            return self._own_playout(random_below(playout.random, 1 << 30), playout.control)
        self._playout = playout
        try:
            return FastGame.fast_playout(self, playout)
        finally:
            self._playout = None

    def _fill(self, moves: MoveList, listed: list[Any]) -> int:
        moves.reserve(len(listed))
        for index in range(len(listed)):
            moves.items[index] = self._code_of(listed[index])
        return len(listed)

    def _code_of(self, move: Any) -> int:
        try:
            return self._codes[move]
        except (KeyError, TypeError):
            check_moves([move])
        # An object that equals only itself is made anew for each list, and would get a new code each time.
        kind: Any = type(move)
        same = (str(move), repr(getattr(move, "__dict__", None))) if kind.__hash__ is object.__hash__ else move
        if same not in self._codes:
            self._codes[same] = len(self._moves)
            self._moves.append(move)
            self._texts.append(str(move))
        return self._codes[same]

    def take_back(self) -> None:
        """Undo what a search that was stopped has left played."""
        self.rewind(0)

    def fast_play(self, move: int) -> int:
        if self.ply == self.capacity:
            self.grow()
        if self._playout is not None and self.ply & 3 == 0:
            self._playout.control.poll()
        self.game.play(self._moves[move])
        self.played[self.ply] = move
        self.ply += 1
        return 0

    def fast_undo(self) -> int:
        self.ply -= 1
        self.game.undo()
        return 0

    def fast_to_move(self) -> int:
        seat = self.game.to_move()
        if seat not in (0, 1):
            raise ValueError(f"to_move() must return 0 or 1, and it gave {seat!r:.40}")
        return seat

    def fast_is_over(self) -> bool:
        return self.game.result() is not None

    def fast_payoff(self) -> float:
        return self.game.result() or 0.0

    def fast_key(self) -> int:
        key = self.game.key()
        if type(key) is not int:
            key = key_number(key)
        mover = 2 if self._has_chance and self.game.chance_outcomes() else self.fast_to_move()
        # Python's own hash of a large integer folds two bitboards onto each other.
        folded = mix(1 + mover + 3 * (key < 0))
        key = abs(key)
        while key:
            chunk = key & 0xFFFFFFFFFFFFFFFF
            folded = mix(folded ^ chunk)
            key >>= 64
        return folded

    def depends_on_history(self) -> bool:
        if self.game.draw_at_repetition is not None:
            return True
        return isinstance(self.game, FastGame) and self.game.depends_on_history()

    def fast_text(self, move: int) -> str:
        return self._texts[move]

    def fast_parse(self, text: str) -> int:
        return self._code_of(find_move(self.game, text))


@contextlib.contextmanager
def noting_adapters() -> Iterator[list[Adapter]]:
    """Gives a list that gets every adapter that is made in the block."""
    adapters: list[Adapter] = []
    _noted.append(adapters)
    try:
        yield adapters
    finally:
        _noted.pop()


def keeps_built_in_rules(game: Game) -> bool:
    """A subclass that overrides a rule cannot use the fast methods and hooks, which would ignore it."""
    if not isinstance(game, FastGame):
        return False
    base = built_in_base(type(game))
    return type(game) is base or not any(defines(game, rule, base) for rule in RULES)


def has_key(game: Game) -> bool:
    """Whether the key can be trusted. An inherited one knows nothing of the state that a subclass's rules add."""
    if isinstance(game, FastGame):
        return keeps_built_in_rules(game) or defines(game, "key", built_in_base(type(game)))
    return defines(game, "key")


def searchable(game: Game) -> FastGame:
    """The game as a search sees it. A move played on either is played on both."""
    if isinstance(game, FastGame) and keeps_built_in_rules(game):
        FastGame.history(game)  # fails if the game was never set up
        return game
    own = game._adapter_for_search() if isinstance(game, GameWithAdapter) else None
    return Adapter(game) if own is None else own
