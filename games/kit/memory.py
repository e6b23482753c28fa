"""Arrays that are C pointers when compiled, and bounds-checked memory views when not."""

import contextlib
import mmap

from zeitnot.games.kit.intrinsics import (
    Bytes,
    Doubles,
    Ints,
    Shorts,
    Words,
    as_bytes,
    as_doubles,
    as_ints,
    as_shorts,
    as_words,
)

LAZY_BYTES = 1 << 20  # a block this large takes up memory only where it is written


class Memory:
    """Hands out zeroed arrays, which stay valid for as long as this object lives."""

    def __init__(self) -> None:
        self._blocks: list[memoryview] = []

    def octets(self, count: int) -> Bytes:
        return as_bytes(self._allocate(count))

    def shorts(self, count: int) -> Shorts:
        return as_shorts(self._allocate(2 * count))

    def ints(self, count: int) -> Ints:
        return as_ints(self._allocate(4 * count))

    def words(self, count: int) -> Words:
        return as_words(self._allocate(8 * count))

    def doubles(self, count: int) -> Doubles:
        return as_doubles(self._allocate(8 * count))

    def prefer_huge_pages(self, start: int = 0) -> None:
        """For the large arrays, from that byte on. On Linux this makes random access much quicker."""
        for block in self._blocks:
            if isinstance(block.obj, mmap.mmap) and start < block.nbytes:
                with contextlib.suppress(AttributeError, OSError):  # the system may have none
                    block.obj.madvise(mmap.MADV_HUGEPAGE, start)

    def _allocate(self, size: int) -> memoryview:
        block = memoryview(mmap.mmap(-1, size, access=mmap.ACCESS_COPY) if size >= LAZY_BYTES else bytearray(size))
        self._blocks.append(block)
        return block


TABLES = Memory()  # for the arrays that a module fills once, and that live as long as the process
