"""How a game of Go shares its time among the opening, the middle game and the endgame."""

import itertools

# What a move deserves, by the share of the board that stones cover. In between, it changes evenly.
IMPORTANCE = ((0.0, 0.5), (0.15, 1.0), (0.5, 1.0), (0.75, 0.3), (1.0, 0.3))
FINAL_COVER = 0.8  # where a game usually ends


def moves_to_plan_for(size: int, stones: int) -> int:
    """The thought that one side's remaining moves deserve, in units of what this one does.

    Captures make a game longer than its board suggests, so two rows of quick moves are always still to come.
    """
    area = size * size
    ahead = sum(_importance(later / area) for later in range(stones, int(FINAL_COVER * area), 2))
    return round((ahead + 2 * size * _importance(1.0)) / _importance(stones / area))


def _importance(cover: float) -> float:
    (start, first), (end, last) = next(span for span in itertools.pairwise(IMPORTANCE) if cover <= span[1][0])
    return first + (last - first) * (cover - start) / (end - start)
