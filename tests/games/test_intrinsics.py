"""The branches of intrinsics.pxd for MSVC, under GCC with only the intrinsics that MSVC has for each target."""

import random
import subprocess
import textwrap

import pytest

from tests.support.commands import ROOT

SCAN = "static int {name}(unsigned long *i, {word} x) {{ if (x) *i = {index}; return x != 0; }}"
COUNT = "static int {name}({word} x) {{ return __builtin_popcountll(x); }}"
HALF, WHOLE = "unsigned int", "unsigned long long"
LOWEST, HIGHEST = "__builtin_ctzll(x)", "63 - __builtin_clzll(x)"
HALF_SCANS = [
    SCAN.format(name="_BitScanForward", word=HALF, index=LOWEST),
    SCAN.format(name="_BitScanReverse", word=HALF, index=HIGHEST),
]
WHOLE_SCANS = [
    SCAN.format(name="_BitScanForward64", word=WHOLE, index=LOWEST),
    SCAN.format(name="_BitScanReverse64", word=WHOLE, index=HIGHEST),
]
INTRINSICS = {
    "_M_IX86": [*HALF_SCANS, COUNT.format(name="__popcnt", word=HALF)],
    "_M_X64": [*HALF_SCANS, *WHOLE_SCANS, COUNT.format(name="__popcnt64", word=WHOLE)],
    "_M_ARM64": [*HALF_SCANS, *WHOLE_SCANS, COUNT.format(name="_CountOneBits64", word=WHOLE)],
}
MAIN = r"""
int scanf(const char *, ...), printf(const char *, ...);
int main(void) {
    unsigned long long x;
    while (scanf("%llu", &x) == 1) printf("%d %d %d\n", zn_lowest(x), zn_highest(x), zn_popcount(x));
}
"""


@pytest.mark.parametrize("target", INTRINSICS)
def test_the_bit_operations_for_msvc(target, program, tmp_path):
    inline_c = textwrap.dedent((ROOT / "games/kit/intrinsics.pxd").read_text().split('"""')[1])
    (tmp_path / "intrin.h").write_text("\n".join(INTRINSICS[target]))
    (tmp_path / "bits.c").write_text(inline_c + MAIN)
    macros = ["-D_MSC_VER=1930", f"-D{target}", "-D__int64=long long", "-U__clang__"]
    compiler = [program("gcc", package="gcc"), "-Werror=implicit-function-declaration", "-I."]
    subprocess.run([*compiler, *macros, "bits.c", "-o", "bits"], cwd=tmp_path, check=True)
    rng = random.Random(1)
    words = [(rng.getrandbits(64) | 1) << low & (2 << high) - 1 for high in range(64) for low in range(high + 1)]
    done = subprocess.run(tmp_path / "bits", input=" ".join(map(str, words)), capture_output=True, text=True)
    expected = [f"{(word & -word).bit_length() - 1} {word.bit_length() - 1} {word.bit_count()}" for word in words]
    assert done.stdout.splitlines() == expected
