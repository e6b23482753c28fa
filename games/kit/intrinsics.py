"""Python twins of the inline C in `intrinsics.pxd`. Both give the same answers."""

import ctypes
import struct
from typing import TypeAlias

IN_C = False  # true for the code of a hot module, where that runs compiled

# Compiled, these are bare C pointers. Index them and do nothing else, and never with a negative number.
Bytes: TypeAlias = "memoryview[int]"
Shorts: TypeAlias = "memoryview[int]"
Ints: TypeAlias = "memoryview[int]"
Words: TypeAlias = "memoryview[int]"
Doubles: TypeAlias = "memoryview[float]"


def popcount(bits: int) -> int:
    return bits.bit_count()


def lowest_bit(bits: int) -> int:
    """The index of the lowest set bit. There must be one."""
    return (bits & -bits).bit_length() - 1


def highest_bit(bits: int) -> int:
    """The index of the highest set bit. There must be one."""
    return bits.bit_length() - 1


def bit(index: int) -> int:
    """Use this and not `1 << index`, which C computes in 32 bits."""
    return 1 << index


def wrap(bits: int) -> int:
    """Cut to 64 bits, as C does after a left shift, a complement or a product."""
    return bits & 0xFFFFFFFFFFFFFFFF


def mix(bits: int) -> int:
    """Scramble 64 bits, one to one. This is the finaliser of the SplitMix64 generator."""
    bits = wrap((bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9)
    bits = wrap((bits ^ (bits >> 27)) * 0x94D049BB133111EB)
    return bits ^ (bits >> 31)


def random_bits(state: Words) -> int:
    """The next 64 bits of the SplitMix64 generator whose state is `state[0]`."""
    state[0] = wrap(state[0] + 0x9E3779B97F4A7C15)
    return mix(state[0])


def random_below(state: Words, bound: int) -> int:
    return ((random_bits(state) >> 32) * bound) >> 32


def float_bits(value: float) -> int:
    """The IEEE 754 bit pattern of a double."""
    return int.from_bytes(struct.pack("<d", value), "little")


def as_bytes(view: memoryview) -> Bytes:
    return view


def as_ints(view: memoryview) -> Ints:
    return view.cast("i")


def as_shorts(view: memoryview) -> Shorts:
    return view.cast("h")


def as_words(view: memoryview) -> Words:
    return view.cast("Q")


def as_doubles(view: memoryview) -> Doubles:
    return view.cast("d")


def prefetch(words: Words, index: int) -> None:
    """Compiled, this starts to bring the word into the processor's cache."""


def copy_ints(target: Ints, source: Ints, count: int) -> None:
    target[:count] = source[:count]


def copy_words(target: Words, target_start: int, source: Words, source_start: int, count: int) -> None:
    target[target_start : target_start + count] = source[source_start : source_start + count]


def call_by_address(address: int, operation: int, state: Words, cells: int, out: Words, room: int, move: int) -> float:
    """Calls the C function that `games/arrays/compiler.py` makes."""
    number, pointer = ctypes.c_int64, ctypes.POINTER(ctypes.c_int64)
    entry = ctypes.CFUNCTYPE(ctypes.c_double, number, pointer, number, pointer, number, number)(address)
    return float(entry(operation, number.from_buffer(state), cells, number.from_buffer(out), room, move))
