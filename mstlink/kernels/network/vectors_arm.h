/* The structs of vectors.h for 64-bit ARM. An activation, being below 128, is a signed byte too. */
#ifndef MSTLINK_VECTORS_ARM_H
#define MSTLINK_VECTORS_ARM_H

struct Neon {
    using Floats = float32x4_t;
    using Ints = int32x4_t;
    static constexpr int WIDTH = 4, N_SUMS = 16, SUM_BITS = 32;

    template <class Loop> static void call(Loop loop) { loop(Neon()); }
    LOOP void load(Ints &x, const void *from) { memcpy(&x, from, sizeof x); }
    LOOP void load(Floats &x, const float *from) { x = vld1q_f32(from); }
    LOOP void load(Floats &x, const int *from) { x = vcvtq_f32_s32(vld1q_s32(from)); }
    LOOP void store(int *to, const Ints &x) { vst1q_s32(to, x); }
    LOOP void store(float *to, const Floats &x) { vst1q_f32(to, x); }
    LOOP void store(uint8_t *to, const Floats &x) {
        int16x4_t shorts = vmovn_s32(vcvtq_s32_f32(x));
        int8x8_t bytes = vmovn_s16(vcombine_s16(shorts, shorts));
        memcpy(to, &bytes, WIDTH);
    }
    LOOP void clamp(Floats &x, float low, float high) {
        x = vminnmq_f32(vmaxnmq_f32(x, vdupq_n_f32(low)), vdupq_n_f32(high));
    }
    LOOP void repeat(Ints &x, const uint8_t *four) { x = vdupq_n_s32(four_bytes(four)); }
    LOOP void add_products(Ints &sums, const Ints &x, const Ints &w) {
        int8x16_t a = vreinterpretq_s8_s32(x), b = vreinterpretq_s8_s32(w);
        int16x8_t low = vmull_s8(vget_low_s8(a), vget_low_s8(b)), high = vmull_high_s8(a, b);
        sums = vpadalq_s16(sums, vpaddq_s16(low, high));
    }
    LOOP void add_sums(Ints &totals, const Ints &sums) { totals = vaddq_s32(totals, sums); }
    LOOP void hide(Ints &x) { __asm__ volatile("" : "+w"(x)); }
};

#ifdef MSTLINK_DOTPROD
#if defined(__ARM_FEATURE_DOTPROD)
#define WITH_DOTPROD
#elif defined(__clang__)
#define WITH_DOTPROD TARGET("dotprod")
#else
#define WITH_DOTPROD TARGET("arch=armv8.2-a+dotprod")
#endif

struct NeonDotprod : Neon {
    template <class Loop> WITH_DOTPROD static void call(Loop loop) { loop(NeonDotprod()); }
    WITH_DOTPROD static void add_products(Ints &sums, const Ints &x, const Ints &w) {
        sums = vdotq_s32(sums, vreinterpretq_s8_s32(x), vreinterpretq_s8_s32(w));
    }
};
#endif

#endif
