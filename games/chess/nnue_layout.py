"""The shape of the chess network (NNUE) and of its file, on which inference and training agree.

Each side has a view of the board: from its own end, and mirrored so that its king is on files a to d. A view has
`UNITS` sums, to which every piece adds the row of weights for its kind, owner and square. Each sum is clipped to 0..1
and squared. The score is a weighted sum of those squares, by a set of weights that depends on the number of pieces.

A file holds 16-bit integers, low byte first: the `ROWS` rows, then for each bucket the output weights of the side to
move and of the other, and then for each bucket a bias in hundredths of a pawn.
"""

NNUE_LAYOUT = "chess-nnue-1"

UNITS = 256  # as in nnue.h
BIAS_ROW = 12 * 64  # which every view has. Before it come own pawns on a1 to h8, the enemy's pawns, own knights...
ROWS = BIAS_ROW + 1
BUCKETS = 8  # for up to 4 pieces, up to 8, and so on

ROW_ONE = 255  # what stands for 1 in a row and in a sum, as in nnue.h
OUTPUT_ONE = 128  # the same in an output weight
OUTPUT_SCORE = 400  # hundredths of a pawn, for an output of 1
# Within these, a sum over a full board fits 16 bits, and the output of a view 32.
MAX_ROW_WEIGHT, MAX_OUTPUT_WEIGHT = 500, 127

OUTPUTS_START = ROWS * UNITS
BIASES_START = OUTPUTS_START + BUCKETS * 2 * UNITS
WEIGHT_COUNT = BIASES_START + BUCKETS
