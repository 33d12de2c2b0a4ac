/* Those loops of simd.h for which NEON needs far fewer instructions than the compiler does. */
#ifndef MSTLINK_SIMD_NEON_H
#define MSTLINK_SIMD_NEON_H

namespace neon {

static inline void hash_row(const uint32_t *word, const uint32_t *seeds, const int *depths,
                            const int *offsets, const uint32_t *multipliers, int blocks,
                            uint32_t *row) {
    for (int block = 0; block < blocks; block++, seeds += LANES, row += LANES) {
        uint32x4_t low = vld1q_u32(seeds), high = vld1q_u32(seeds + 4);
        for (int step = 0; step < depths[block]; step++, multipliers += LANES) {
            uint32_t value = word[*offsets++];
            low = vmlaq_n_u32(low, vld1q_u32(multipliers), value);
            high = vmlaq_n_u32(high, vld1q_u32(multipliers + 4), value);
        }
        vst1q_u32(row, low);
        vst1q_u32(row + 4, high);
    }
}

static inline void add_rows(const int8_t *weights, const uint32_t *slots, int count, int width,
                            int *sums) {
    for (int i = 0; i < count; i++) prefetch(weights + slots[i] + width - 1);
    for (int t = 0; t < width; t += 16, weights += 16) {
        int16x8_t low = vdupq_n_s16(0), high = low;
        for (int i = 0; i < count; i++) {
            int8x16_t row = vld1q_s8(weights + slots[i]);
            low = vaddw_s8(low, vget_low_s8(row));
            high = vaddw_high_s8(high, row);
        }
        vst1q_s32(sums + t, vmovl_s16(vget_low_s16(low)));
        vst1q_s32(sums + t + 4, vmovl_high_s16(low));
        vst1q_s32(sums + t + 8, vmovl_s16(vget_low_s16(high)));
        vst1q_s32(sums + t + 12, vmovl_high_s16(high));
    }
}

static inline void max_plus(int16_t *best, const int16_t *a, int a_step, const int16_t *b,
                            int b_step, int count) {
    int16x8_t low = vld1q_s16(best), high = vld1q_s16(best + 8);
    for (int k = 0; k < count; k++, a += a_step, b += b_step) {
        low = vmaxq_s16(low, vqaddq_s16(vld1q_s16(a), vld1q_s16(b)));
        high = vmaxq_s16(high, vqaddq_s16(vld1q_s16(a + 8), vld1q_s16(b + 8)));
    }
    vst1q_s16(best, low);
    vst1q_s16(best + 8, high);
}

} // namespace neon

#endif
