/* The loops of simd.h in AVX2. They wait for memory, so they are the same on a CPU with AVX-512. */
#ifndef MSTLINK_SIMD_AVX2_H
#define MSTLINK_SIMD_AVX2_H

#define AVX2 __attribute__((target("avx2"))) static inline
#define LOAD(address) _mm256_loadu_si256((const __m256i *)(address))
#define HALF(address) _mm_loadu_si128((const __m128i *)(address))
#define WIDEN(address) _mm256_cvtepi8_epi16(HALF(address))
#define STORE(address, value) _mm256_storeu_si256((__m256i *)(address), value)
#define ADD _mm256_add_epi32

namespace avx2 {

AVX2 int total(__m256i sums) {
    __m128i four = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
    __m128i two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
    return _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32(two, 1)));
}

/* There is no gather of bytes, so this reads four and keeps one. Every table has spare slots at
 * its end. */
AVX2 __m256i gather(const int8_t *weights, __m256i slots) {
    __m256i fours = _mm256_i32gather_epi32((const int *)weights, slots, 1);
    return _mm256_srai_epi32(_mm256_slli_epi32(fours, 24), 24);
}

AVX2 void hash_row(const uint32_t *word, const uint32_t *seeds, const int *depths,
                   const int *offsets, const uint32_t *multipliers, int blocks,
                   uint32_t *row) {
    for (int block = 0; block < blocks; block++) {
        __m256i sum = LOAD(seeds + LANES * block);
        for (int step = 0; step < depths[block]; step++, multipliers += LANES) {
            __m256i value = _mm256_set1_epi32((int)word[*offsets++]);
            sum = ADD(sum, _mm256_mullo_epi32(value, LOAD(multipliers)));
        }
        STORE(row + LANES * block, sum);
    }
}

AVX2 void find_slots(int shift, const uint32_t *a, const uint32_t *b, const uint32_t *c,
                     const uint32_t *d, int width, uint32_t *slots) {
    for (int t = 0; t < width; t += LANES) {
        __m256i hashes = ADD(ADD(LOAD(a + t), LOAD(b + t)), ADD(LOAD(c + t), LOAD(d + t)));
        STORE(slots + t, _mm256_srl_epi32(hashes, _mm_cvtsi32_si128(shift)));
    }
}

AVX2 int dot_counts(const int8_t *weights, const int16_t *upper, const int16_t *lower,
                    int cap, int width) {
    __m256i sums = _mm256_setzero_si256(), caps = _mm256_set1_epi16((short)cap);
    for (int t = 0; t < width; t += 2 * LANES) {
        __m256i counts = _mm256_min_epi16(_mm256_sub_epi16(LOAD(upper + t), LOAD(lower + t)), caps);
        sums = ADD(sums, _mm256_madd_epi16(counts, WIDEN(weights + t)));
    }
    return total(sums);
}

AVX2 int sum_buckets(const int8_t *weights, const uint8_t *codes, int count) {
    const __m256i starts = _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
                                              _mm256_set1_epi32(BUCKETS));
    __m256i sums = _mm256_setzero_si256();
    int t = 0, rest = 0;
    for (; t + LANES <= count; t += LANES) {
        __m256i slots = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(codes + t)));
        sums = ADD(sums, gather(weights + BUCKETS * t, ADD(slots, starts)));
    }
    for (; t < count; t++) rest += weights[BUCKETS * t + codes[t]];
    return total(sums) + rest;
}

/* The first 16 * VECTORS columns of `add_rows`, in one pass over the rows. */
template <int VECTORS>
AVX2 void add_columns(const int8_t *weights, const uint32_t *slots, int count, int *sums) {
    __m256i shorts[VECTORS] = {};
    for (int i = 0; i < count; i++)
        for (int v = 0; v < VECTORS; v++)
            shorts[v] = _mm256_add_epi16(shorts[v], WIDEN(weights + slots[i] + 16 * v));
    for (int v = 0; v < VECTORS; v++, sums += 16) {
        STORE(sums, _mm256_cvtepi16_epi32(_mm256_castsi256_si128(shorts[v])));
        STORE(sums + LANES, _mm256_cvtepi16_epi32(_mm256_extracti128_si256(shorts[v], 1)));
    }
}

AVX2 void add_rows(const int8_t *weights, const uint32_t *slots, int count, int width,
                   int *sums) {
    if (width > 64)
        for (int i = 0; i < count; i++) {
            prefetch(weights + slots[i]);
            prefetch(weights + slots[i] + 64);
            prefetch(weights + slots[i] + width - 1);
        }
    int t = 0;
    for (; t + 64 <= width; t += 64) add_columns<4>(weights + t, slots, count, sums + t);
    if (width - t == 48) add_columns<3>(weights + t, slots, count, sums + t);
    if (width - t == 32) add_columns<2>(weights + t, slots, count, sums + t);
    if (width - t == 16) add_columns<1>(weights + t, slots, count, sums + t);
}

/* Its loops are so short that a call would cost more than AVX2 gains, so it is inlined as SSE2,
 * which every x86-64 has. */
static inline void max_plus(int16_t *best, const int16_t *a, int a_step, const int16_t *b,
                            int b_step, int count) {
    __m128i low = HALF(best), high = HALF(best + 8);
    for (int k = 0; k < count; k++, a += a_step, b += b_step) {
        low = _mm_max_epi16(low, _mm_adds_epi16(HALF(a), HALF(b)));
        high = _mm_max_epi16(high, _mm_adds_epi16(HALF(a + 8), HALF(b + 8)));
    }
    _mm_storeu_si128((__m128i *)best, low);
    _mm_storeu_si128((__m128i *)(best + 8), high);
}

} // namespace avx2

#undef AVX2
#undef LOAD
#undef HALF
#undef WIDEN
#undef STORE
#undef ADD

#endif
