/* `legal_squares` and `flips` of bitboard.py, with a line of the board in each of four vector lanes. */
#ifndef ZEITNOT_OTHELLO_AVX2_H
#define ZEITNOT_OTHELLO_AVX2_H

#include <stdint.h>

/* Not on Windows, where GCC keeps these vectors on a stack that is not aligned for them. */
#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)
#include <immintrin.h>

#define AVX2_FUNCTION static inline __attribute__((target("avx2")))
#define has_avx2() (__builtin_cpu_supports("avx2") != 0)

typedef uint64_t Lanes __attribute__((vector_size(32)));

AVX2_FUNCTION uint64_t union_of(Lanes lanes) {
    __m128i halves = _mm256_castsi256_si128((__m256i)lanes) | _mm256_extracti128_si256((__m256i)lanes, 1);
    return (uint64_t)_mm_cvtsi128_si64(halves | _mm_unpackhi_epi64(halves, halves));
}

AVX2_FUNCTION uint64_t avx2_legal_squares(uint64_t own, uint64_t other) {
    const uint64_t inner = 0x7E7E7E7E7E7E7E7E;
    const Lanes step = {1, 7, 8, 9}, owns = {own, own, own, own};
    Lanes jumpable = other & (Lanes){inner, inner, ~0ULL, inner};
    Lanes up_pairs = jumpable & jumpable << step, down_pairs = up_pairs >> step;
    Lanes upward = jumpable & owns << step, downward = jumpable & owns >> step;
    upward |= jumpable & upward << step;
    upward |= up_pairs & upward << 2 * step;
    upward |= up_pairs & upward << 2 * step;
    downward |= jumpable & downward >> step;
    downward |= down_pairs & downward >> 2 * step;
    downward |= down_pairs & downward >> 2 * step;
    return union_of(upward << step | downward >> step) & ~(own | other);
}

/* Each square has eight `rays`: four that lead to higher bits, then four to lower. */
AVX2_FUNCTION uint64_t avx2_flips(uint64_t own, uint64_t other, const uint64_t *rays, int square) {
    const Lanes step = {1, 7, 8, 9};
    Lanes up = (Lanes)_mm256_loadu_si256((const __m256i *)(rays + 8 * square));
    Lanes down = (Lanes)_mm256_loadu_si256((const __m256i *)(rays + 8 * square + 4));

    Lanes ends = up & ~other;
    Lanes end = ends & -ends & own;
    Lanes flipped = up & (end + (Lanes)(end != 0)); /* a true comparison is -1 */

    Lanes beyond = down & ~other; /* spread from the nearest end of the run to the rim */
    beyond |= beyond >> step;
    beyond |= beyond >> 2 * step;
    beyond |= beyond >> 4 * step;
    Lanes run = down & ~beyond;
    return union_of(flipped | (run & (Lanes)((run >> step & down & own) != 0)));
}

#else

#define has_avx2() 0
#define avx2_legal_squares(own, other) 0
#define avx2_flips(own, other, rays, square) 0

#endif
#endif
