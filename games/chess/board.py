"""A position, and making and unmaking moves on it, with no checks."""

from zeitnot.games.chess.attacks import (
    BETWEEN,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    PAWN_ATTACKS,
    bishop_attacks,
    rook_attacks,
)
from zeitnot.games.chess.codes import (
    BISHOP,
    EMPTY,
    KIND,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    castled_king,
    castled_rook,
    promotion_of,
    source_of,
    target_of,
)
from zeitnot.games.chess.weights import PackedWeights
from zeitnot.games.kit.intrinsics import Words, bit, lowest_bit, mix
from zeitnot.games.kit.memory import TABLES, Memory

SAVED_WORDS = 3  # what `make` saves. The first word is the key

KEYS = TABLES.words(14 * 64)  # by piece, then square. Row 0 is for en passant squares, and row 1 for castling rights
for _index in range(14 * 64):
    KEYS[_index] = mix(_index)  # which is 0 for no en passant square
SIDE_KEY = mix(14 * 64)
FIRST_ROOK_KEY = 15 * 64  # `mix` of this plus a square is the key of a castling rook that is not in the corner


class ChessBoard:
    def __init__(self, weights: PackedWeights) -> None:
        if not isinstance(weights, PackedWeights) or not weights.is_filled:
            raise TypeError("a board needs PackedWeights")
        self._memory = Memory()
        self.pieces = self._memory.words(14)  # a bitboard for each piece. The first two hold all of each side
        self.squares = self._memory.ints(64)
        self.side = 0
        self.castling = 0  # the rights KQkq, from the lowest bit up
        self.castling_rooks = self._memory.ints(4)  # the square of each right's rook
        self.castling_ways = self._memory.words(4)  # the squares that the king enters, or the one that it stays on
        self.castling_room = self._memory.words(4)  # those that must be empty
        self._rights_lost = self._memory.ints(64)  # the rights that end with a move from or to the square
        self._castling_keys = self._memory.words(16)  # for each set of rights
        for rights in range(16):
            self._castling_keys[rights] = KEYS[64 + rights]
        self.chess960 = False  # whether a move to castle has the rook's square as its target
        self.en_passant = 0  # the square, only if a pawn may legally capture there
        self.quiet_plies = 0  # since the last capture or pawn move
        self.checkers = 0
        self.key = 0
        self.weigh_by(weights)

    def weigh_by(self, weights: PackedWeights) -> None:
        self.weights, self.placements = weights, weights.placements
        self.placement = 0  # the sum of `placements` over all pieces
        for square in range(64):
            self.placement += self.placements[64 * self.squares[square] + square]

    def put(self, piece: int, square: int) -> None:
        self.squares[square] = piece
        self.pieces[piece] |= bit(square)
        self.pieces[piece & 1] |= bit(square)
        self.key ^= KEYS[64 * piece + square]
        self.placement += self.placements[64 * piece + square]

    def _remove(self, piece: int, square: int) -> None:
        self.squares[square] = EMPTY
        self.pieces[piece] ^= bit(square)
        self.pieces[piece & 1] ^= bit(square)
        self.key ^= KEYS[64 * piece + square]
        self.placement -= self.placements[64 * piece + square]

    def allow_castling(self, right: int, rook: int) -> None:
        """Part of setting up, once the pieces stand. `right` is from 0 to 3, for KQkq."""
        king = self.king(right >> 1)
        king_target, rook_target = castled_king(king, rook), castled_rook(king, rook)
        way = BETWEEN[64 * king + king_target] | bit(king_target)
        self.castling_rooks[right], self.castling_ways[right] = rook, way
        self.castling_room[right] = (
            (way | BETWEEN[64 * rook + rook_target] | bit(rook_target)) & ~bit(king) & ~bit(rook)
        )
        self._rights_lost[rook] |= 1 << right
        self._rights_lost[king] |= 1 << right
        if 0 < rook & 7 < 7:  # with two rooks on one side of the king, it matters which of them may castle
            for rights in range(16):
                if rights >> right & 1:
                    self._castling_keys[rights] ^= mix(FIRST_ROOK_KEY + rook)

    def begin(self, side: int, castling: int, skipped: int, quiet_plies: int) -> None:
        """Finish setting up, once the pieces stand. `skipped` is the square that a pawn has just passed, or 0."""
        self.side, self.castling, self.quiet_plies = side, castling, quiet_plies
        self.en_passant = skipped if skipped and self.en_passant_capturers(skipped) else 0
        self.key ^= KEYS[self.en_passant] ^ self._castling_keys[castling] ^ (SIDE_KEY if side else 0)
        self.checkers = self.attackers(self.king(side), side ^ 1, self.pieces[0] | self.pieces[1])

    def king(self, side: int) -> int:
        return lowest_bit(self.pieces[KING + side])

    def attackers(self, square: int, side: int, occupied: int) -> int:
        """That side's pieces which attack the square, were only the `occupied` squares in their way."""
        pieces = self.pieces
        found = PAWN_ATTACKS[64 * (side ^ 1) + square] & pieces[PAWN + side]
        found |= KNIGHT_ATTACKS[square] & pieces[KNIGHT + side] | KING_ATTACKS[square] & pieces[KING + side]
        found |= bishop_attacks(square, occupied) & (pieces[BISHOP + side] | pieces[QUEEN + side])
        return found | rook_attacks(square, occupied) & (pieces[ROOK + side] | pieces[QUEEN + side])

    def pawn_key(self) -> int:
        return mix(mix(self.pieces[PAWN]) ^ self.pieces[PAWN + 1])

    def en_passant_capturers(self, square: int) -> int:
        """The pawns of the side to move that can capture on the square, and leave their king safe."""
        capturers = 0
        pawns = PAWN_ATTACKS[64 * (self.side ^ 1) + square] & self.pieces[PAWN + self.side]
        while pawns:
            pawn = bit(lowest_bit(pawns))
            pawns ^= pawn
            occupied = (self.pieces[0] | self.pieces[1]) ^ pawn ^ bit(square) ^ bit(square ^ 8)
            if not self.attackers(self.king(self.side), self.side ^ 1, occupied) & occupied:
                capturers |= pawn
        return capturers

    def make(self, move: int, saved: Words, offset: int) -> None:
        """Play a legal move, and write what `unmake` needs to `saved`, from `offset` on."""
        source, target, side = source_of(move), target_of(move), self.side
        piece, captured = self.squares[source], self.squares[target]
        self._save(saved, offset, captured)

        quiet_plies = min(self.quiet_plies + 1, 99999)  # so that it fits the word that is saved
        skipped = 0
        castling = self.castling & ~(self._rights_lost[source] | self._rights_lost[target])
        if captured:
            if captured == ROOK + side:
                self._move_king_and_rook(source, target, castled_king(source, target), castled_rook(source, target))
                self.begin(side ^ 1, castling, 0, quiet_plies)
                return
            self._remove(captured, target)
            quiet_plies = 0
        self._remove(piece, source)
        self.put(promotion_of(move) + side if promotion_of(move) else piece, target)
        if piece & KIND == PAWN:
            quiet_plies = 0
            if source ^ target == 16:
                skipped = target ^ 8
            elif not captured and (source ^ target) & 7:
                self._remove(piece ^ 1, target ^ 8)
        elif piece & KIND == KING and abs(target - source) == 2:
            self._remove(ROOK + side, source + 3 if target > source else source - 4)
            self.put(ROOK + side, (source + target) >> 1)
        self.begin(side ^ 1, castling, skipped, quiet_plies)

    def likely_key_after(self, move: int) -> int:
        """Wrong only where the move promotes, or has to do with castling or en passant."""
        source, target = source_of(move), target_of(move)
        piece, captured = self.squares[source], self.squares[target]
        key = self.key ^ SIDE_KEY ^ KEYS[self.en_passant] ^ KEYS[64 * piece + source] ^ KEYS[64 * piece + target]
        return key ^ KEYS[64 * captured + target] if captured else key

    def _move_king_and_rook(self, king: int, rook: int, king_target: int, rook_target: int) -> None:
        """In Chess960 either may stay where it is, or go to where the other stood."""
        side = self.squares[king] & 1
        self._remove(KING + side, king)
        self._remove(ROOK + side, rook)
        self.put(KING + side, king_target)
        self.put(ROOK + side, rook_target)

    def skip(self, saved: Words, offset: int) -> None:
        """Hand over the turn. The side to move is not in check."""
        self._save(saved, offset, EMPTY)
        self.begin(self.side ^ 1, self.castling, 0, self.quiet_plies)

    def _save(self, saved: Words, offset: int, captured: int) -> None:
        """It also takes out of the key what `begin` puts in."""
        saved[offset] = self.key
        saved[offset + 1] = self.checkers
        saved[offset + 2] = captured | self.castling << 4 | self.en_passant << 8 | self.quiet_plies << 14
        self.key ^= KEYS[self.en_passant] ^ self._castling_keys[self.castling] ^ (SIDE_KEY if self.side else 0)

    def restore(self, saved: Words, offset: int) -> None:
        """Take back a skipped turn, or what is left of a move once the pieces are back."""
        state = saved[offset + 2]
        self.side, self.key, self.checkers = self.side ^ 1, saved[offset], saved[offset + 1]
        self.castling, self.en_passant, self.quiet_plies = state >> 4 & 15, state >> 8 & 63, state >> 14

    def unmake(self, move: int, saved: Words, offset: int) -> None:
        source, target, side = source_of(move), target_of(move), self.side ^ 1
        piece, captured = self.squares[target], saved[offset + 2] & 15
        if captured == ROOK + side:
            self._move_king_and_rook(castled_king(source, target), castled_rook(source, target), source, target)
            self.restore(saved, offset)
            return
        self._remove(piece, target)
        self.put(PAWN + side if promotion_of(move) else piece, source)
        if captured:
            self.put(captured, target)
        elif piece & KIND == PAWN and (source ^ target) & 7:
            self.put(piece ^ 1, target ^ 8)
        elif piece & KIND == KING and abs(target - source) == 2:
            self._remove(ROOK + side, (source + target) >> 1)
            self.put(ROOK + side, source + 3 if target > source else source - 4)
        self.restore(saved, offset)
