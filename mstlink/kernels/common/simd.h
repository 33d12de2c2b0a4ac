/* The linear models' innermost loops, in portable C. Most have twins in AVX2, some in NEON.
 *
 * Weights are bytes, with a unit for each table, because cache misses limit speed. Sums are
 * exact, so all versions give the same trees. */
#ifndef MSTLINK_SIMD_H
#define MSTLINK_SIMD_H

#include <stdint.h>
#include <string.h>

#include "constants.h"
#include "instruction_sets.h"

#define SPANS 16 /* chart cells in a vector */

#if defined(__GNUC__)
#define prefetch(address) __builtin_prefetch(address)
#else
#define prefetch(address) ((void)0)
#endif

#ifdef MSTLINK_X86
#include "simd_avx2.h"
#define WITH_AVX2(call) if (instruction_set != USE_Portable) return avx2::call
#else
#define WITH_AVX2(call)
#endif

#ifdef MSTLINK_ARM
#include "simd_neon.h"
#define WITH_NEON(call) if (instruction_set != USE_Portable) return neon::call
#else
#define WITH_NEON(call)
#endif

/* For each block of eight lanes: row = seeds + the sum, over the block's `depths` steps, of
 * word[offset] * eight multipliers. A lane that does not use that attribute multiplies it by 0. */
static inline void hash_row(const uint32_t *word, const uint32_t *seeds, const int *depths,
                            const int *offsets, const uint32_t *multipliers, int blocks,
                            uint32_t *row) {
    WITH_AVX2(hash_row(word, seeds, depths, offsets, multipliers, blocks, row));
    WITH_NEON(hash_row(word, seeds, depths, offsets, multipliers, blocks, row));
    memcpy(row, seeds, sizeof(uint32_t) * LANES * blocks);
    for (int block = 0; block < blocks; block++, row += LANES)
        for (int step = 0; step < depths[block]; step++, multipliers += LANES) {
            uint32_t value = word[*offsets++];
            for (int k = 0; k < LANES; k++) row[k] += value * multipliers[k];
        }
}

/* slots[t] = (a[t] + b[t] + c[t] + d[t]) >> shift; width is a multiple of 8. */
static inline void find_slots(int shift, const uint32_t *a, const uint32_t *b, const uint32_t *c,
                              const uint32_t *d, int width, uint32_t *__restrict slots) {
    WITH_AVX2(find_slots(shift, a, b, c, d, width, slots));
    for (int block = 0; block < width; block += LANES)
        for (int t = block; t < block + LANES; t++) slots[t] = (a[t] + b[t] + c[t] + d[t]) >> shift;
}

/* sums[b] = the sum of the weights at the first b blocks of eight slots. With no branch between
 * them, dozens of these reads wait for memory at the same time. */
static inline void running_sums(const int8_t *weights, const uint32_t *slots, int blocks,
                                int *sums) {
    int sum = sums[0] = 0;
    for (int block = 0; block < blocks; block++, slots += LANES) {
        for (int k = 0; k < LANES; k++) sum += weights[slots[k]];
        sums[block + 1] = sum;
    }
}

/* The sum over t of weights[t] * min(upper[t] - lower[t], cap); width is a multiple of 16. */
static inline int dot_counts(const int8_t *weights, const int16_t *upper, const int16_t *lower,
                             int cap, int width) {
    WITH_AVX2(dot_counts(weights, upper, lower, cap, width));
    int sum = 0;
    for (int t = 0; t < width; t++)
        sum += weights[t] * (upper[t] - lower[t] < cap ? upper[t] - lower[t] : cap);
    return sum;
}

/* The sum over t of weights[BUCKETS * t + codes[t]]. */
static inline int sum_buckets(const int8_t *weights, const uint8_t *codes, int count) {
    WITH_AVX2(sum_buckets(weights, codes, count));
    int sum = 0;
    for (int t = 0; t < count; t++) sum += weights[BUCKETS * t + codes[t]];
    return sum;
}

/* sums[t] = the sum over i of weights[slots[i] + t]; width is a multiple of 16, and count is
 * 256 at most. */
static inline void add_rows(const int8_t *weights, const uint32_t *slots, int count, int width,
                            int *sums) {
    WITH_AVX2(add_rows(weights, slots, count, width, sums));
    WITH_NEON(add_rows(weights, slots, count, width, sums));
    memset(sums, 0, sizeof(int) * width);
    for (int i = 0; i < count; i++)
        for (int t = 0; t < width; t++) sums[t] += weights[slots[i] + t];
}

/* best[t] = the maximum of itself and, over k < count, of a[k * a_step + t] + b[k * b_step + t],
 * for t < 16. No term is positive. */
static inline void max_plus(int16_t *best, const int16_t *a, int a_step, const int16_t *b,
                            int b_step, int count) {
    WITH_AVX2(max_plus(best, a, a_step, b, b_step, count));
    WITH_NEON(max_plus(best, a, a_step, b, b_step, count));
    for (int k = 0; k < count; k++, a += a_step, b += b_step)
        for (int t = 0; t < SPANS; t++)
            if (a[t] + b[t] > best[t]) best[t] = (int16_t)(a[t] + b[t]);
}

#endif
