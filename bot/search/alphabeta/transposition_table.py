"""The transposition table: what earlier searches, and other workers, found out about a position."""

from zeitnot.bot.search.alphabeta.move_codes import MoveCodes
from zeitnot.games.kit.intrinsics import as_words, prefetch, wrap
from zeitnot.games.kit.memory import Memory

# Flags. An exact score is both bounds.
LOWER = 1  # the true score is at least this
UPPER = 2  # the true score is at most this
HEURISTIC = 4  # the score rests on an evaluation or a repetition, so a deeper search may change it

ENTRY_BYTES = 16
SCORE_OFFSET = 1 << 43  # makes every score positive
SCRAMBLE = 0x9E3779B97F4A7C15  # a product with it has every bit of the other factor in its top 48
CLAIM_SLOTS = 4096


def _buckets(entries: int) -> int:
    return 1 << max(0, entries.bit_length() - 2)


def shared_bytes(entries: int) -> int:
    """The size of the block that a shared table of that many entries needs."""
    return 2 * ENTRY_BYTES * _buckets(entries) + 8 * CLAIM_SLOTS


class TranspositionTable:
    """Buckets of two entries: one keeps the deepest result of the present search, and one the latest.

    An entry is two words. The second is the data: the score, then 8 bits of age, 8 of depth and 4 of flags. The first
    holds 48 bits of the key, XORed with the scrambled data, and 16 of the move. So words of two different writes match
    no key, and processes can share a `block` without a lock (Hyatt and Mann). They see each other's entries if their
    `salt` is the same.
    """

    def __init__(self, entries: int, block: memoryview | None = None, salt: int = 0) -> None:
        buckets = _buckets(entries)
        self._memory = Memory()
        self.is_shared = block is not None
        if block is None:
            self._words = self._memory.words(4 * buckets)
            self._memory.prefer_huge_pages()
        else:
            self._block = memoryview(block).cast("B")
            if self._block.readonly or self._block.nbytes != shared_bytes(entries):
                raise ValueError(f"this table needs a writable block of {shared_bytes(entries)} bytes")
            self._words = as_words(self._block)
        self._mask = buckets - 1
        self._claims = 4 * buckets  # the word at which they start
        self._salt = salt % 2**64
        self._age = 0
        self._codes: MoveCodes | None = None
        self.move = self.score = self.depth = self.flags = 0  # of the entry that `probe` last found

    def warm(self) -> int:
        """Touch every page of a new table, so that no search waits for the system to supply one."""
        for index in range(0, 4 * (self._mask + 1), 512):
            if self.is_shared:  # the pages exist, and others may be at work in them
                self.move = self._words[index] & 0xFFFF
            else:
                self._words[index] = 0
        return 0

    def clear(self) -> int:
        """Of a table that is not shared."""
        for index in range(4 * (self._mask + 1)):
            self._words[index] = 0
        return 0

    def begin_search(self, age: int | None = None, codes: MoveCodes | None = None) -> None:
        """The workers on one move give the same `age`. `codes` is for a game whose moves each numbers differently."""
        self._age = (self._age + 1 if age is None else age) % 256
        self._codes = codes

    def expect(self, key: int) -> None:
        """Say that this key will soon be probed."""
        prefetch(self._words, 4 * ((key ^ self._salt) & self._mask))

    def probe(self, key: int) -> bool:
        key ^= self._salt
        slot = 4 * (key & self._mask)
        check, data = self._words[slot], self._words[slot + 1]
        if (check ^ key ^ wrap(data * SCRAMBLE)) >> 16:
            check, data = self._words[slot + 2], self._words[slot + 3]
            if (check ^ key ^ wrap(data * SCRAMBLE)) >> 16:
                return False
        self.move = check & 0xFFFF
        if self._codes is not None:
            self.move = self._codes.own(self.move)
        self.score = data >> 20
        self.score -= SCORE_OFFSET
        self.depth = data >> 4 & 0xFF
        self.flags = data & 0xF
        return True

    def store(self, key: int, move: int, score: int, depth: int, flags: int) -> None:
        key ^= self._salt
        slot = 4 * (key & self._mask)
        check, data = self._words[slot], self._words[slot + 1]
        if data >> 12 & 0xFF == self._age and data >> 4 & 0xFF > depth and (check ^ key ^ wrap(data * SCRAMBLE)) >> 16:
            slot += 2
        if self._codes is not None:
            move = self._codes.common(move)
        packed = score + SCORE_OFFSET
        data = packed << 20 | self._age << 12 | depth << 4 | flags
        self._words[slot] = (key ^ wrap(data * SCRAMBLE)) >> 16 << 16 | move & 0xFFFF
        self._words[slot + 1] = data

    # Claims, in a shared table only, say which moves are being searched. They change the order of work and nothing
    # else, so a lost one does no harm, nor does one that a stopped or killed worker leaves. That lapses with the age.

    def claim(self, key: int, move: int, depth: int) -> bool:
        """False if another worker is searching that move of that position."""
        mark = self._mark(key, move, depth)
        if self._words[self._claims + (mark >> 32 & CLAIM_SLOTS - 1)] == mark:
            return False
        self._words[self._claims + (mark >> 32 & CLAIM_SLOTS - 1)] = mark
        return True

    def release(self, key: int, move: int, depth: int) -> None:
        mark = self._mark(key, move, depth)
        if self._words[self._claims + (mark >> 32 & CLAIM_SLOTS - 1)] == mark:
            self._words[self._claims + (mark >> 32 & CLAIM_SLOTS - 1)] = 0

    def _mark(self, key: int, move: int, depth: int) -> int:
        if self._codes is not None:
            move = self._codes.common(move)
        detail = move & 0xFFFF
        detail = detail << 16 | depth << 8 | self._age
        return key ^ self._salt ^ wrap(detail * SCRAMBLE)
