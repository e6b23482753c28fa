/* `change_and_weigh` of nnue.py: in plain loops that compilers vectorise, and with AVX2. */
#ifndef ZEITNOT_NNUE_H
#define ZEITNOT_NNUE_H

#include "zeitnot/games/networks/avx2.h"

#define NNUE_H_UNITS 256
#define NNUE_H_ONE 255

static int portable_change_and_weigh(
    short *__restrict sums, const short *__restrict weights, const int *added, int added_count, const int *removed,
    int removed_count, int outputs
) {
    for (int index = 0; index < added_count; index++) {
        const short *row = weights + added[index];
        for (int unit = 0; unit < NNUE_H_UNITS; unit++) sums[unit] += row[unit];
    }
    for (int index = 0; index < removed_count; index++) {
        const short *row = weights + removed[index];
        for (int unit = 0; unit < NNUE_H_UNITS; unit++) sums[unit] -= row[unit];
    }
    const short *factors = weights + outputs;
    int total = 0;
    for (int unit = 0; unit < NNUE_H_UNITS; unit++) {
        short positive = sums[unit] > 0 ? sums[unit] : 0;
        short clipped = positive < NNUE_H_ONE ? positive : NNUE_H_ONE;
        total += (short)(clipped * factors[unit]) * clipped;  /* the first product fits 16 bits */
    }
    return total;
}

#ifdef AVX2_FUNCTION

/* Eight vectors of sums stay in registers while all the rows pass. */
#define EACH_VECTOR(step) step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7)
#define LOAD_SUMS(n) __m256i sums##n = LOAD(sums + 16 * n);
#define ADD_ROW(n) sums##n = _mm256_add_epi16(sums##n, LOAD(row + 16 * n));
#define SUBTRACT_ROW(n) sums##n = _mm256_sub_epi16(sums##n, LOAD(row + 16 * n));
#define STORE_AND_WEIGH(n) \
    STORE(sums + 16 * n, sums##n); \
    sums##n = _mm256_min_epi16(_mm256_max_epi16(sums##n, zero), one); \
    totals = _mm256_add_epi32(totals, _mm256_madd_epi16(_mm256_mullo_epi16(sums##n, LOAD(row + 16 * n)), sums##n));

AVX2_FUNCTION int avx2_change_and_weigh(
    short *sums, const short *weights, const int *added, int added_count, const int *removed, int removed_count,
    int outputs
) {
    const __m256i zero = _mm256_setzero_si256(), one = _mm256_set1_epi16(NNUE_H_ONE);
    __m256i totals = zero;
    for (int unit = 0; unit < NNUE_H_UNITS; unit += 128, sums += 128, weights += 128) {
        const short *row;
        EACH_VECTOR(LOAD_SUMS)
        for (int index = 0; index < added_count; index++) {
            row = weights + added[index];
            EACH_VECTOR(ADD_ROW)
        }
        for (int index = 0; index < removed_count; index++) {
            row = weights + removed[index];
            EACH_VECTOR(SUBTRACT_ROW)
        }
        row = weights + outputs;
        EACH_VECTOR(STORE_AND_WEIGH)
    }
    __m128i four = _mm_add_epi32(_mm256_castsi256_si128(totals), _mm256_extracti128_si256(totals, 1));
    __m128i two = _mm_add_epi32(four, _mm_srli_si128(four, 8));
    return _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_srli_si128(two, 4)));
}

#else
#define avx2_change_and_weigh portable_change_and_weigh
#endif

static int change_and_weigh(
    int uses_avx2, short *sums, int start, const short *weights, const int *added, int added_count, const int *removed,
    int removed_count, int outputs
) {
    if (uses_avx2) return avx2_change_and_weigh(sums + start, weights, added, added_count, removed, removed_count, outputs);
    return portable_change_and_weigh(sums + start, weights, added, added_count, removed, removed_count, outputs);
}

#endif
