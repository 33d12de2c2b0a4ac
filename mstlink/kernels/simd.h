/* The innermost loops, each in portable C and in AVX2, which is chosen at run time.
 *
 * Both versions keep eight running sums and add them up in the same order, so they round alike
 * and give the same trees. MSTLINK_SIMD=off in the environment forces the portable one. */
#ifndef MSTLINK_SIMD_H
#define MSTLINK_SIMD_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define LANES 8
#define BUCKETS 32 /* weights per dimension of a link vector */
#define EACH_LANE for (int k = 0; k < LANES; k++)

#if defined(__GNUC__)
#define prefetch(address) __builtin_prefetch(address)
#else
#define prefetch(address) ((void)0)
#endif

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>
#define AVX2 __attribute__((target("avx2"))) static inline
#define LOAD(address) _mm256_loadu_si256((const __m256i *)(address))
#define DISPATCH(call) if (use_avx2) return call

static int detect_avx2(void) {
    const char *setting = getenv("MSTLINK_SIMD");
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && !(setting && strcmp(setting, "off") == 0);
}
static const int use_avx2 = detect_avx2();

AVX2 float total_avx2(__m256 sums) {
    __m128 four = _mm_add_ps(_mm256_castps256_ps128(sums), _mm256_extractf128_ps(sums, 1));
    __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
}

AVX2 void hash_row_avx2(const uint32_t *word, const uint32_t *seeds, const int *depths,
                        const uint32_t *steps, int blocks, uint32_t *row) {
    for (int block = 0; block < blocks; block++) {
        __m256i sum = LOAD(seeds + LANES * block);
        for (int step = 0; step < depths[block]; step++, steps += 2 * LANES) {
            __m256i values = _mm256_i32gather_epi32((const int *)word, LOAD(steps), 4);
            sum = _mm256_add_epi32(sum, _mm256_mullo_epi32(values, LOAD(steps + LANES)));
        }
        _mm256_storeu_si256((__m256i *)(row + LANES * block), sum);
    }
}

AVX2 float sum_hashed_avx2(const float *weights, int shift, const uint32_t *a, const uint32_t *b,
                           const uint32_t *c, const uint32_t *d, int width) {
    __m256 sums = _mm256_setzero_ps();
    for (int t = 0; t < width; t += LANES) {
        __m256i hashes = _mm256_add_epi32(_mm256_add_epi32(LOAD(a + t), LOAD(b + t)),
                                          _mm256_add_epi32(LOAD(c + t), LOAD(d + t)));
        __m256i slots = _mm256_srl_epi32(hashes, _mm_cvtsi32_si128(shift));
        sums = _mm256_add_ps(sums, _mm256_i32gather_ps(weights, slots, 4));
    }
    return total_avx2(sums);
}

AVX2 float dot_counts_avx2(const float *weights, const float *upper, const float *lower, float cap,
                           int width) {
    __m256 sums = _mm256_setzero_ps();
    for (int t = 0; t < width; t += LANES) {
        __m256 counts = _mm256_sub_ps(_mm256_loadu_ps(upper + t), _mm256_loadu_ps(lower + t));
        counts = _mm256_min_ps(counts, _mm256_set1_ps(cap));
        sums = _mm256_add_ps(sums, _mm256_mul_ps(counts, _mm256_loadu_ps(weights + t)));
    }
    return total_avx2(sums);
}

AVX2 float sum_buckets_avx2(const float *weights, const uint8_t *codes, int width) {
    const __m256i starts = _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
                                              _mm256_set1_epi32(BUCKETS));
    __m256 sums = _mm256_setzero_ps();
    for (int t = 0; t < width; t += LANES) {
        __m256i slots = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(codes + t)));
        slots = _mm256_add_epi32(slots, starts);
        sums = _mm256_add_ps(sums, _mm256_i32gather_ps(weights + BUCKETS * t, slots, 4));
    }
    return total_avx2(sums);
}

AVX2 void add_rows_avx2(const float *weights, const uint32_t *slots, int count, int width,
                        float *sums) {
    for (int t = 0; t < width; t += 2 * LANES) {
        __m256 low = _mm256_setzero_ps(), high = _mm256_setzero_ps();
        for (int i = 0; i < count; i++) {
            low = _mm256_add_ps(low, _mm256_loadu_ps(weights + slots[i] + t));
            high = _mm256_add_ps(high, _mm256_loadu_ps(weights + slots[i] + t + LANES));
        }
        _mm256_storeu_ps(sums + t, low);
        _mm256_storeu_ps(sums + t + LANES, high);
    }
}
#else
#define DISPATCH(call)
static const int use_avx2 = 0;
#endif

static inline float total(const float *s) {
    return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
}

/* row[t] = seeds[t] + the sum, over the steps of t's block, of word[offset] * multiplier.
 * A step is eight signed offsets and then eight multipliers. */
static inline void hash_row(const uint32_t *word, const uint32_t *seeds, const int *depths,
                            const uint32_t *steps, int blocks, uint32_t *row) {
    DISPATCH(hash_row_avx2(word, seeds, depths, steps, blocks, row));
    memcpy(row, seeds, sizeof(uint32_t) * LANES * blocks);
    for (int block = 0; block < blocks; block++, row += LANES)
        for (int step = 0; step < depths[block]; step++, steps += 2 * LANES)
            EACH_LANE row[k] += word[(int32_t)steps[k]] * steps[LANES + k];
}

/* The sum over t of weights[(a[t] + b[t] + c[t] + d[t]) >> shift]; width is a multiple of 8. */
static inline float sum_hashed(const float *weights, int shift, const uint32_t *a,
                               const uint32_t *b, const uint32_t *c, const uint32_t *d, int width) {
    DISPATCH(sum_hashed_avx2(weights, shift, a, b, c, d, width));
    float sums[LANES] = {0};
    for (int t = 0; t < width; t += LANES)
        EACH_LANE sums[k] += weights[(a[t + k] + b[t + k] + c[t + k] + d[t + k]) >> shift];
    return total(sums);
}

/* The sum over t of weights[t] * min(upper[t] - lower[t], cap); width is a multiple of 8. */
static inline float dot_counts(const float *weights, const float *upper, const float *lower,
                               float cap, int width) {
    DISPATCH(dot_counts_avx2(weights, upper, lower, cap, width));
    float sums[LANES] = {0};
    for (int t = 0; t < width; t += LANES) EACH_LANE {
        float count = upper[t + k] - lower[t + k];
        sums[k] += (count < cap ? count : cap) * weights[t + k];
    }
    return total(sums);
}

static inline float sum_bucket_blocks(const float *weights, const uint8_t *codes, int width) {
    DISPATCH(sum_buckets_avx2(weights, codes, width));
    float sums[LANES] = {0};
    for (int t = 0; t < width; t += LANES)
        EACH_LANE sums[k] += weights[BUCKETS * (t + k) + codes[t + k]];
    return total(sums);
}

/* The sum over t of weights[BUCKETS * t + codes[t]]. */
static inline float sum_buckets(const float *weights, const uint8_t *codes, int count) {
    int t = count - count % LANES;
    float sum = sum_bucket_blocks(weights, codes, t);
    for (; t < count; t++) sum += weights[BUCKETS * t + codes[t]];
    return sum;
}

/* sums[t] = the sum over i of weights[slots[i] + t]; width is a multiple of 16. */
static inline void add_rows(const float *weights, const uint32_t *slots, int count, int width,
                            float *sums) {
    DISPATCH(add_rows_avx2(weights, slots, count, width, sums));
    memset(sums, 0, sizeof(float) * width);
    for (int i = 0; i < count; i++)
        for (int t = 0; t < width; t++) sums[t] += weights[slots[i] + t];
}

#endif
