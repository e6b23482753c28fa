"""Which moves to try first, and what a capture wins once both sides have taken back."""

from zeitnot.games.chess.attacks import KNIGHT_ATTACKS
from zeitnot.games.chess.board import ChessBoard
from zeitnot.games.chess.codes import (
    EMPTY,
    END_RANKS,
    KIND,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    castled_king,
    forward,
    promotion_of,
    sideways,
    source_of,
    target_of,
)
from zeitnot.games.kit.intrinsics import Ints, bit, lowest_bit
from zeitnot.games.kit.memory import TABLES

GOOD_CAPTURE = 8192
BAD_CAPTURE = -8192
LESSER_PROMOTION = -2000
ESCAPE = 256  # for leaving a square that a lesser piece attacks, and against going to one

VALUES = TABLES.ints(14)  # by piece: the textbook values, in hundredths of a pawn
for _piece, _value in enumerate((0, 0, 100, 100, 300, 300, 300, 300, 500, 500, 900, 900, 20000, 20000)):
    VALUES[_piece] = _value


def gain(board: ChessBoard, move: int) -> int:
    """The material that the move takes or promotes to."""
    source, target = source_of(move), target_of(move)
    if promotion_of(move):
        return VALUES[board.squares[target]] + VALUES[promotion_of(move)] - VALUES[PAWN]
    if target == board.en_passant and board.squares[source] & KIND == PAWN:
        return VALUES[PAWN]
    return VALUES[board.squares[target]]


def static_exchange(board: ChessBoard, move: int) -> int:
    """Static exchange evaluation: what the mover nets if both sides capture on the target for as long as it pays.

    Each takes with its cheapest piece. Pins, and promotions after the first move, are not seen.
    """
    return _exchange_within(board, move, -VALUES[KING], VALUES[KING])


def _exchange_within(board: ChessBoard, move: int, floor: int, ceiling: int) -> int:
    """The same, held within these limits. The narrower they are, the sooner it is known."""
    target, side = target_of(move), board.side
    if board.squares[target] == ROOK + side:  # castling in Chess960
        return max(floor, min(ceiling, 0))
    exposed = promotion_of(move) or board.squares[source_of(move)] & KIND
    balance = gain(board, move)
    occupied = (board.pieces[0] | board.pieces[1]) & ~(bit(source_of(move)) | bit(target))
    if exposed == PAWN and target == board.en_passant:
        occupied ^= bit(target ^ 8)
    # From here on, the limits are also what the mover, and its opponent, can have by stopping.
    ceiling = max(floor, min(ceiling, balance))
    while floor < ceiling:
        side ^= 1
        after_capture = balance + VALUES[exposed] if side == board.side else balance - VALUES[exposed]
        if after_capture <= floor if side == board.side else after_capture >= ceiling:
            break  # stopping is as good, even if nothing takes back
        attackers = board.attackers(target, side, occupied) & occupied
        if not attackers:
            break
        balance = after_capture
        if exposed == KING:
            break
        exposed = PAWN
        while not attackers & board.pieces[exposed + side]:
            exposed += 2
        occupied ^= bit(lowest_bit(attackers & board.pieces[exposed + side]))
        if side == board.side:
            ceiling = max(floor, min(ceiling, balance))
        else:
            floor = min(ceiling, max(floor, balance))
    return max(floor, min(ceiling, balance))


def loses_material(board: ChessBoard, move: int, amount: int) -> bool:
    """Whether the move loses more than `amount` by static exchange."""
    piece = promotion_of(move) or board.squares[source_of(move)]
    if gain(board, move) - VALUES[piece] >= -amount:
        return False
    return _exchange_within(board, move, -amount - 1, -amount) < -amount


def rank_moves(board: ChessBoard, moves: Ints, ranks: Ints, count: int) -> None:
    """Sound captures by victim and then by attacker, quiet moves by their squares, then the rest."""
    enemy = board.side ^ 1
    by_pawn = sideways(forward(board.pieces[PAWN + enemy], enemy))
    by_lesser, knights = by_pawn, board.pieces[KNIGHT + enemy]  # what a rook or a queen has to keep off
    while knights:
        by_lesser |= KNIGHT_ATTACKS[lowest_bit(knights)]
        knights &= knights - 1
    noisy_for_pawns = END_RANKS | bit(board.en_passant)
    for index in range(count):
        source, target = source_of(moves[index]), target_of(moves[index])
        piece = board.squares[source]
        kind = piece & KIND
        if board.squares[target] or (bit(target) & noisy_for_pawns and kind == PAWN):
            if board.squares[target] != ROOK + board.side:
                ranks[index] = _noisy_rank(board, moves[index], kind)
                continue
            target = castled_king(source, target)  # castling in Chess960
        change = board.placements[64 * piece + target] - board.placements[64 * piece + source]
        ranks[index] = (((-change if board.side else change) + 0x8000) & 0xFFFF) - 0x8000  # its middlegame half
        if kind != PAWN:
            exposed = by_lesser if kind >= ROOK else by_pawn
            ranks[index] += ESCAPE * ((exposed & bit(source) != 0) - (exposed & bit(target) != 0))


def _noisy_rank(board: ChessBoard, move: int, kind: int) -> int:
    if promotion_of(move) != EMPTY and promotion_of(move) != QUEEN:
        return LESSER_PROMOTION
    won = gain(board, move)
    return BAD_CAPTURE + (won >> 1) if loses_material(board, move, 0) else GOOD_CAPTURE + 16 * won - 64 * kind
