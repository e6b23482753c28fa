"""The referee's calls of a game, which may be a user's. They give plain data, and so can run in any process."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from zeitnot.games.game import has_chance, has_hidden_information
from zeitnot.games.loading.blame import describe_error
from zeitnot.games.loading.quoting import quote
from zeitnot.games.loading.spec import GameSpec
from zeitnot.games.moves import chance_texts, check_moves
from zeitnot.protocol.messages import ABORTED, MAX_WORD_LENGTH

MAX_PLIES = 20_000  # a game that is still going by then is aborted, unless it has a limit of its own


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a match ended. The protocol's `End` is the message that tells of it."""

    reason: str  # "rules", "time", "resign", "max_plies", "aborted", or whatever `forfeit` was given
    payoff: float | None  # seat 0's; None if aborted
    cause: str = ""  # why it was aborted, with the traceback if the game raised
    notice: str = ""  # the same in a few words, which anybody may see
    out_of_time: int | None = None  # the seat whose flag fell, whether that lost or drew
    max_payoff: float = 1.0  # the most that the game could have paid

    @property
    def winner(self) -> int | None:
        return int(self.payoff < 0) if self.payoff else None


@dataclass(slots=True)
class Ruling:
    """All that a snapshot needs, so that taking one cannot fail."""

    moves: list[str] = field(default_factory=list)  # that are new to whoever asked
    seats: list[int | None] = field(default_factory=list)  # who made each of them; None for chance
    to_move: int = 0
    legal: list[str] = field(default_factory=list)
    views: list[str] = field(default_factory=list)  # with hidden information, each seat's and then a spectator's
    outcome: Outcome | None = None


class BadOpeningError(ValueError):
    """One of the moves that were given is not legal."""


class Rules:
    """One game in progress. If it raises or breaks its contract, its outcome is `aborted`."""

    def __init__(self, spec: GameSpec, start: str | None, rng: random.Random, max_plies: int | None = None) -> None:
        self.game = spec.create(start)
        self.moves: list[str] = []
        self.is_out_of_memory = False  # whether that is why it was aborted
        self._spec, self._rng, self._max_plies = spec, rng, max_plies
        self._hidden, self._has_chance = has_hidden_information(self.game), has_chance(self.game)
        self._seats: list[int | None] = []
        self._to_move = 0
        self._legal: list[str] = []
        self._own_moves: dict[str, object] = {}  # the legal moves as the game has them, by their texts
        self._odds: dict[str, float] = {}  # not empty exactly when chance acts
        self._views: list[str] = []
        self._outcome: Outcome | None = None
        self._guarded(self._read_position)

    def ruling(self, known: int) -> Ruling:
        """For one who knows the first `known` moves."""
        return Ruling(self.moves[known:], self._seats[known:], self._to_move, self._legal, self._views, self._outcome)

    def play(self, moves: Sequence[str], on_ply: Callable[[], object] = lambda: None) -> None:
        """Play the moves, and then let chance act until a seat is to move."""

        def play_and_deal() -> None:
            for move in moves:
                if self._outcome or move not in self._legal:
                    raise BadOpeningError(f"{move!r} is not legal in {self._spec.text} after {len(self.moves)} moves")
                self._push(move)
                on_ply()
            while not self._is_over() and self._odds:
                self._push(self._rng.choices(list(self._odds), list(self._odds.values()))[0])
                on_ply()

        self._guarded(play_and_deal)

    def forfeit(self, seat: int, reason: str) -> None:
        """The seat loses the most that the game can pay, so that giving up is never better than playing on.

        If the reason is "time", the game may call it a draw.
        """

        def judge() -> None:
            is_draw = reason == "time" and not self.game.wins_on_time(1 - seat)
            payoff = 0.0 if is_draw else float(self.game.max_payoff) * (1 if seat else -1)
            self._finish(reason, payoff, seat if reason == "time" else None)

        self._guarded(judge)

    def _guarded(self, step: Callable[[], None]) -> None:
        if self._outcome and self._outcome.reason == ABORTED:
            return
        try:
            step()
        except BadOpeningError:
            raise
        except (Exception, SystemExit) as error:  # noqa: BLE001
            self.is_out_of_memory = isinstance(error, MemoryError)
            cause = f"{self._spec.text} failed {after_the_moves(self.moves)}\n{describe_error(error)}"
            self._outcome = Outcome(ABORTED, None, cause.encode(errors="replace").decode(), "the game's rules failed")

    def _push(self, move: str) -> None:
        self.moves.append(move)
        self._seats.append(None if self._odds else self._to_move)
        self.game.play(self._own_moves[move])
        self._read_position()

    def _read_position(self) -> None:
        game = self.game
        payoff = game.result()
        self._odds = chance_texts(game) if payoff is None and self._has_chance else {}
        if not self._spec.is_built_in:  # outcomes that come from a set have another order in each process
            self._odds = dict(sorted(self._odds.items()))
        if self._hidden and not self._odds:
            self._views = [str.encode(game.view(seat)).decode() for seat in (0, 1, None)]
        if payoff is not None:
            if not math.isfinite(payoff):
                raise ValueError(f"result() gave {payoff!r}")
            self._finish("rules", float(payoff))
        else:
            moves = list(game.chance_outcomes() if self._odds else game.legal_moves())
            self._own_moves = {str(move): move for move in moves}
            self._legal = _checked_moves(list(self._own_moves))
            if not self._spec.is_built_in:
                check_moves(moves)
            if not self._odds:
                seat = game.to_move()
                if seat not in (0, 1):
                    raise ValueError(f"to_move() gave {seat!r}, not 0 or 1")
                self._to_move = int(seat)

    def _is_over(self) -> bool:
        """A game that has grown too long is ended here."""
        if self._outcome:
            return True
        if self._max_plies is None:
            if len(self.moves) >= MAX_PLIES:
                cause = f"{self._spec.text} was not over after {MAX_PLIES} plies"
                self._outcome = Outcome(ABORTED, None, cause, cause)
        elif len(self.moves) >= self._max_plies:
            self._finish("max_plies", 0.0)
        return self._outcome is not None

    def _finish(self, reason: str, payoff: float, out_of_time: int | None = None) -> None:
        try:
            max_payoff = max(0.0, float(self.game.max_payoff))
        except (Exception, SystemExit):  # noqa: BLE001 (a user's game may hold anything there)
            max_payoff = 1.0
        self._outcome = Outcome(reason, payoff, out_of_time=out_of_time, max_payoff=max_payoff)


def after_the_moves(moves: Sequence[str]) -> str:
    """For the cause of an abort. The last moves are quoted as `--moves` takes them."""
    return f"after the moves {quote(' '.join(moves[-200:]))}"


def _checked_moves(moves: list[str]) -> list[str]:
    if not moves:
        raise ValueError("there is no legal move, yet result() is None")
    text = "".join(moves)
    if not text.isprintable() or (len(text) > MAX_WORD_LENGTH and max(map(len, moves)) > MAX_WORD_LENGTH):
        raise ValueError(f"a move must be at most {MAX_WORD_LENGTH} printable characters")
    return moves
