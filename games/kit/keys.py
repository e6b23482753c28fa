"""Turns whatever a user's `key()` returns into a number, which is the same in every process.

Python's `hash` will not do. It takes -1 for -2, folds integers modulo 2**61 - 1, and salts strings in each process.
"""

import dataclasses
import enum
import operator
from typing import Any

from zeitnot.games.kit.intrinsics import mix

MAX_NESTING = 100
# What comes before each part of a key, so that no two keys are folded from the same row of numbers.
POSITIVE, NEGATIVE, TEXT, BYTES, SEQUENCE, SET, NOTHING, SMALL = range(1, 9)


def key_number(key: Any) -> int:
    """An integer of any size stands for itself. Any other key is folded into 64 bits, by what it holds."""
    is_usual = isinstance(key, (tuple, str, bytes))  # which spares the slow search for an attribute
    if isinstance(key, int) or (not is_usual and hasattr(key, "__index__") and not hasattr(key, "__len__")):
        return operator.index(key)
    try:
        return _fold(0, key, 0)
    except RecursionError:  # as where it refers to itself
        return hash(key)


def comparable_key(key: Any) -> Any:
    """What to keep of a key, to compare it later. A list or an array may have changed by then."""
    try:
        hash(key)
    except TypeError:
        return key_number(key)
    return key


def _fold(state: int, key: Any, nesting: int) -> int:
    if nesting > MAX_NESTING:
        raise RecursionError
    if isinstance(key, int):
        # Most cells of a board hold a small number, which takes just one step.
        return _begin(state, SMALL, key) if 0 <= key < 256 else _fold_integer(state, key)
    if isinstance(key, str):
        state = _begin(state, TEXT, len(key))
        for character in key:
            code = ord(character)
            state = mix(state ^ code)
        return state
    if isinstance(key, (tuple, list)):
        state = _begin(state, SEQUENCE, len(key))
        for item in key:
            state = _fold(state, item, nesting + 1)
        return state
    if key is None:
        return _begin(state, NOTHING, 0)
    if isinstance(key, (bytes, bytearray)):
        state = _begin(state, BYTES, len(key))
        for code in bytes(key):
            state = mix(state ^ code)
        return state
    if isinstance(key, (frozenset, set, dict)):
        code = 0
        for item in key.items() if isinstance(key, dict) else key:  # in no order
            code ^= _fold(0, item, nesting + 1)
        return mix(_begin(state, SET, len(key)) ^ code)
    return _fold(state, _contents(key), nesting + 1)


def _begin(state: int, kind: int, length: int) -> int:
    return mix(state ^ (length << 4 | kind))


def _fold_integer(state: int, number: int) -> int:
    kind, rest = NEGATIVE if number < 0 else POSITIVE, abs(number)
    while True:
        chunk = rest & 0xFFFFFFFFFFFFFFFF
        rest >>= 64
        state = mix(_begin(state, kind, 1 if rest else 0) ^ chunk)
        if not rest:
            return state


def _contents(key: Any) -> Any:
    """What tells the key from others, in plainer types."""
    if isinstance(key, float):
        return int(key) if key.is_integer() else ("float", key.hex())
    if hasattr(key, "tolist"):  # NumPy's arrays and numbers
        return key.tolist()
    if isinstance(key, enum.Enum):
        return type(key).__name__, key.name or key.value  # a flag may have no name
    if type(key).__hash__ is object.__hash__:  # type: ignore[comparison-overlap]  # it is equal only to itself
        return type(key).__name__, hash(key)
    if dataclasses.is_dataclass(key):
        return type(key).__name__, [getattr(key, field.name) for field in dataclasses.fields(key) if field.compare]
    attributes = key.__getstate__()
    return type(key).__name__, hash(key) if attributes is None else attributes
