"""Recent evaluations. A search asks for most positions more than once: to rank a move, to prune, and at each depth."""

from zeitnot.games.kit.memory import Memory

CACHED_SCORES = 1 << 13  # few enough for the processor's own cache
SCORE_BASE = 1 << 31  # makes every score positive


class ScoreCache:
    def __init__(self) -> None:
        self._memory = Memory()
        self._words = self._memory.words(2 * CACHED_SCORES)  # a key, then its score plus `SCORE_BASE`
        self.score = 0  # what `find` last found

    def find(self, key: int) -> bool:
        """Keys are well mixed, and not 0."""
        slot = 2 * (key & (CACHED_SCORES - 1))
        self.score = self._words[slot + 1] - SCORE_BASE
        return self._words[slot] == key

    def keep(self, key: int, score: int) -> None:
        slot = 2 * (key & (CACHED_SCORES - 1))
        self._words[slot], self._words[slot + 1] = key, score + SCORE_BASE
