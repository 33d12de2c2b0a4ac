/* The structs of vectors.h for x86-64. VNNI multiplies and adds in one instruction, in 32 bits. */
#ifndef MSTLINK_VECTORS_X86_H
#define MSTLINK_VECTORS_X86_H

#define AVX2 TARGET("avx2") static
#define AVX512 TARGET("avx512bw") static

struct Avx2 {
    using Floats = __m256;
    using Ints = __m256i;
    static constexpr int WIDTH = 8, N_SUMS = 8, SUM_BITS = 16;

    template <class Loop> AVX2 void call(Loop loop) { loop(Avx2()); }
    AVX2 void load(Ints &x, const void *from) { x = _mm256_loadu_si256((const Ints *)from); }
    AVX2 void load(Floats &x, const float *from) { x = _mm256_loadu_ps(from); }
    AVX2 void load(Floats &x, const int *from) {
        x = _mm256_cvtepi32_ps(_mm256_loadu_si256((const Ints *)from));
    }
    AVX2 void store(int *to, const Ints &x) { _mm256_storeu_si256((Ints *)to, x); }
    AVX2 void store(float *to, const Floats &x) { _mm256_storeu_ps(to, x); }
    AVX2 void store(uint8_t *to, const Floats &x) {
        Ints ints = _mm256_cvttps_epi32(x);
        __m128i shorts =
            _mm_packs_epi32(_mm256_castsi256_si128(ints), _mm256_extracti128_si256(ints, 1));
        _mm_storel_epi64((__m128i *)to, _mm_packus_epi16(shorts, shorts));
    }
    AVX2 void clamp(Floats &x, float low, float high) {
        x = _mm256_min_ps(_mm256_max_ps(x, _mm256_set1_ps(low)), _mm256_set1_ps(high));
    }
    AVX2 void repeat(Ints &x, const uint8_t *four) { x = _mm256_set1_epi32(four_bytes(four)); }
    AVX2 void add_products(Ints &sums, const Ints &x, const Ints &w) {
        sums = _mm256_add_epi16(sums, _mm256_maddubs_epi16(x, w));
        hide(sums); /* or gcc keeps two copies of it */
    }
    AVX2 void add_sums(Ints &totals, const Ints &sums) {
        totals = _mm256_add_epi32(totals, _mm256_madd_epi16(sums, _mm256_set1_epi16(1)));
    }
    AVX2 void hide(Ints &x) { __asm__ volatile("" : "+x"(x)); }
};

struct Avx512 {
    using Floats = __m512;
    using Ints = __v16si; /* with __m512i, whose lanes are of 64 bits, gcc runs out of registers */
    static constexpr int WIDTH = 16, N_SUMS = 16, SUM_BITS = 16;

    template <class Loop> AVX512 void call(Loop loop) { loop(Avx512()); }
    AVX512 void load(Ints &x, const void *from) { x = (Ints)_mm512_loadu_si512(from); }
    AVX512 void load(Floats &x, const float *from) { x = _mm512_loadu_ps(from); }
    AVX512 void load(Floats &x, const int *from) {
        x = _mm512_cvtepi32_ps(_mm512_loadu_si512(from));
    }
    AVX512 void store(int *to, const Ints &x) { _mm512_storeu_si512(to, (__m512i)x); }
    AVX512 void store(float *to, const Floats &x) { _mm512_storeu_ps(to, x); }
    AVX512 void store(uint8_t *to, const Floats &x) {
        _mm_storeu_si128((__m128i *)to, _mm512_cvtepi32_epi8(_mm512_cvttps_epi32(x)));
    }
    AVX512 void clamp(Floats &x, float low, float high) {
        x = _mm512_min_ps(_mm512_max_ps(x, _mm512_set1_ps(low)), _mm512_set1_ps(high));
    }
    AVX512 void repeat(Ints &x, const uint8_t *four) {
        x = (Ints)_mm512_set1_epi32(four_bytes(four));
    }
    AVX512 void add_products(Ints &sums, const Ints &x, const Ints &w) {
        __m512i pairs = _mm512_maddubs_epi16((__m512i)x, (__m512i)w);
        sums = (Ints)_mm512_add_epi16((__m512i)sums, pairs);
        hide(sums);
    }
    AVX512 void add_sums(Ints &totals, const Ints &sums) {
        totals += (Ints)_mm512_madd_epi16((__m512i)sums, _mm512_set1_epi16(1));
    }
    AVX512 void hide(Ints &x) { __asm__ volatile("" : "+v"(x)); }
};

#ifdef MSTLINK_AVX_VNNI
struct AvxVnni : Avx2 {
    static constexpr int SUM_BITS = 32;

    template <class Loop> TARGET("avx2,avxvnni") static void call(Loop loop) { loop(AvxVnni()); }
    TARGET("avx2,avxvnni") static void add_products(Ints &sums, const Ints &x, const Ints &w) {
        sums = _mm256_dpbusd_avx_epi32(sums, x, w);
    }
    AVX2 void add_sums(Ints &totals, const Ints &sums) { totals = _mm256_add_epi32(totals, sums); }
};
#endif

struct Avx512Vnni : Avx512 {
    static constexpr int SUM_BITS = 32;

    template <class Loop> TARGET("avx512bw,avx512vnni") static void call(Loop loop) {
        loop(Avx512Vnni());
    }
    TARGET("avx512bw,avx512vnni")
    static void add_products(Ints &sums, const Ints &x, const Ints &w) {
        sums = (Ints)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)x, (__m512i)w);
    }
    AVX512 void add_sums(Ints &totals, const Ints &sums) { totals += sums; }
};

#undef AVX2
#undef AVX512

#endif
