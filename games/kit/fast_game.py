"""The compiled side of the Game contract: integer moves, with no checks. All search runs on it."""

from __future__ import annotations

import copy
import functools
from typing import TYPE_CHECKING, Any, ClassVar, Self

from zeitnot.games.choice import Choice
from zeitnot.games.game import Game, illegal_move
from zeitnot.games.kit.intrinsics import IN_C, Words, random_below
from zeitnot.games.kit.memory import Memory
from zeitnot.games.kit.playout import MAX_PLAYOUT_PLIES, Playout

if TYPE_CHECKING:
    from zeitnot.games.kit.control import Control
    from zeitnot.games.kit.model import Model, Weights
    from zeitnot.games.kit.pruning import Pruning

MOVE_LIST_ROOM = 512  # what every list holds without a call to `reserve`
# Where `pruning` goes beyond ProbCut, a noisy move ranks from here up, or if it seems to be a sacrifice, from the
# negative of this down. A quiet move ranks within half of it.
NOISY_RANK = 4096
EXCLUDED = -(1 << 20)  # the prior of a move that Monte Carlo search need not try
NO_SEARCH = 2**31 - 1  # in place of a ply


class MoveList:
    """A buffer of moves, each with a rank: the higher, the sooner a search tries it."""

    def __init__(self) -> None:
        self.capacity = 0
        self.reserve(MOVE_LIST_ROOM)

    def reserve(self, count: int) -> int:
        """Make room for that many moves. It may drop the present ones."""
        if count > self.capacity:
            memory = Memory()
            items, ranks = memory.ints(count), memory.ints(count)
            self._memory, self.items, self.ranks, self.capacity = memory, items, ranks, count
        return 0

    def take_best(self, first: int, count: int) -> int:
        """Swap the highest ranked of the moves from `first` on into that place, and return it."""
        best, top = first, self.ranks[first]
        for index in range(
            first + 1, count
        ):  # in a form that compiles without a branch, which would be hard to predict
            rank = self.ranks[index]
            best = index if rank > top else best
            top = max(top, rank)
        self.items[first], self.items[best] = self.items[best], self.items[first]
        self.ranks[first], self.ranks[best] = self.ranks[best], self.ranks[first]
        return self.items[first]


class FastGame(Game):
    """The base of the built-in games. A game writes the `fast_` methods, and inherits their checked twins.

    A move is a non-negative integer that means the same in every position. Searches remember a move by its low
    16 bits, so those should tell the moves of one position apart.
    """

    default_search: ClassVar[str] = "alphabeta"
    evaluations: ClassVar[tuple[str, ...]] = ("default",)  # the names that `eval=` takes
    symbols: ClassVar[str] = ""  # of a game with `board()`: the characters in that, with `-` first
    suits_rave: ClassVar[bool] = False  # whether a move is worth much the same whenever it is played
    stages_moves: ClassVar[bool] = False  # whether `fast_is_legal` and `fast_noisy_moves` cost less than `fast_moves`

    def __init__(self, saved_per_ply: int = 0) -> None:
        """`saved_per_ply` is how many words of `saved` a move needs, to be taken back."""
        self.memory = Memory()  # for the game's own arrays too
        self._listed = MoveList()
        self._start: str | None = None
        self._saved_per_ply = saved_per_ply
        self.evaluation = 0  # an index into `evaluations`
        self.ply = self._first_ply = 0
        self._search_root = NO_SEARCH  # the ply at which `foresee_draws` was turned on
        self.played = self.memory.ints(64)
        self.saved = self.memory.words(64 * saved_per_ply + 1)
        self.capacity = 64  # plies that `played` and `saved` have room for

    # What a game writes.

    def fast_moves(self, moves: MoveList) -> int:
        """Write the legal moves to `moves.items` and return their count, which is 0 once the game is over."""
        raise NotImplementedError

    def fast_play(self, move: int) -> int:
        """Play a legal move: `grow` if `ply` has reached `capacity`, set `played[ply]`, and add one to `ply`."""
        raise NotImplementedError

    def fast_undo(self) -> int:
        raise NotImplementedError

    def fast_to_move(self) -> int:
        raise NotImplementedError

    def fast_is_over(self) -> bool:
        raise NotImplementedError

    def fast_payoff(self) -> float:
        """Seat 0's payoff in a finished game."""
        raise NotImplementedError

    def fast_evaluate(self) -> int:
        """For the side to move, in hundredths of the game's own unit (a disc, a pawn), within 2**30 of zero."""
        return 0

    def fast_key(self) -> int:
        """A hash of the position and the side to move, with all 64 bits well mixed."""
        raise NotImplementedError

    def fast_text(self, move: int) -> str:
        raise NotImplementedError

    def _load(self, position: str) -> None:
        """Set up a new game from its text, or raise ValueError. Moves played here are no part of the history."""
        raise NotImplementedError

    def position(self) -> str:
        """The position as the text that `from_position` reads."""
        raise NotImplementedError

    # What a game may add.

    def options(self) -> dict[str, Any]:
        """The keywords that this game was created with, defaults included."""
        return {}

    def fast_rank(self, moves: MoveList, count: int, depth: int) -> int:
        """Fill `moves.ranks`, within 2**16 of zero, for a search of `depth` more plies. Quiet moves may all be 0."""
        for index in range(count):
            moves.ranks[index] = 0
        return 0

    def fast_noisy_moves(self, moves: MoveList) -> int:
        """Like `fast_moves`, but only those that upset an evaluation, such as captures. The game is not over."""
        return 0

    def fast_must_answer(self) -> bool:
        """Whether the position cannot be evaluated as it stands, as in check or before a forced capture."""
        return False

    def fast_forces_answer(self, move: int) -> bool:
        """Whether `fast_must_answer` will hold after this legal move."""
        self.fast_play(move)
        is_forced = self.fast_must_answer()
        self.fast_undo()
        return is_forced

    def fast_loses(self, move: int, amount: int) -> bool:
        """Whether this legal move plainly nets less than `-amount`, in the units of `fast_evaluate`."""
        return False

    def fast_skip_turn(self) -> bool:
        """Let the opponent move again, until `fast_undo`, and say so. Refuse where having to move may be a burden."""
        return False

    def fast_key_after(self, move: int) -> int:
        """What `fast_key` will be after this legal move, or 0 if that costs too much. A wrong one only loses time."""
        return 0

    def fast_kind(self, move: int) -> int:
        """A small number for a legal move, which it shares with moves that serve the same end in other positions."""
        return move & 0xFFFF

    def fast_structure(self) -> int:
        """A hash of what changes slowly, such as the pawns. The evaluation tends to err alike where it is the same."""
        return 0

    def fast_cells(self, cells: Words) -> int:
        """Write what an `estimate` gets, and return how many cells that is.

        There is one for each character of `board()`, as its place in `symbols`, and then the seat to move.
        """
        base: Any = built_in_base(type(self))
        board = base.board(self)
        for index in range(len(board)):
            cells[index] = base.symbols.index(board[index])
        cells[len(board)] = self.fast_to_move()
        return len(board) + 1

    def fast_is_legal(self, move: int) -> bool:
        """For any number at all."""
        for index in range(self.fast_moves(self._listed)):  # noqa: SIM110 (a generator would not compile to C)
            if self._listed.items[index] == move:
                return True
        return False

    def fast_parse(self, text: str) -> int:
        """The move of that name, or -1. It need not be legal."""
        wanted = text.lower()
        for index in range(self.fast_moves(self._listed)):
            if self.fast_text(self._listed.items[index]).lower() == wanted:
                return self._listed.items[index]
        return -1

    def fast_chance(self, moves: MoveList) -> int:
        """Where chance acts, like `fast_moves`, with weights in `moves.ranks` that sum to under 2**31. Otherwise 0."""
        return 0

    def fast_playout(self, playout: Playout) -> float:
        """Seat 0's payoff after random play to the end. It notes the seats' moves, and keeps the position."""
        start, moves = self.ply, self._listed
        limit = start + MAX_PLAYOUT_PLIES
        while self.ply < limit:
            count = self.fast_chance(moves)
            if count:
                move = moves.items[playout.draw(moves.ranks, count)]
            else:
                count = self.fast_moves(moves)
                if not count:
                    break
                move = moves.items[random_below(playout.random, count)]
                if playout.room:
                    playout.note(move, self.fast_to_move())
            self.fast_play(move)
        payoff = self.fast_payoff() if self.fast_is_over() else 0.0
        self.rewind(start)
        return payoff

    def fast_priors(self, moves: MoveList, count: int) -> bool:
        """Whether the game has filled `moves.ranks` with what it expects of each move, for Monte Carlo search.

        A prior counts as that many playouts won, or if negative, lost. Any moves but one may be `EXCLUDED`.
        """
        return False

    def sensible_moves(self, control: Control) -> list[str] | None:
        """The moves that Monte Carlo search is to choose among, where playouts cannot tell. None leaves it free."""
        return None

    def depends_on_history(self) -> bool:
        """Whether two positions with one key can differ in value, as under a repetition rule."""
        return False

    def foresee_draws(self, on: bool) -> None:
        """While on, a line from the present position may end as soon as it is as good as drawn, as by a repetition.

        That holds with `draws` off too, where the server or the opponent will claim the draw.
        """
        self._search_root = self.ply if on else NO_SEARCH

    def expected_moves(self) -> int:
        """How many more moves the side to move will have to think about."""
        return 25

    def solver_depth(self) -> int | None:
        """The unpruned depth that costs about as much as solving for the outcome. None if the game has no solver."""
        return None

    def solve(self, control: Control, exactly: bool = True) -> Choice:
        """The best move in an unfinished game, and its exact score. It obeys `control`, and keeps the position.

        If not `exactly`, it may save time by getting only the outcome right, and in a lost game any move will do.
        """
        raise NotImplementedError

    def pruning(self) -> Pruning | None:
        """How a selective search may prune, with the present evaluation. None allows nothing."""
        return None

    def trainable(self) -> Model | None:
        """The evaluation that `zeitnot train` fits, if the game has one."""
        return None

    def use_weights(self, weights: Weights) -> None:
        """Evaluate with weights that were trained for `trainable`, until the next `use_evaluation`."""
        raise ValueError(f"{self.name} has no evaluation that takes weights")

    def use_priors(self, weights: Weights | None) -> None:
        """Take the priors of Monte Carlo search from these weights, or for None, from the game's own."""
        if weights is not None:
            raise ValueError(f"{self.name} has no priors that take weights")

    def final_score(self) -> float:
        """What `solve` would score a finished game, for the side to move."""
        self.require_setup()
        return self.fast_payoff() if self.fast_to_move() == 0 else -self.fast_payoff()

    # What a game inherits.

    def grow(self) -> int:
        """Double the room in `played` and `saved`."""
        self.require_setup()
        played = self.memory.ints(2 * self.capacity)
        saved = self.memory.words(2 * self.capacity * self._saved_per_ply + 1)
        for index in range(self.capacity):
            played[index] = self.played[index]
        for index in range(self.capacity * self._saved_per_ply):
            saved[index] = self.saved[index]
        self.played, self.saved = played, saved
        self.capacity *= 2
        return 0

    def rewind(self, ply: int) -> int:
        while self.ply > ply:
            self.fast_undo()
        return 0

    def require_setup(self) -> int:
        """Every public method that reads an array calls this first."""
        if IN_C and self.capacity == 0:
            raise TypeError(f"{type(self).__name__}.__init__ must call super().__init__()")
        return 0

    def legal_moves(self) -> list[str]:
        self.require_setup()
        return [self.fast_text(self._listed.items[index]) for index in range(self.fast_moves(self._listed))]

    def noisy_moves(self) -> list[str]:
        count = 0 if FastGame.result(self) is not None else self.fast_noisy_moves(self._listed)
        return [self.fast_text(self._listed.items[index]) for index in range(count)]

    def must_answer(self) -> bool:
        self.require_setup()
        return self.fast_must_answer()

    def play(self, move: str) -> None:
        """An illegal move raises ValueError and changes nothing."""
        self.require_setup()
        code = self.fast_parse(str(move).strip()) if isinstance(move, str) else -1
        if not self.fast_is_legal(code):
            raise illegal_move(move, FastGame.legal_moves(self))
        self.fast_play(code)

    def undo(self) -> None:
        if self.ply <= self._first_ply:
            raise ValueError("there is no move to take back")
        self.fast_undo()

    def to_move(self) -> int:
        self.require_setup()
        return self.fast_to_move()

    def result(self) -> float | None:
        self.require_setup()
        return self.fast_payoff() if self.fast_is_over() else None

    def evaluate(self) -> float:
        self.require_setup()
        return self.fast_evaluate() / 100

    def use_evaluation(self, name: str) -> None:
        """Switch `evaluate` to one of the game's `evaluations`."""
        if name not in self.evaluations:
            raise ValueError(f"{self.name} has no evaluation {name!r}; it has {', '.join(self.evaluations)}")
        self.evaluation = self.evaluations.index(name)

    def key(self) -> int:
        self.require_setup()
        return self.fast_key()

    def history(self) -> list[str]:
        """The moves since the game was set up."""
        self.require_setup()
        return [self.fast_text(self.played[ply]) for ply in range(self._first_ply, self.ply)]

    def start(self) -> str | None:
        """The position that the game was set up from, or None for the usual one."""
        return self._start

    @classmethod
    def from_position(cls, text: str, **options: Any) -> Self:
        game = cls(**options)
        game._start_from(text)
        return game

    def _start_from(self, position: str) -> None:
        self.require_setup()
        try:
            self._load(position.strip())
        except ValueError as error:
            raise ValueError(f"bad {self.name} position {position!r:.100}: {error}") from None
        self._start, self._first_ply = position, self.ply

    def copy(self) -> Self:
        """An independent game with the same history."""
        return self.__deepcopy__({})

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """The way through `__reduce__` would be slower, as it copies the list of moves once more."""
        twin = memo[id(self)] = self.__new__(type(self))
        record, added = FastGame.__getstate__(self)
        FastGame.__setstate__(twin, (record, copy.deepcopy(added, memo) if added else added))
        return twin

    def __getstate__(self) -> tuple[Any, ...]:
        moves = [self.played[ply] for ply in range(self._first_ply, self.ply)]
        return (built_in_base(type(self)).options(self), self._start, moves, self.evaluation), _added_attributes(self)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        (options, start, moves, evaluation), added = state
        built_in_base(type(self)).__init__(self, **options)
        if start is not None:
            self._start_from(start)
        for move in moves:
            if not self.fast_is_legal(move):
                raise ValueError("the saved game holds an illegal move")
            self.fast_play(move)
        self.use_evaluation(self.evaluations[evaluation])
        for name, value in added.items():
            setattr(self, name, value)


def _added_attributes(game: FastGame) -> dict[str, Any]:
    """The attributes that a user's subclass has set."""
    base = built_in_base(type(game))
    if type(game) is base:
        return {}
    inherited = getattr(base(), "__dict__", {})
    return {name: value for name, value in getattr(game, "__dict__", {}).items() if name not in inherited}


def checked_seat(seat: Any) -> int:
    """For a method that Python can call, as compiled code would take any number for an index."""
    if seat not in (0, 1):
        raise ValueError(f"a seat is 0 or 1, not {seat!r:.20}")
    return int(seat)


def built_in_base(game_class: type[FastGame]) -> type[FastGame]:
    """The built-in game that the class is, or derives from."""
    return _first_built_in(game_class.__mro__)


@functools.lru_cache(maxsize=64)  # every copy of a game asks
def _first_built_in(bases: tuple[type[FastGame], ...]) -> type[FastGame]:
    return next(base for base in bases if base.__module__.startswith("zeitnot."))
