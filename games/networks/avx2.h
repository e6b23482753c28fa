/* `_replace_row` and `_second_layer` of inference.py, on sixteen 16-bit numbers at a time. */
#ifndef ZEITNOT_NETWORKS_AVX2_H
#define ZEITNOT_NETWORKS_AVX2_H

/* Not on Windows, where GCC keeps these vectors on a stack that is not aligned for them. */
#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)
#include <immintrin.h>
#include <string.h>

#define AVX2_FUNCTION static inline __attribute__((target("avx2")))
#define has_avx2() (__builtin_cpu_supports("avx2") != 0)
#define LOAD(address) _mm256_loadu_si256((const __m256i *)(address))
#define STORE(address, lanes) _mm256_storeu_si256((__m256i *)(address), lanes)

AVX2_FUNCTION void avx2_replace_row(short *sums, const short *rows, int old_start, int new_start, int hidden) {
    for (int unit = 0; unit < hidden; unit += 16) {
        __m256i change = _mm256_sub_epi16(LOAD(rows + new_start + unit), LOAD(rows + old_start + unit));
        STORE(sums + unit, _mm256_add_epi16(LOAD(sums + unit), change));
    }
}

/* The 32 totals are four vectors. One multiplication takes a pair of units, and their weights for eight totals. */
AVX2_FUNCTION void avx2_second_layer(const short *sums, const short *weights, int start, int hidden, int most, int *totals) {
    short units[256];
    for (int unit = 0; unit < hidden; unit += 16) {
        __m256i positive = _mm256_max_epi16(LOAD(sums + unit), _mm256_setzero_si256());
        STORE(units + unit, _mm256_min_epi16(positive, _mm256_set1_epi16((short)most)));
    }
    __m256i first = _mm256_setzero_si256(), second = first, third = first, fourth = first;
    const short *row = weights + start;
    for (int unit = 0; unit < hidden; unit += 2, row += 64) {
        int both;
        memcpy(&both, units + unit, sizeof both);
        __m256i pair = _mm256_set1_epi32(both);
        first = _mm256_add_epi32(first, _mm256_madd_epi16(pair, LOAD(row)));
        second = _mm256_add_epi32(second, _mm256_madd_epi16(pair, LOAD(row + 16)));
        third = _mm256_add_epi32(third, _mm256_madd_epi16(pair, LOAD(row + 32)));
        fourth = _mm256_add_epi32(fourth, _mm256_madd_epi16(pair, LOAD(row + 48)));
    }
    STORE(totals, first);
    STORE(totals + 8, second);
    STORE(totals + 16, third);
    STORE(totals + 24, fourth);
}

#else

#define has_avx2() 0
#define avx2_replace_row(sums, rows, old_start, new_start, hidden) ((void)0)
#define avx2_second_layer(sums, weights, start, hidden, most, totals) ((void)0)

#endif
#endif
