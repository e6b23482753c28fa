"""Which moves to try first, and what a capture wins once both sides have taken back."""

from __future__ import annotations

import cython

if not cython.compiled:
    from zeitnot.games.chess.attacks import PAWN_ATTACKS
    from zeitnot.games.chess.board import Board
    from zeitnot.games.chess.codes import EMPTY, KIND, KING, PAWN, QUEEN, promotion_of, source_of, target_of
    from zeitnot.games.intrinsics import bit, lowest_bit
    from zeitnot.games.memory import Memory

GOOD_CAPTURE = 8192
BAD_CAPTURE = -1024

TABLES = Memory()
VALUES = TABLES.ints(14)  # by piece: the textbook values, in hundredths of a pawn
for _piece, _value in enumerate((0, 0, 100, 100, 300, 300, 300, 300, 500, 500, 900, 900, 20000, 20000)):
    VALUES[_piece] = _value


def gain(board: Board, move: int) -> int:
    """The material that the move takes or promotes to."""
    source, target = source_of(move), target_of(move)
    if promotion_of(move):
        return VALUES[board.squares[target]] + VALUES[promotion_of(move)] - VALUES[PAWN]
    if target == board.en_passant and board.squares[source] & KIND == PAWN:
        return VALUES[PAWN]
    return VALUES[board.squares[target]]


def static_exchange(board: Board, move: int) -> int:
    """Static exchange evaluation: what the mover nets if both sides capture on the target for as long as it pays.

    Each takes with its cheapest piece. Pins, and promotions after the first move, are not seen.
    """
    target, side = target_of(move), board.side
    exposed = promotion_of(move) or board.squares[source_of(move)] & KIND
    balance = gain(board, move)
    occupied = (board.pieces[0] | board.pieces[1]) & ~(bit(source_of(move)) | bit(target))
    if exposed == PAWN and target == board.en_passant:
        occupied ^= bit(target ^ 8)
    floor, ceiling = -VALUES[KING], balance  # what the mover, and its opponent, can have by stopping
    while floor < ceiling:
        side ^= 1
        attackers = board.attackers(target, side, occupied) & occupied
        if not attackers:
            break
        balance += VALUES[exposed] if side == board.side else -VALUES[exposed]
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


def loses_material(board: Board, move: int) -> bool:
    return (
        gain(board, move) < VALUES[promotion_of(move) or board.squares[source_of(move)]]
        and static_exchange(board, move) < 0
    )


def rank_of(board: Board, move: int) -> int:
    """Sound captures by victim and then by attacker, quiet moves by the square that they gain, then the rest."""
    source, target = source_of(move), target_of(move)
    piece = board.squares[source]
    if promotion_of(move) != EMPTY and promotion_of(move) != QUEEN:
        return 2 * BAD_CAPTURE
    won = gain(board, move)
    if won:
        return (
            BAD_CAPTURE + (won >> 1) if loses_material(board, move) else GOOD_CAPTURE + 16 * won - 64 * (piece & KIND)
        )
    change = board.placements[64 * piece + target] - board.placements[64 * piece + source]
    middlegame = (((-change if board.side else change) + 0x8000) & 0xFFFF) - 0x8000
    if piece & KIND != PAWN and PAWN_ATTACKS[64 * board.side + target] & board.pieces[PAWN + (board.side ^ 1)]:
        return middlegame - 256
    return middlegame
