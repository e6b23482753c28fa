"""The table of an exact solver: the bounds that it has proved on the scores of positions."""

from zeitnot.games.kit.intrinsics import prefetch
from zeitnot.games.kit.memory import Memory

SMALL_PAGE_BYTES = 1 << 20  # a solve that needs no more than this is too short to wait for a huge page
UNBOUNDED = 127
NO_MOVE = 255


class Bounds:
    """Buckets of four entries. An entry is the key, then a byte each for effort, move, upper and lower bound.

    The table starts with one bucket and splits one more as it fills (Litwin's linear hashing). So each solve has a
    new one, pays only for the memory that it needs, and never stops to clear or to copy.
    """

    def __init__(self, max_buckets: int = 1 << 20) -> None:
        """A bucket takes 64 bytes."""
        self._memory = Memory()
        self._words = self._memory.words(8 * max_buckets)
        self._memory.prefer_huge_pages(SMALL_PAGE_BYTES)
        self._max_buckets = max_buckets
        self._buckets = 1
        self._mask = 1  # for a bucket that has been split in this round of doubling
        self._entries = 0
        self.lower, self.upper, self.move = -UNBOUNDED, UNBOUNDED, NO_MOVE  # what `probe` last found

    def _bucket(self, key: int) -> int:
        index = key & self._mask
        return 8 * (index if index < self._buckets else key & self._mask >> 1)

    def expect(self, key: int) -> None:
        """Say that this key will soon be probed."""
        prefetch(self._words, self._bucket(key))

    def probe(self, key: int) -> None:
        """Set `lower`, `upper` and `move`. Keys are well mixed, and not 0."""
        first = self._bucket(key)
        data = 0
        for place in range(4):
            data |= self._words[first + 2 * place + 1] * (self._words[first + 2 * place] == key)
        # Each field is kept so that 0 means unknown.
        self.lower = data & 0xFF
        self.lower -= UNBOUNDED
        self.upper = data >> 8 & 0xFF
        self.upper = UNBOUNDED - self.upper
        self.move = ~data >> 16 & 0xFF

    def store(self, key: int, lower: int, upper: int, move: int, effort: int) -> None:
        """In a full bucket, the entry that took the least `effort` (1 to 255) makes way."""
        slot = first = self._bucket(key)
        for place in range(4):
            if self._words[first + 2 * place] == key:
                slot = first + 2 * place
                break
            if self._words[first + 2 * place + 1] < self._words[slot + 1]:
                slot = first + 2 * place
        self._entries += self._words[slot] != key
        self._words[slot] = key
        data = effort
        self._words[slot + 1] = data << 24 | (NO_MOVE - move) << 16 | (UNBOUNDED - upper) << 8 | (UNBOUNDED + lower)
        if self._entries > 2 * self._buckets and self._buckets < self._max_buckets:
            self._split()

    def _split(self) -> None:
        half = (self._mask >> 1) + 1
        old, added = 8 * (self._buckets - half), 8 * self._buckets
        for place in range(4):
            key, data = self._words[old + 2 * place], self._words[old + 2 * place + 1]
            leaves = key & half != 0
            self._words[added + 2 * place], self._words[added + 2 * place + 1] = key * leaves, data * leaves
            self._words[old + 2 * place], self._words[old + 2 * place + 1] = key * (1 - leaves), data * (1 - leaves)
        self._buckets += 1
        if self._buckets > self._mask:
            self._mask = 2 * self._mask + 1
