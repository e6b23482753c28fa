"""Numbers for the moves of a user's game that every worker agrees on."""

import zlib

from zeitnot.games.kit.adapter import Adapter

UNKNOWN = 0xFFFF


class MoveCodes:
    """An adapter numbers moves as it meets them, so a shared table holds a checksum of the move's text instead.

    Two moves may have one checksum. At worst the search then tries the wrong one first.
    """

    def __init__(self, adapter: Adapter) -> None:
        if adapter is None:
            raise TypeError("move codes need an adapter")
        self._adapter = adapter
        self._common: list[int] = []  # by the adapter's number
        self._own: dict[int, int] = {}

    def common(self, move: int) -> int:
        self._catch_up()
        return self._common[move] if 0 <= move < len(self._common) else UNKNOWN

    def own(self, code: int) -> int:
        self._catch_up()
        return self._own.get(code, UNKNOWN)

    def _catch_up(self) -> None:
        for move in range(len(self._common), len(self._adapter._texts)):
            code = zlib.crc32(self._adapter.fast_text(move).encode(errors="replace")) % UNKNOWN
            self._common.append(code)
            self._own[code] = move & 0xFFFF
