"""The classical evaluation: a sum of the terms in `terms.py`, blended from middlegame to endgame as pieces go."""

import array

from zeitnot.games.chess.attacks import KING_ATTACKS, KNIGHT_ATTACKS, bishop_attacks, rook_attacks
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
    ahead_of,
    distance,
    forward,
    rank_for,
    sideways,
)
from zeitnot.games.chess.endgames import FULL_SCALE, faded, force_of, mating_lead, winning_scale
from zeitnot.games.chess.terms import STARTS, UNTRAINED
from zeitnot.games.chess.weights import CACHE_SLOTS, material_term, square_term
from zeitnot.games.kit.intrinsics import bit, highest_bit, lowest_bit, mix, popcount, wrap
from zeitnot.games.kit.memory import Memory
from zeitnot.games.kit.model import Terms

KNIGHT_MOBILITY = STARTS["knight_mobility"]
BISHOP_MOBILITY = STARTS["bishop_mobility"]
ROOK_MOBILITY = STARTS["rook_mobility"]
QUEEN_MOBILITY = STARTS["queen_mobility"]
DOUBLED_PAWN = STARTS["doubled_pawn"]
ISOLATED_PAWN = STARTS["isolated_pawn"]
BACKWARD_PAWN = STARTS["backward_pawn"]
GUARDED_PAWN = STARTS["guarded_pawn"]
ABREAST_PAWN = STARTS["abreast_pawn"]
LONE_PAWN_ON_OPEN_FILE = STARTS["lone_pawn_on_open_file"]
PASSED_PAWN = STARTS["passed_pawn"]
PASSED_PAWN_FILE = STARTS["passed_pawn_file"]
BLOCKED_PASSED_PAWN = STARTS["blocked_passed_pawn"]
FREE_PASSED_PAWN = STARTS["free_passed_pawn"]
ESCORT_DISTANCE = STARTS["escort_distance"]
STOPPER_DISTANCE = STARTS["stopper_distance"]
ROOK_BEHIND_PASSED_PAWN = STARTS["rook_behind_passed_pawn"]
UNSTOPPABLE_PAWN = STARTS["unstoppable_pawn"]
BISHOP_PAIR = STARTS["bishop_pair"]
BISHOP_BEHIND_PAWN = STARTS["bishop_behind_pawn"]
OUTPOST = STARTS["outpost"]
MINOR_BEHIND_PAWN = STARTS["minor_behind_pawn"]
MINOR_FROM_KING = STARTS["minor_from_king"]
PIECE_WITH_PAWN = STARTS["piece_with_pawn"]
ROOK_FILE = STARTS["rook_file"]
THREAT_BY_PAWN = STARTS["threat_by_pawn"]
THREAT_BY_MINOR = STARTS["threat_by_minor"]
THREAT_BY_ROOK = STARTS["threat_by_rook"]
THREAT_BY_KING = STARTS["threat_by_king"]
THREAT_BY_PAWN_PUSH = STARTS["threat_by_pawn_push"]
HANGING_PIECE = STARTS["hanging_piece"]
KING_SHELTER = STARTS["king_shelter"]
PAWN_STORM = STARTS["pawn_storm"]
ZONE_ATTACKS = STARTS["zone_attacks"]
SAFE_CHECK = STARTS["safe_check"]
WEAK_KING_SQUARE = STARTS["weak_king_square"]
KING_DANGER = STARTS["king_danger"]
TEMPO = STARTS["tempo"]
TERM_COUNT = len(UNTRAINED) // 2
PACKED_OFFSET = 1 << 30  # makes a packed sum positive
FULL_PHASE = 50  # a middlegame, where 0 is an endgame


class ChessEvaluator:
    """Each method that takes a side gives that side's packed sum of some terms."""

    def __init__(self, board: ChessBoard) -> None:
        if not isinstance(board, ChessBoard) or board.weights is None:
            raise TypeError("an evaluator needs a Board")
        self._board = board
        self._memory = Memory()
        self._attacks = self._memory.words(14)  # by piece, like `ChessBoard.pieces`
        self._doubly = self._memory.words(2)  # by side: the squares that two of its pieces attack
        self._zone_attacks = self._memory.ints(14)  # on the enemy king's zone, by piece. By side: the attackers
        self._term_counts = self._memory.ints(TERM_COUNT)
        self._weights = self._board.weights.terms
        self._sign = 0  # while explaining, 1 for the side to move and -1 for the other
        self._phase = self._scale = 0  # of the last evaluation

    def evaluate(self) -> int:
        """In hundredths of a pawn, for the side to move."""
        key, cache = self._board.key, self._board.weights.cache
        slot = key & (CACHE_SLOTS - 1)
        if (cache[slot] ^ key) >> 16:
            cache[slot] = key >> 16 << 16 | self._compute() + 0x8000
        score = cache[slot] & 0xFFFF
        return faded(self._board, score - 0x8000)

    def _compute(self) -> int:
        """The evaluation before it fades, within 2**15 of zero."""
        board = self._board
        us, them = board.side, board.side ^ 1
        if total := mating_lead(board):
            self._scale = 0
            return total
        for side in range(2):
            pawns = forward(board.pieces[PAWN + side], side)
            self._attacks[PAWN + side] = sideways(pawns)
            self._attacks[KING + side] = KING_ATTACKS[lowest_bit(board.pieces[KING + side])]
            self._doubly[side] = (pawns & ~FILE_A) >> 1 & (pawns & ~FILE_H) << 1

        self._weights = self._board.weights.terms
        total = self._weigh(TEMPO, 1) + (-board.placement if us else board.placement) + self._pieces(us)
        self._sign = -self._sign
        total -= self._pieces(them)  # this completes the attacks, which the rest need
        total -= self._passed_pawns(them) + self._threats(them) + self._king_attack(them)
        self._sign = -self._sign
        total += self._passed_pawns(us) + self._threats(us) + self._king_attack(us) + self._structure()

        endgame = (total + 0x8000) >> 16
        middlegame = total - 65536 * endgame
        self._phase = min(max(force_of(board, 0) + force_of(board, 1) - 8, 0), FULL_PHASE)
        blend = middlegame * self._phase + endgame * (FULL_PHASE - self._phase)
        self._scale = winning_scale(board, us if blend > 0 else them)
        size = min(abs(blend) * self._scale // (FULL_PHASE * FULL_SCALE), 0x7FFF)
        return size if blend > 0 else -size

    def _structure(self) -> int:
        """The terms that rest on pawns and kings alone, for the side to move. They seldom change, and so are kept."""
        board, us = self._board, self._board.side
        key = board.pawn_key() ^ mix(1 + 64 * board.king(0) + board.king(1))
        cache, slot = board.weights.structures, key & (CACHE_SLOTS // 4 - 1)
        if self._sign or (cache[slot] ^ key) >> 32:
            total = self._pawns(us) + self._shelter(us)
            self._sign = -self._sign
            total -= self._pawns(us ^ 1) + self._shelter(us ^ 1)
            self._sign = -self._sign
            for_white = (-total if us else total) + PACKED_OFFSET
            cache[slot] = key >> 32 << 32 | for_white
        total = (cache[slot] & 0x7FFFFFFF) - PACKED_OFFSET
        return -total if us else total

    def explain(self) -> Terms | None:
        """The evaluation as a weighted sum, or None where knowledge of the ending outweighs that."""
        board = self._board
        for term in range(TERM_COUNT):
            self._term_counts[term] = 0
        self._sign = 1
        self._compute()
        self._sign = 0
        if 4 * self._scale < FULL_SCALE:
            return None
        for square in range(64):
            piece = board.squares[square]
            if piece:
                sign = 1 if piece & 1 == board.side else -1
                self._term_counts[material_term(piece)] += sign
                self._term_counts[square_term(piece, square)] += sign
        share = faded(board, 256 * self._scale) / (256.0 * FULL_SCALE * FULL_PHASE)
        indices, factors = array.array("i"), array.array("f")
        for term in range(TERM_COUNT):
            for late in range(2):
                phase = FULL_PHASE - self._phase if late else self._phase
                if phase and self._term_counts[term]:
                    indices.append(2 * term + late)
                    factors.append(self._term_counts[term] * phase * share)
        return 0, indices, factors

    def _weigh(self, term: int, count: int) -> int:
        if self._sign:
            self._term_counts[term] += self._sign * count
        return self._weights[term] * count

    def _pieces(self, side: int) -> int:
        pieces, enemy = self._board.pieces, side ^ 1
        occupied, pawns, king = pieces[0] | pieces[1], pieces[PAWN + side], lowest_bit(pieces[KING + side])
        safe = wrap(~(pawns | pieces[KING + side] | self._attacks[PAWN + enemy]))
        zone = (self._attacks[KING + enemy] | forward(self._attacks[KING + enemy], enemy)) & safe
        outposts = self._attacks[PAWN + side] & ~sideways(ahead_of(pieces[PAWN + enemy], enemy))
        outposts &= bit(16 if side else 24) * 0xFFFFFF  # the fourth to sixth ranks
        sheltered = (pieces[KNIGHT + side] | pieces[BISHOP + side]) & forward(pawns | pieces[PAWN + enemy], enemy)
        total = self._weigh(BISHOP_PAIR, popcount(pieces[BISHOP + side]) > 1)
        total += self._weigh(MINOR_BEHIND_PAWN, popcount(sheltered))
        total += self._weigh(OUTPOST, popcount(pieces[KNIGHT + side] & outposts))
        total += self._weigh(OUTPOST + 1, popcount(pieces[BISHOP + side] & outposts))
        attacked = self._attacks[PAWN + side] | self._attacks[KING + side]
        doubly = self._doubly[side] | self._attacks[PAWN + side] & self._attacks[KING + side]
        attackers = 0
        for step in range(4):
            kind = KNIGHT + 2 * step
            remaining, covered, zone_attacks = pieces[kind + side], 0, 0
            total += self._weigh(PIECE_WITH_PAWN + step, popcount(remaining) * (popcount(pawns) - 5))
            while remaining:
                square = lowest_bit(remaining)
                remaining &= remaining - 1
                if kind == KNIGHT:
                    attacks = KNIGHT_ATTACKS[square]
                    total += self._weigh(KNIGHT_MOBILITY + popcount(attacks & safe), 1)
                    total += self._weigh(MINOR_FROM_KING, distance(square, king) - 3)
                elif kind == BISHOP:
                    attacks = bishop_attacks(square, occupied ^ pieces[QUEEN + side])
                    colour = DARK_SQUARES if DARK_SQUARES & bit(square) else ~DARK_SQUARES
                    total += self._weigh(BISHOP_MOBILITY + popcount(attacks & safe), 1)
                    total += self._weigh(BISHOP_BEHIND_PAWN, popcount(pawns & colour))
                    total += self._weigh(MINOR_FROM_KING + 1, distance(square, king) - 3)
                elif kind == ROOK:
                    attacks = rook_attacks(square, occupied ^ pieces[QUEEN + side] ^ pieces[ROOK + side])
                    total += self._weigh(ROOK_MOBILITY + popcount(attacks & safe), 1)
                    if not pawns & FILE_A << (square & 7):
                        total += self._weigh(ROOK_FILE + (pieces[PAWN + enemy] & FILE_A << (square & 7) == 0), 1)
                else:
                    attacks = rook_attacks(square, occupied) | bishop_attacks(square, occupied)
                    total += self._weigh(QUEEN_MOBILITY + popcount(attacks & safe), 1)
                doubly |= attacked & attacks
                attacked |= attacks
                covered |= attacks
                attackers += attacks & zone != 0
                zone_attacks += popcount(attacks & zone)
            self._attacks[kind + side], self._zone_attacks[kind + side] = covered, zone_attacks
        self._attacks[side], self._doubly[side], self._zone_attacks[side] = attacked, doubly, attackers
        return total

    def _pawns(self, side: int) -> int:
        pawns, rivals = self._board.pieces[PAWN + side], self._board.pieces[PAWN + (side ^ 1)]
        ahead, behind, barred = ahead_of(pawns, side), ahead_of(pawns, side ^ 1), ahead_of(rivals, side ^ 1)
        isolated = pawns & ~sideways(ahead | pawns | behind)
        backward = pawns & ~isolated & ~sideways(ahead | pawns) & forward(self._attacks[PAWN + (side ^ 1)], side ^ 1)
        total = self._weigh(DOUBLED_PAWN, popcount(pawns & behind))
        total += self._weigh(ISOLATED_PAWN, popcount(isolated)) + self._weigh(BACKWARD_PAWN, popcount(backward))
        total += self._weigh(LONE_PAWN_ON_OPEN_FILE, popcount((isolated | backward) & ~barred))
        total += self._by_rank(GUARDED_PAWN, pawns & self._attacks[PAWN + side], side)
        return total + self._by_rank(ABREAST_PAWN, pawns & sideways(pawns), side)

    def _passed_pawns(self, side: int) -> int:
        pawns, barred = self._board.pieces[PAWN + side], ahead_of(self._board.pieces[PAWN + (side ^ 1)], side ^ 1)
        passed, total = pawns & ~(barred | sideways(barred) | ahead_of(pawns, side ^ 1)), 0
        while passed:
            total += self._passed_pawn(side, lowest_bit(passed))
            passed &= passed - 1
        return total

    def _by_rank(self, term: int, squares: int, side: int) -> int:
        total = 0
        while squares:
            total += self._weigh(term + rank_for(lowest_bit(squares), side), 1)
            squares &= squares - 1
        return total

    def _passed_pawn(self, side: int, square: int) -> int:
        pieces, enemy = self._board.pieces, side ^ 1
        rank, file, stop = rank_for(square, side), square & 7, square - 8 if side else square + 8
        stopper, occupied = lowest_bit(pieces[KING + enemy]), pieces[0] | pieces[1]
        total = self._weigh(PASSED_PAWN + rank, 1) + self._weigh(PASSED_PAWN_FILE + min(file, 7 - file), 1)
        total += self._weigh(STOPPER_DISTANCE + rank, min(distance(stopper, stop), 5))
        total += self._weigh(ESCORT_DISTANCE + rank, min(distance(lowest_bit(pieces[KING + side]), stop), 5))
        if bit(stop) & pieces[enemy]:
            total += self._weigh(BLOCKED_PASSED_PAWN + rank, 1)
        elif not bit(stop) & (occupied | self._attacks[enemy] & ~self._attacks[side]):
            total += self._weigh(FREE_PASSED_PAWN + rank, 1)
        if pieces[ROOK + side] & ahead_of(bit(square), enemy):
            total += self._weigh(ROOK_BEHIND_PASSED_PAWN, 1)
        if pieces[enemy] == pieces[PAWN + enemy] | pieces[KING + enemy]:
            chase = distance(stopper, file + 56 * enemy) - (self._board.side == enemy)
            if chase > min(7 - rank, 5) and not ahead_of(bit(square), side) & occupied:
                total += self._weigh(UNSTOPPABLE_PAWN, 1)
        return total

    def _threats(self, side: int) -> int:
        pieces, attacks, enemy = self._board.pieces, self._attacks, side ^ 1
        officers = pieces[enemy] ^ pieces[PAWN + enemy] ^ pieces[KING + enemy]
        minors = attacks[KNIGHT + side] | attacks[BISHOP + side]
        total = 0
        for step in range(5):
            victims = pieces[PAWN + 2 * step + enemy] & attacks[side]
            if victims:
                loose = victims & ~attacks[PAWN + enemy] if step == 0 else victims  # a guarded pawn is no target
                total += self._weigh(THREAT_BY_PAWN + step, popcount(victims & attacks[PAWN + side]) if step else 0)
                total += self._weigh(THREAT_BY_MINOR + step, popcount(loose & minors))
                total += self._weigh(THREAT_BY_ROOK + step, popcount(loose & attacks[ROOK + side]))
        hanging = attacks[side] & ~attacks[enemy]
        total += self._weigh(HANGING_PIECE, popcount(hanging & pieces[PAWN + enemy]))
        total += self._weigh(HANGING_PIECE + 1, popcount(hanging & officers))
        total += self._weigh(THREAT_BY_KING, popcount(hanging & pieces[enemy] & attacks[KING + side]))
        pushes = forward(pieces[PAWN + side], side) & ~(pieces[0] | pieces[1] | attacks[PAWN + enemy])
        pushes &= attacks[side] | ~attacks[enemy]
        return total + self._weigh(THREAT_BY_PAWN_PUSH, popcount(sideways(forward(pushes, side)) & officers))

    def _shelter(self, side: int) -> int:
        pieces = self._board.pieces
        king = lowest_bit(pieces[KING + side])
        home = bit(king & 56) * 255
        front = home | ahead_of(home, side)
        middle = min(max(king & 7, 1), 6)
        total = 0
        for file in range(middle - 1, middle + 2):
            row, squares = 5 * min(file, 7 - file), front & FILE_A << file
            total += self._weigh(KING_SHELTER + row + _gap(pieces[PAWN + side] & squares, king, side, 3), 1)
            total += self._weigh(PAWN_STORM + row + _gap(pieces[PAWN + (side ^ 1)] & squares, king, side, 4), 1)
        return total

    def _king_attack(self, side: int) -> int:
        """On the enemy king."""
        pieces, attacks, enemy = self._board.pieces, self._attacks, side ^ 1
        king, occupied = lowest_bit(pieces[KING + enemy]), pieces[0] | pieces[1]
        weak = attacks[side] & ~self._doubly[enemy] & (~attacks[enemy] | attacks[KING + enemy] | attacks[QUEEN + enemy])
        safe = ~pieces[side] & (~attacks[enemy] | weak & self._doubly[side])
        straight, diagonal = rook_attacks(king, occupied), bishop_attacks(king, occupied)
        holes = popcount(weak & attacks[KING + enemy])
        total, units = self._weigh(WEAK_KING_SQUARE, holes), 2 * holes
        pressure = 2 * self._zone_attacks[side]
        for step in range(4):
            kind = KNIGHT + 2 * step
            checks = KNIGHT_ATTACKS[king] if kind == KNIGHT else diagonal if kind == BISHOP else straight
            pressure += self._zone_attacks[kind + side]
            total += self._weigh(ZONE_ATTACKS + step, self._zone_attacks[kind + side])
            if (checks | diagonal if kind == QUEEN else checks) & safe & attacks[kind + side]:
                total += self._weigh(SAFE_CHECK + step, 1)
                units += 3 if kind == BISHOP else 5
        units += pressure if self._zone_attacks[side] > 1 else pressure >> 1
        units = min(units if pieces[QUEEN + side] else units >> 1, 50)
        return total + self._weigh(KING_DANGER, units * units >> 5)


def _gap(pawns: int, king: int, side: int, most: int) -> int:
    """The ranks from the king to the nearest of these pawns in front of it, up to `most`. It is 4 if there is none."""
    if not pawns:
        return 4
    return min(abs(((highest_bit(pawns) if side else lowest_bit(pawns)) >> 3) - (king >> 3)), most)
