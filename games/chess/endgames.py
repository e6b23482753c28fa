"""What the weights cannot know: which endings are dead or drawish, and how to corner a bare king."""

from zeitnot.games.chess.board import ChessBoard
from zeitnot.games.chess.codes import (
    BISHOP,
    DARK_SQUARES,
    FILE_A,
    FILE_H,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    distance,
)
from zeitnot.games.kit.intrinsics import bit, lowest_bit, popcount

FULL_SCALE = 64
DRAWISH_SCALE = 10  # or less, for an ending that is a draw as a rule


def force_of(board: ChessBoard, side: int) -> int:
    """The side's pieces other than pawns, counted in pawns."""
    pieces = board.pieces
    minors = popcount(pieces[KNIGHT + side] | pieces[BISHOP + side])
    return 3 * minors + 5 * popcount(pieces[ROOK + side]) + 9 * popcount(pieces[QUEEN + side])


def is_dead(board: ChessBoard) -> bool:
    """Insufficient material: besides the kings there is one knight, or nothing but bishops on one colour."""
    pieces = board.pieces
    others = (pieces[0] | pieces[1]) ^ pieces[KING] ^ pieces[KING + 1]
    if others == pieces[BISHOP] | pieces[BISHOP + 1]:
        return not others & DARK_SQUARES or not others & ~DARK_SQUARES
    return others == pieces[KNIGHT] | pieces[KNIGHT + 1] and popcount(others) == 1


def can_force_mate(board: ChessBoard, side: int) -> bool:
    """Against a bare king, and without promoting."""
    pieces = board.pieces
    bishops = pieces[BISHOP + side]
    if pieces[ROOK + side] or pieces[QUEEN + side] or (bishops and pieces[KNIGHT + side]):
        return True
    return (bishops & DARK_SQUARES != 0 and bishops & ~DARK_SQUARES != 0) or popcount(pieces[KNIGHT + side]) > 2


def mating_lead(board: ChessBoard) -> int:
    """For the side to move, if a side can mate a bare king. Otherwise 0."""
    for side in range(2):
        if board.pieces[side ^ 1] == board.pieces[KING + (side ^ 1)] and can_force_mate(board, side):
            return _mating_score(board, side) if side == board.side else -_mating_score(board, side)
    return 0


def _mating_score(board: ChessBoard, side: int) -> int:
    """For a side that can mate the bare king: drive it to the edge, and bring the own king up."""
    hunter, prey = board.king(side), board.king(side ^ 1)
    file, rank = prey & 7, prey >> 3
    score = 600 + 130 * (force_of(board, side) + popcount(board.pieces[PAWN + side]))
    score -= 8 * (abs((hunter & 7) - file) + abs((hunter >> 3) - rank))
    score += 10 * (abs(2 * file - 7) + abs(2 * rank - 7))
    if force_of(board, side) == 6 and board.pieces[KNIGHT + side]:  # only a corner of the bishop's colour will do
        score += 50 * (abs(file + rank - 7) if board.pieces[BISHOP + side] & DARK_SQUARES else abs(file - rank))
    return score


def faded(board: ChessBoard, score: int) -> int:
    """A lead fades as the fifty moves run out, which urges the side that has it to make progress."""
    size = abs(score) * (256 - min(board.quiet_plies, 100)) >> 8
    return size if score > 0 else -size


def winning_scale(board: ChessBoard, side: int) -> int:
    """How much of that side's lead counts, out of `FULL_SCALE`."""
    pieces = board.pieces
    pawns, bishops = pieces[PAWN + side], pieces[BISHOP + side]
    force, defence = force_of(board, side), force_of(board, side ^ 1)
    if not pawns:
        if not can_force_mate(board, side):
            return 1
        return DRAWISH_SCALE if force - defence <= 3 else FULL_SCALE
    if force == 3 * popcount(bishops) and (not pawns & ~FILE_A or not pawns & ~FILE_H):
        corner = (lowest_bit(pawns) & 7) + (0 if side else 56)
        corner_colour = DARK_SQUARES if bit(corner) & DARK_SQUARES else ~DARK_SQUARES
        if not bishops & corner_colour and distance(board.king(side ^ 1), corner) <= 1:
            return 1
    if force == 0 and defence == 0 and popcount(pawns | pieces[PAWN + (side ^ 1)]) == 1:
        return 6 if _holds_lone_pawn(board, side) else FULL_SCALE
    both_bishops = pieces[BISHOP] | pieces[BISHOP + 1]
    if force == 3 and defence == 3 and popcount(both_bishops) == 2 and popcount(both_bishops & DARK_SQUARES) == 1:
        return min(FULL_SCALE, 18 + 4 * popcount(pawns))
    return min(FULL_SCALE, 44 + 6 * popcount(pawns)) if force - defence < 3 else FULL_SCALE


def _holds_lone_pawn(board: ChessBoard, side: int) -> bool:
    """Whether the defending king stands in the pawn's way, while the other king has not got ahead of the pawn."""
    flip = 56 * side
    pawn, king, defender = lowest_bit(board.pieces[PAWN + side]) ^ flip, board.king(side) ^ flip, board.king(side ^ 1)
    defender ^= flip
    return defender & 7 == pawn & 7 and pawn < defender <= pawn + 16 and king >> 3 <= pawn >> 3 and pawn < 40
