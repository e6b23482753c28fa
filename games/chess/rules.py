"""Chess as a game: its endings, its hooks for search, and what Python may ask of it."""

from typing import Any

from zeitnot.games.chess.attacks import BETWEEN
from zeitnot.games.chess.board import SAVED_WORDS, ChessBoard
from zeitnot.games.chess.codes import PAWN, move_of, promotion_of, source_of, target_of
from zeitnot.games.chess.endgames import force_of, is_dead
from zeitnot.games.chess.evaluation import ChessEvaluator
from zeitnot.games.chess.moves import can_move, generate, gives_check, is_legal
from zeitnot.games.chess.nnue import ChessNnue, shipped_nnue
from zeitnot.games.chess.notation.castling import RIGHTS
from zeitnot.games.chess.notation.fen import SIDES, START, FenFields, read_fen, write_fen
from zeitnot.games.chess.notation.san import read_san, write_san
from zeitnot.games.chess.notation.squares import SQUARES
from zeitnot.games.chess.notation.starts import start_fen
from zeitnot.games.chess.ordering import loses_material, rank_moves, static_exchange
from zeitnot.games.chess.weights import ROUGH, SHIPPED, packed
from zeitnot.games.game import defines
from zeitnot.games.kit import grid
from zeitnot.games.kit.fast_game import FastGame, MoveList, checked_seat
from zeitnot.games.kit.intrinsics import Words, bit, highest_bit, lowest_bit, popcount
from zeitnot.games.kit.model import Model, Terms, Weights
from zeitnot.games.kit.pruning import Pruning
from zeitnot.games.networks.nnue import checked_nnue
from zeitnot.games.networks.nnue_layout import CHESS_LAYOUT

LETTERS = b"--PpNnBbRrQqKk"  # by piece
PIECE_CODES = {letter: piece for piece, letter in enumerate(LETTERS.decode()) if letter != "-"}
SQUARE_CODES = {name: square for square, name in enumerate(SQUARES)}
PROMOTIONS = ("", "", "n", "b", "r", "q")  # by half the kind
START_SETUP = read_fen(START)
NULL_MOVE = 0  # in place of a move, as none goes from a1 to a1
BY_NNUE, BY_MATERIAL, BY_CLASSICAL = 0, 1, 3  # places in `evaluations`
PRUNING = Pruning(error=30, futility=80, reduction=0.45, extends=True, null_moves=True)


class Chess(FastGame):
    """Seat 0 plays White. With `draws` off, only mate and stalemate end the game.

    With `chess960` on, the king castles by taking its own rook. Without a position it starts as standard chess does.
    """

    name = "chess"
    symbols = "-PNBRQKpnbrqk"
    evaluations = ("default", "material", "untrained", "classical")
    stages_moves = True

    def __init__(self, draws: bool = True, chess960: bool = False) -> None:
        FastGame.__init__(self, SAVED_WORDS)
        self._draws, self._chess960 = bool(draws), bool(chess960)
        self._scratch = self.memory.ints(512)
        self._nnue: ChessNnue | None = None  # until the first evaluation, which many games never have
        self._set_up(START_SETUP)

    def options(self) -> dict[str, Any]:
        return {"draws": self._draws, "chess960": True} if self._chess960 else {"draws": self._draws}

    def fast_moves(self, moves: MoveList) -> int:
        return 0 if self._is_drawn() else generate(self._board, moves.items, False)

    def fast_play(self, move: int) -> int:
        if self.ply == self.capacity:
            self.grow()
        self.played[self.ply] = move
        self._board.make(move, self.saved, SAVED_WORDS * self.ply)
        self.ply += 1
        return 0

    def fast_undo(self) -> int:
        self.ply -= 1
        if self.played[self.ply] == NULL_MOVE:
            self._board.restore(self.saved, SAVED_WORDS * self.ply)
        else:
            self._board.unmake(self.played[self.ply], self.saved, SAVED_WORDS * self.ply)
        return 0

    def fast_skip_turn(self) -> bool:
        if self._board.checkers or not force_of(self._board, self._board.side):  # pawn endings turn on zugzwang
            return False
        if self.ply == self.capacity:
            self.grow()
        self.played[self.ply] = NULL_MOVE
        self._board.skip(self.saved, SAVED_WORDS * self.ply)
        self.ply += 1
        return True

    def fast_to_move(self) -> int:
        return self._board.side

    def fast_is_over(self) -> bool:
        return self._is_drawn() or not can_move(self._board, self._scratch)

    def fast_payoff(self) -> float:
        if not self._is_mate():  # which stands even on the fiftieth move
            return 0
        return 1 if self._board.side else -1

    def _is_mate(self) -> bool:
        return self._board.checkers != 0 and not can_move(self._board, self._scratch)

    def _is_drawn(self) -> bool:
        if self.ply > self._search_root:
            # What a side has let happen once inside the search, it would let happen again.
            if self._visits_since(self._search_root):
                return True
        elif not self._draws:
            return False
        return self._board.quiet_plies >= 100 or self._visits_since(0) >= 2 or is_dead(self._board)

    def _visits_since(self, first_ply: int) -> int:
        """How often this position has stood before, from that ply on."""
        visits = 0
        for ply in range(self.ply - 4, max(first_ply, self.ply - self._board.quiet_plies) - 1, -2):
            visits += self.saved[SAVED_WORDS * ply] == self._board.key
        return visits

    def fast_evaluate(self) -> int:
        if self.evaluation == BY_NNUE:
            if self._nnue is None:
                self._nnue = ChessNnue(shipped_nnue())
            return self._nnue.evaluate(self._board)
        if self.evaluation == BY_MATERIAL:
            return 100 * (self._material(self._board.side) - self._material(self._board.side ^ 1))
        return self._evaluator.evaluate()

    def use_evaluation(self, name: str) -> None:
        self.require_setup()
        FastGame.use_evaluation(self, name)
        self._board.weigh_by(packed(ROUGH) if name == "untrained" else SHIPPED)
        self._nnue = None

    def use_weights(self, weights: Weights) -> None:
        self.require_setup()
        if weights.layout == CHESS_LAYOUT.name:
            self._nnue = ChessNnue(checked_nnue(weights, CHESS_LAYOUT))
            self._board.weigh_by(SHIPPED)  # by which quiet moves are ordered
            self.evaluation = BY_NNUE
        else:
            self._board.weigh_by(packed(weights))
            self.evaluation = BY_CLASSICAL

    def trainable(self) -> Model:
        from zeitnot.games.chess.model import TaperedModel  # late, as it imports this unit

        return TaperedModel()

    def _weighted_terms(self) -> Terms | None:
        self.require_setup()
        return self._evaluator.explain()

    def fast_key(self) -> int:
        return self._board.key

    def fast_key_after(self, move: int) -> int:
        return self._board.likely_key_after(move)

    def fast_text(self, move: int) -> str:
        return SQUARES[source_of(move)] + SQUARES[target_of(move)] + PROMOTIONS[promotion_of(move) >> 1]

    def fast_parse(self, text: str) -> int:
        text = text.lower()
        if text[:2] not in SQUARE_CODES or text[2:4] not in SQUARE_CODES or text[4:] not in PROMOTIONS:
            return -1
        return move_of(SQUARE_CODES[text[:2]], SQUARE_CODES[text[2:4]], 2 * PROMOTIONS.index(text[4:]))

    def fast_rank(self, moves: MoveList, count: int, depth: int) -> int:
        rank_moves(self._board, moves.items, moves.ranks, count)
        return 0

    def fast_noisy_moves(self, moves: MoveList) -> int:
        """Captures and promotions to a queen, but not those that lose material."""
        count = 0
        for index in range(generate(self._board, moves.items, True)):
            if not loses_material(self._board, moves.items[index], 0):
                moves.items[count] = moves.items[index]
                count += 1
        return count

    def fast_must_answer(self) -> bool:
        return self._board.checkers != 0

    def fast_forces_answer(self, move: int) -> bool:
        return gives_check(self._board, move)

    def fast_loses(self, move: int, amount: int) -> bool:
        return loses_material(self._board, move, amount)

    def fast_structure(self) -> int:
        return self._board.pawn_key()

    def fast_kind(self, move: int) -> int:
        return 64 * self._board.squares[source_of(move)] + target_of(move)

    def fast_is_legal(self, move: int) -> bool:
        return move >= 0 and is_legal(self._board, move, self._scratch) and not self._is_drawn()

    def pruning(self) -> Pruning | None:
        return PRUNING

    def depends_on_history(self) -> bool:
        return True  # even with `draws` off, the evaluation minds the fifty moves

    def expected_moves(self) -> int:
        self.require_setup()
        return 20 + (force_of(self._board, 0) + force_of(self._board, 1)) // 6

    def _load(self, position: str) -> None:
        is_number = self._chess960 and position.isascii() and position.isdigit() and len(position) < 10
        self._set_up(read_fen(start_fen(int(position)) if is_number else position, self._chess960))

    def _set_up(self, setup: FenFields) -> None:
        board = ChessBoard(SHIPPED)
        for index, letter in enumerate(setup.board):
            if letter in PIECE_CODES:
                board.put(PIECE_CODES[letter], index ^ 56)
        board.chess960 = self._chess960
        side, castling = setup.side, 0
        for right, rook in setup.castling.items():
            board.allow_castling(RIGHTS.index(right), SQUARE_CODES[rook])
            castling |= 1 << RIGHTS.index(right)
        board.begin(side, castling, setup.en_passant, setup.quiet_plies)
        if board.attackers(board.king(side ^ 1), side, board.pieces[0] | board.pieces[1]):
            raise ValueError(f"{SIDES[side ^ 1]} is in check, but it is {SIDES[side]}'s move")
        checkers = board.checkers
        between = BETWEEN[64 * lowest_bit(checkers) + highest_bit(checkers)] if checkers else 0
        if popcount(checkers) > 2 or between & bit(board.king(side)):
            raise ValueError(f"no move could have given these {popcount(checkers)} checks at once")
        self._board, self._evaluator = board, ChessEvaluator(board)
        self._plies_before = 2 * (setup.move_number - 1) + side
        self.ply = 0

    def position(self) -> str:
        """The FEN, or in Chess960 the X-FEN. It names an en passant square only if the capture is legal."""
        squares, board = Chess.board(self), self._board
        move_number = min((self._plies_before + self.ply) // 2 + 1, 99999)
        rooks = {}
        for right in range(4):
            if board.castling >> right & 1:
                rooks[RIGHTS[right]] = SQUARES[board.castling_rooks[right]]
        fields = FenFields(squares, board.side, rooks, board.en_passant, board.quiet_plies, move_number)
        return write_fen(fields)

    def fast_cells(self, cells: Words) -> int:
        for square in range(64):
            piece = self._board.squares[square]  # twice its kind, plus its seat
            cells[square ^ 56] = (piece >> 1) + 6 * (piece & 1)
        cells[64] = self.fast_to_move()
        return 65

    def board(self) -> str:
        """64 of `PNBRQK` for White, `pnbrqk` for Black and `-`, in FEN's order: a8 b8 ... h1."""
        self.require_setup()
        text = bytearray(64)
        for square in range(64):
            text[square ^ 56] = LETTERS[self._board.squares[square]]
        return text.decode("ascii")

    def __str__(self) -> str:
        return grid.draw(Chess.board(self), "abcdefgh", "87654321")

    def san(self, move: str) -> str:
        """A legal move in Standard Algebraic Notation: `g1f3` is `Nf3`."""
        code = self._legal_code(move)
        text = write_san(self.fast_text(code), Chess.board(self), FastGame.legal_moves(self))
        self.fast_play(code)
        sign = "#" if self._is_mate() else "+" if self._board.checkers else ""
        self.fast_undo()
        return text + sign

    def parse_san(self, text: str) -> str:
        """The legal move that the text names: `Nf3` is `g1f3`. Raises ValueError if there is none, or several."""
        return read_san(text, Chess.board(self), FastGame.legal_moves(self))

    def wins_on_time(self, seat: int) -> bool:
        """Only if the pieces on the board allow it some mate, however badly the opponent plays."""
        if any(defines(self, rule, Chess) for rule in ("result", "legal_moves", "play")):
            return True  # a variant may be won without a mate
        squares = Chess.board(self).swapcase() if checked_seat(seat) else Chess.board(self)  # the seat's in capitals
        own = "".join(filter(str.isupper, squares)).replace("K", "")
        if own == "N":  # the king must be hemmed in by a piece of its own, and a queen there would take the knight
            return any(letter in squares for letter in "pnbr")
        if set(own) == {"B"}:  # a piece must block a square of the other colour, and a rook or a queen would interpose
            colours = {(index // 8 + index) % 2 for index, letter in enumerate(squares) if letter in "Bb"}
            return len(colours) == 2 or "p" in squares or "n" in squares
        return bool(own)

    def in_check(self) -> bool:
        """Whether the side to move is."""
        self.require_setup()
        return self._board.checkers != 0

    def piece_at(self, square: str) -> str:
        """The letter on a square such as `e4`, as in `board`."""
        return Chess.board(self)[_square_code(square) ^ 56]

    def pieces(self, letter: str) -> list[str]:
        """The squares of one piece, from a1 to h8: `pieces("n")` for Black's knights."""
        self.require_setup()
        if letter not in tuple("PNBRQKpnbrqk"):
            raise ValueError(f"a piece is one of PNBRQK or pnbrqk, not {letter!r:.20}")
        return _square_names(self._board.pieces[PIECE_CODES[letter]])

    def attackers(self, square: str, seat: int) -> list[str]:
        """The squares of the seat's pieces that attack or defend the square, pinned or not."""
        self.require_setup()
        side = checked_seat(seat)
        occupied = self._board.pieces[0] | self._board.pieces[1]
        return _square_names(self._board.attackers(_square_code(square), side, occupied))

    def material(self, seat: int) -> int:
        """In pawns: 3 for a knight or a bishop, 5 for a rook and 9 for a queen."""
        self.require_setup()
        return self._material(checked_seat(seat))

    def _material(self, side: int) -> int:
        return force_of(self._board, side) + popcount(self._board.pieces[PAWN + side])

    def exchange(self, move: str) -> int:
        """The material that a legal move nets, if both sides then capture on its square for as long as that pays."""
        code = self._legal_code(move)
        return static_exchange(self._board, code) // 100

    def repetitions(self) -> int:
        """How often this position has stood on the board, this time included."""
        self.require_setup()
        return 1 + self._visits_since(0)

    def _legal_code(self, move: str) -> int:
        FastGame.play(self, move)  # which says why, if the move is illegal
        self.fast_undo()
        return self.played[self.ply]


def _square_code(name: str) -> int:
    if str(name).lower() not in SQUARE_CODES:
        raise ValueError(f"a square is from a1 to h8, not {name!r:.20}")
    return SQUARE_CODES[name.lower()]


def _square_names(squares: int) -> list[str]:
    names = []
    while squares:
        names.append(SQUARES[lowest_bit(squares)])
        squares &= squares - 1
    return names
