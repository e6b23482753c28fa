"""Evaluates positions with a network. The first layer is kept up by the cells that changed since the last position.

Both large layers work in integers. So a value does not depend on the positions before it, or on the processor.
"""

from math import tanh
from typing import Any

from zeitnot.games.arrays.cells import CellReader

# avx2.h defines these, and only compiled code calls them.
from zeitnot.games.kit.intrinsics import IN_C, Ints, Shorts, as_doubles, as_shorts, wrap
from zeitnot.games.kit.memory import Memory
from zeitnot.games.networks import network as sizes
from zeitnot.games.networks.network import Inputs, Network

if not IN_C:

    def has_avx2() -> bool:
        return False

    def avx2_replace_row(sums: Shorts, rows: Shorts, old_start: int, new_start: int, hidden: int) -> None:
        raise NotImplementedError

    def avx2_second_layer(sums: Shorts, weights: Shorts, start: int, hidden: int, most: int, totals: Ints) -> None:
        raise NotImplementedError


SECOND, MAX_UNIT, OUTPUT_NUMBERS = sizes.SECOND, sizes.MAX_UNIT, sizes.OUTPUT_NUMBERS
TOTAL_UNIT = 1 / sizes.ONE**2  # what 1 in a total of the second layer is worth
NO_DIGIT = -1


class Encoder:
    """The value of each field in whatever position the game is in."""

    def __init__(self, inputs: Inputs, game: Any) -> None:
        self.reader = CellReader(game, inputs.scale)
        if self.reader.count != inputs.cells:
            raise ValueError(f"this network takes {inputs.cells} cells, and {game.name} has {self.reader.count}")
        self.fields = len(inputs.fields)
        self._memory = Memory()
        self.cells = self._memory.words(inputs.cells)
        self._lows = self._memory.words(self.fields + 1)
        self._sizes, self._shifts = self._memory.ints(self.fields + 1), self._memory.ints(self.fields + 1)
        self.cell_of = self._memory.ints(self.fields + 1)
        for index, field in enumerate(inputs.fields):
            self.cell_of[index], self._lows[index], self._sizes[index] = field.cell, field.low % 2**64, field.size
            self._shifts[index] = NO_DIGIT if field.digit is None else sizes.DIGIT_BITS * field.digit

    def read_cells(self) -> list[int]:
        self.reader.fill(self.cells)
        cells = [self.cells[index] for index in range(self.reader.count)]
        return [cell - 2**64 if cell >= 2**63 else cell for cell in cells]

    def read_fields(self) -> bytes:
        self.reader.fill(self.cells)
        values = bytearray(self.fields)
        for field in range(self.fields):
            values[field] = self.value_of(field)
        return bytes(values)

    def value_of(self, field: int) -> int:
        """By the cells that were last read."""
        offset, last = wrap(self.cells[self.cell_of[field]] - self._lows[field]), self._sizes[field] - 1
        if self._shifts[field] != NO_DIGIT:
            return (offset >> self._shifts[field]) & last
        if offset >> 63:  # it is negative
            return 0
        return min(offset, last)


class NetworkEvaluator:
    """`vectors` may be turned off, to compare the two ways."""

    def __init__(self, network: Network, game: Any, vectors: bool = True) -> None:
        self._encoder = Encoder(network.inputs, game)
        self.is_compiled = self._encoder.reader.is_compiled
        self.uses_vectors = vectors and has_avx2()
        self._hidden, self._max_payoff = network.hidden, float(game.max_payoff)
        self._views = [memoryview(part).cast("B") for part in (network.first, network.second, network.outputs)]
        self._first, self._second = as_shorts(self._views[0]), as_shorts(self._views[1])
        self._outputs = as_doubles(self._views[2])
        self._views.append(memoryview(bytearray(2 * network.hidden)))
        self._sums = as_shorts(self._views[3])  # of the first layer
        self._memory = Memory()
        self._totals = self._memory.ints(SECOND)
        # For each field: where its rows start in `_first`, where the row that is in `_sums` does, and its last cell.
        self._starts = self._memory.ints(self._encoder.fields + 1)
        self._summed = self._memory.ints(self._encoder.fields + 1)
        self._last_cells = self._memory.words(self._encoder.fields + 1)
        for field, each in enumerate(network.inputs.fields):
            self._starts[field + 1] = self._starts[field] + each.size * self._hidden
        self._start_sums()

    def value(self, seat: int) -> float:
        """The expected payoff to the side to move, which is that seat."""
        encoder = self._encoder
        encoder.reader.fill(encoder.cells)
        for field in range(encoder.fields):
            cell = encoder.cells[encoder.cell_of[field]]
            if cell != self._last_cells[field]:
                self._last_cells[field] = cell
                row = self._starts[field] + encoder.value_of(field) * self._hidden
                if row != self._summed[field]:
                    self._replace_row(self._summed[field], row)
                    self._summed[field] = row
        self._second_layer((seat != 0) * self._hidden * SECOND)
        start = (seat != 0) * OUTPUT_NUMBERS
        output = self._outputs[start + 2 * SECOND]
        for unit in range(SECOND):
            activation = max(0.0, self._totals[unit] * TOTAL_UNIT + self._outputs[start + unit])
            output += activation * self._outputs[start + SECOND + unit]
        return self._max_payoff * tanh(output)

    def _start_sums(self) -> int:
        """For cells that are all 0, as `_last_cells` and the encoder's are."""
        fields = self._encoder.fields
        self._summed[fields] = self._starts[fields]  # the biases
        for field in range(fields):
            self._summed[field] = self._starts[field] + self._encoder.value_of(field) * self._hidden
        for field in range(fields + 1):
            for unit in range(self._hidden):
                self._sums[unit] = _as_short(self._sums[unit] + self._first[self._summed[field] + unit])
        return 0

    def _replace_row(self, old_start: int, new_start: int) -> None:
        if self.uses_vectors:
            avx2_replace_row(self._sums, self._first, old_start, new_start, self._hidden)
            return
        sums, rows = self._sums, self._first
        for unit in range(self._hidden):
            sums[unit] = _as_short(sums[unit] + rows[new_start + unit] - rows[old_start + unit])

    def _second_layer(self, start: int) -> None:
        if self.uses_vectors:
            avx2_second_layer(self._sums, self._second, start, self._hidden, MAX_UNIT, self._totals)
            return
        totals, weights = self._totals, self._second
        for unit in range(SECOND):
            totals[unit] = 0
        for pair in range(self._hidden // 2):
            even, odd = min(max(self._sums[2 * pair], 0), MAX_UNIT), min(max(self._sums[2 * pair + 1], 0), MAX_UNIT)
            if even or odd:
                row = start + 2 * SECOND * pair
                for unit in range(SECOND):
                    totals[unit] += even * weights[row + 2 * unit] + odd * weights[row + 2 * unit + 1]


def _as_short(number: int) -> int:
    """Sums wrap round in 16 bits, so that taking a row off always undoes adding it."""
    return ((number + 0x8000) & 0xFFFF) - 0x8000
