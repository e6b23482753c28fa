"""The shape of an NNUE and of its file, on which inference and training agree.

Each side has a view of the board, from its own end. A view has `UNITS` sums, to which every piece adds the row of
weights for its kind, owner and square. Each sum is clipped to 0..1 and squared. The score is a weighted sum of those
squares, by a set of weights that depends on the number of pieces: a bucket.

A file holds 16-bit integers, low byte first: the rows of the pieces, then a row that every view has, then for each
bucket the output weights of the side to move and of the other, and then for each bucket a bias in hundredths of a pawn
or man.
"""

from dataclasses import dataclass

UNITS = 256  # as in nnue.h
BUCKETS = 8

ROW_ONE = 255  # what stands for 1 in a row and in a sum, as in nnue.h
OUTPUT_ONE = 128  # the same in an output weight
OUTPUT_SCORE = 400  # hundredths of a pawn or man, for an output of 1
# Within these, a sum over a full board fits 16 bits, and the output of a view 32.
MAX_ROW_WEIGHT, MAX_OUTPUT_WEIGHT = 500, 127


@dataclass(frozen=True)
class NnueLayout:
    game: str
    piece_rows: int
    bucket_pieces: int  # the first bucket is for up to this many pieces, the second for up to twice as many, and so on

    @property
    def name(self) -> str:
        return f"{self.game}-nnue-1"

    @property
    def outputs_start(self) -> int:
        return (self.piece_rows + 1) * UNITS

    @property
    def biases_start(self) -> int:
        return self.outputs_start + BUCKETS * 2 * UNITS

    @property
    def weight_count(self) -> int:
        return self.biases_start + BUCKETS


# Own pawns on a1 to h8, the enemy's pawns, own knights... A view is mirrored so that its king is on files a to d.
CHESS_LAYOUT = NnueLayout("chess", piece_rows=12 * 64, bucket_pieces=4)
# Own men on squares 1 to 32, the enemy's men, own kings, and the enemy's kings.
CHECKERS_LAYOUT = NnueLayout("checkers", piece_rows=4 * 32, bucket_pieces=3)
