"""The legal moves of a position. Pins and checks narrow each piece's targets, so no move has to be tried out.

A side has at most 16 pieces, and so fewer than the 512 moves that a list has room for.
"""

from zeitnot.games.chess.attacks import (
    BETWEEN,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    PAWN_ATTACKS,
    RAY_THROUGH,
    REACH,
    SLIDER_REACH,
    bishop_attacks,
    rook_attacks,
)
from zeitnot.games.chess.board import ChessBoard
from zeitnot.games.chess.codes import (
    BISHOP,
    EMPTY,
    END_RANKS,
    FILE_A,
    FILE_H,
    KIND,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    castled_king,
    forward,
    move_of,
    promotion_of,
    source_of,
    target_of,
)
from zeitnot.games.kit.intrinsics import Ints, bit, lowest_bit, wrap


def generate(board: ChessBoard, moves: Ints, noisy: bool) -> int:
    """Write the legal moves and return their count. If `noisy`, only captures and promotions to a queen."""
    pieces, side = board.pieces, board.side
    occupied = pieces[0] | pieces[1]
    king = lowest_bit(pieces[KING + side])
    wanted = pieces[side ^ 1] if noisy else wrap(~pieces[side])
    count = 0
    if not board.checkers & (board.checkers - 1):  # in double check, only the king may move
        allowed = wrap(~pieces[side])
        if board.checkers:
            allowed = board.checkers | BETWEEN[64 * king + lowest_bit(board.checkers)]
        pinned = _pinned(board, king)
        count = _piece_moves(board, moves, king, pinned, allowed & wanted)
        count = _pawn_moves(board, moves, count, pieces[PAWN + side] & ~pinned, allowed, noisy)
        pinned &= pieces[PAWN + side]
        while pinned:
            source = lowest_bit(pinned)
            pinned &= pinned - 1
            count = _pawn_moves(board, moves, count, bit(source), allowed & RAY_THROUGH[64 * king + source], noisy)
        capturers = board.en_passant_capturers(board.en_passant) if board.en_passant else 0
        while capturers:
            count = _add(moves, count, lowest_bit(capturers), bit(board.en_passant))
            capturers &= capturers - 1
        if board.castling >> 2 * side & 3 and not noisy and not board.checkers:
            count = _castlings(board, moves, count, king)

    targets = KING_ATTACKS[king] & wanted
    while targets:
        target = lowest_bit(targets)
        targets &= targets - 1
        if not board.attackers(target, side ^ 1, occupied ^ bit(king)):
            count = _add(moves, count, king, bit(target))
    return count


def can_move(board: ChessBoard, scratch: Ints) -> bool:
    """Whether there is a legal move. Mostly a pawn that cannot be pinned shows so at once."""
    king = lowest_bit(board.pieces[KING + board.side])
    free_pawns = board.pieces[PAWN + board.side] & ~(SLIDER_REACH[king] | SLIDER_REACH[64 + king])
    if not board.checkers and forward(free_pawns, board.side) & ~(board.pieces[0] | board.pieces[1]):
        return True
    return generate(board, scratch, False) > 0


def is_legal(board: ChessBoard, move: int, scratch: Ints) -> bool:
    """For any number. Only castling, en passant and promotions take a list of all the moves."""
    source, target, side = source_of(move), target_of(move), board.side
    piece, occupied = board.squares[source], board.pieces[0] | board.pieces[1]
    if not board.pieces[side] & bit(source):
        return False
    if board.pieces[side] & bit(target):
        return board.chess960 and piece & KIND == KING and _is_listed(board, move, scratch)
    if piece & KIND == PAWN:
        is_rare = target == board.en_passant or bit(target) & END_RANKS != 0
        reach = forward(bit(source), side) & ~occupied
        reach |= forward(reach, side) & ~occupied & bit(32 if side else 24) * 255
        reach |= PAWN_ATTACKS[64 * side + source] & occupied
    else:
        is_rare = piece & KIND == KING and abs(target - source) == 2
        reach = attacks_of(piece, source, occupied)
    if is_rare:
        return _is_listed(board, move, scratch)
    if promotion_of(move) or not reach & bit(target):
        return False
    king = target if piece & KIND == KING else board.king(side)
    return not board.attackers(king, side ^ 1, occupied ^ bit(source) | bit(target)) & ~bit(target)


def _is_listed(board: ChessBoard, move: int, scratch: Ints) -> bool:
    for index in range(generate(board, scratch, False)):  # noqa: SIM110 (a generator would not compile to C)
        if scratch[index] == move:
            return True
    return False


def gives_check(board: ChessBoard, move: int) -> bool:
    """For a legal move. It misses a check by the rook in castling, and one that a pawn taken en passant uncovers."""
    source, target, side = source_of(move), target_of(move), board.side
    king, occupied = board.king(side ^ 1), (board.pieces[0] | board.pieces[1]) ^ bit(source) | bit(target)
    piece = promotion_of(move) + side if promotion_of(move) else board.squares[source]
    if REACH[64 * piece + target] & bit(king) and not BETWEEN[64 * target + king] & occupied:
        return piece & KIND != KING  # which only seems to, where it castles with a rook beside the other king
    sliders = board.pieces[BISHOP + side] | board.pieces[ROOK + side] | board.pieces[QUEEN + side]
    return RAY_THROUGH[64 * king + source] & sliders != 0 and board.attackers(king, side, occupied) != 0


def attacks_of(piece: int, square: int, occupied: int) -> int:
    kind = piece & KIND
    if kind == PAWN:
        return PAWN_ATTACKS[64 * (piece & 1) + square]
    if kind == KNIGHT:
        return KNIGHT_ATTACKS[square]
    if kind == KING:
        return KING_ATTACKS[square]
    diagonal = bishop_attacks(square, occupied) if kind != ROOK else 0
    return diagonal | rook_attacks(square, occupied) if kind != BISHOP else diagonal


def _pinned(board: ChessBoard, king: int) -> int:
    pieces, enemy = board.pieces, board.side ^ 1
    pinners = SLIDER_REACH[king] & (pieces[ROOK + enemy] | pieces[QUEEN + enemy])
    pinners |= SLIDER_REACH[64 + king] & (pieces[BISHOP + enemy] | pieces[QUEEN + enemy])
    pinned = 0
    while pinners:
        blockers = BETWEEN[64 * king + lowest_bit(pinners)] & (pieces[0] | pieces[1])
        pinners &= pinners - 1
        if not blockers & (blockers - 1):
            pinned |= blockers
    return pinned & pieces[board.side]


def _piece_moves(board: ChessBoard, moves: Ints, king: int, pinned: int, allowed: int) -> int:
    """Knights, bishops, rooks and queens, from the start of the list."""
    pieces, side = board.pieces, board.side
    occupied = pieces[0] | pieces[1]
    count = 0
    movers = pieces[KNIGHT + side] & ~pinned
    while movers:
        source = lowest_bit(movers)
        movers &= movers - 1
        count = _add(moves, count, source, KNIGHT_ATTACKS[source] & allowed)
    for straight in range(2):
        movers = pieces[(ROOK if straight else BISHOP) + side] | pieces[QUEEN + side]
        while movers:
            source = lowest_bit(movers)
            movers &= movers - 1
            targets = rook_attacks(source, occupied) if straight else bishop_attacks(source, occupied)
            if pinned & bit(source):
                targets &= RAY_THROUGH[64 * king + source]
            count = _add(moves, count, source, targets & allowed)
    return count


def _add(moves: Ints, count: int, source: int, targets: int) -> int:
    while targets:
        moves[count] = move_of(source, lowest_bit(targets), EMPTY)
        targets &= targets - 1
        count += 1
    return count


def _pawn_moves(board: ChessBoard, moves: Ints, count: int, pawns: int, allowed: int, noisy: bool) -> int:
    """All but en passant."""
    side = board.side
    empty = wrap(~(board.pieces[0] | board.pieces[1]))
    step = -8 if side else 8
    ahead = forward(pawns, side)
    victims = board.pieces[side ^ 1] & allowed
    count = _add_pawns(moves, count, (ahead & ~FILE_A) >> 1 & victims, step - 1, noisy)
    count = _add_pawns(moves, count, (ahead & ~FILE_H) << 1 & victims, step + 1, noisy)
    if noisy:
        return _add_pawns(moves, count, ahead & empty & allowed & END_RANKS, step, noisy)
    count = _add_pawns(moves, count, ahead & empty & allowed, step, noisy)
    fourth_rank = bit(32 if side else 24) * 255
    return _add_pawns(moves, count, forward(ahead & empty, side) & empty & allowed & fourth_rank, 2 * step, noisy)


def _add_pawns(moves: Ints, count: int, targets: int, step: int, noisy: bool) -> int:
    promotions = targets & END_RANKS
    targets ^= promotions
    while targets:
        target = lowest_bit(targets)
        targets &= targets - 1
        moves[count] = move_of(target - step, target, EMPTY)
        count += 1
    while promotions:
        target = lowest_bit(promotions)
        promotions &= promotions - 1
        for lesser in range(1 if noisy else 4):
            moves[count] = move_of(target - step, target, QUEEN - 2 * lesser)
            count += 1
    return count


def _castlings(board: ChessBoard, moves: Ints, count: int, king: int) -> int:
    occupied = board.pieces[0] | board.pieces[1]
    for queenside in range(2):
        right = 2 * board.side + queenside
        if board.castling >> right & 1 and not board.castling_room[right] & occupied:
            rook, unchecked = board.castling_rooks[right], board.castling_ways[right]
            without_rook = occupied ^ bit(rook)  # in Chess960 it may be all that shields the king
            while unchecked and not board.attackers(lowest_bit(unchecked), board.side ^ 1, without_rook):
                unchecked &= unchecked - 1
            if not unchecked:
                count = _add(moves, count, king, bit(rook if board.chess960 else castled_king(king, rook)))
    return count
