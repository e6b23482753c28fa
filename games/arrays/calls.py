"""Calls a user's functions of one array: by address once they are compiled, and as Python until then."""

import importlib
import math
from collections.abc import Callable, Mapping
from typing import Any

from zeitnot.games.arrays.faults import call_within, place_of, place_of_error
from zeitnot.games.kit.intrinsics import as_words, call_by_address

# After these a call of Python is taken to be endless. One that compiled code has failed in gets less, to save a move.
PYTHON_SECONDS = 5.0
REPEAT_SECONDS = 0.1


class ArrayCalls:
    """An operation is a function's place among `functions`. `state` and `out` are the memory of the two arrays."""

    def __init__(self, functions: Mapping[str, Callable[..., Any]], cells: int, room: int) -> None:
        numpy = import_numpy()
        self.functions = dict(functions)
        self.cells, self.room = cells, room
        self.state_array, self.out_array = numpy.zeros(cells, numpy.int64), numpy.zeros(room, numpy.int64)
        self._views = memoryview(self.state_array).cast("B"), memoryview(self.out_array).cast("B")
        self.state, self.out = as_words(self._views[0]), as_words(self._views[1])
        self.address = 0
        self.problem: str | None = None  # why `compile` gave no address
        self._names = list(functions)
        self._errstate = numpy.errstate

    def compile(self) -> None:
        if not self.address and self.problem is None:
            from zeitnot.games.arrays.cache import compile_functions  # late, as it needs NumPy

            self.address, self.problem, _ = compile_functions(self.functions)

    def share_code(self, other: "ArrayCalls") -> None:
        """For a copy, which has the same functions."""
        self.address, self.problem = other.address, other.problem

    def call(self, operation: int, move: int) -> float:
        """The function's answer, or 0 for `apply`. NaN if compiled code failed: put the state back, and `explain`."""
        if self.address:
            return call_by_address(self.address, operation, self.state, self.cells, self.out, self.room, move)
        return self._call_python(operation, move, PYTHON_SECONDS)

    def explain(self, operation: int, move: int) -> ValueError:
        """Makes the call again as Python, which raises its error with the user's line. If not, this is the error."""
        given = f"the state {' '.join([str(cell) for cell in self.state_array.tolist()]):.1000}"
        try:
            self._call_python(operation, move, REPEAT_SECONDS)
        except Exception as error:
            name = self._names[operation]
            error.add_note(f"{name}() was given {given}" + (f", and the move {move}" if name == "apply" else ""))
            raise
        return self.blame(operation, "fails when it is compiled, and not as Python. Does a number overflow 64 bits?")

    def blame(self, operation: int, mistake: str) -> ValueError:
        name = self._names[operation]
        return ValueError(f"{place_of(self.functions[name])}: {name}() {mistake}")

    def _call_python(self, operation: int, move: int, seconds: float) -> float:
        name = self._names[operation]
        function = self.functions[name]
        arguments: tuple[Any, ...] = (self.state_array,)
        if name == "moves":
            arguments, self.out_array[-1] = (self.state_array, self.out_array), -1
        elif name == "apply":
            arguments = (self.state_array, move)
        try:
            with self._errstate(divide="raise", invalid="raise", over="ignore"):  # as in compiled code
                answer = call_within(seconds, getattr(function, "py_func", function), *arguments)
        except IndexError as error:
            if name == "moves" and self.out_array[-1] != -1:
                hint = f"moves() has filled `out`, so raise max_moves from {self.room}"
                raise ValueError(f"{place_of_error(error)}: IndexError: {error}. {hint}") from None
            raise
        if name == "apply":
            return 0.0
        if not hasattr(answer, "__float__") or getattr(answer, "shape", None) or math.isnan(answer):
            raise self.blame(operation, f"must return a number, and it gave {answer!r:.60}")
        return float(answer)


def import_numpy() -> Any:
    try:
        return importlib.import_module("numpy")
    except ImportError:
        raise ValueError(
            "an ArrayGame or an estimate() needs NumPy, and Numba to be fast: install the extra `fast`"
        ) from None
