/* The vector instructions that the kernels can use, and the choice among them at run time.
 *
 * Every set gives the same results. The fastest that the CPU has is used, unless MSTLINK_SIMD
 * names another that it has. "off" is portable C++, which is all that MSVC builds. */
#ifndef MSTLINK_INSTRUCTION_SETS_H
#define MSTLINK_INSTRUCTION_SETS_H

#include <stdlib.h>
#include <string.h>

/* INSTRUCTION_SETS lists the sets that this compiler can build, from the slowest to the fastest.
 * Each has a name, a struct in kernels/network/, and a test of whether the CPU has it. */
#define PORTABLE(SET) SET("off", Portable, true)

#if defined(__x86_64__) && defined(__GNUC__)
#define MSTLINK_X86
#include <cpuid.h>
#pragma GCC diagnostic push
#ifndef __clang__ /* gcc 12 warns of its own AVX-512 intrinsics */
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#define CPU_HAS(feature) (__builtin_cpu_init(), __builtin_cpu_supports(feature))

#if __has_include(<avxvnniintrin.h>)
#define MSTLINK_AVX_VNNI
#define AVX_VNNI(SET) SET("avxvnni", AvxVnni, CPU_HAS("avx2") && cpu_has_avx_vnni())
/* clang could compile these instructions long before __builtin_cpu_supports knew of them. */
static inline bool cpu_has_avx_vnni() {
    unsigned a, b, c, d;
    return __get_cpuid_count(7, 1, &a, &b, &c, &d) && (a & (1 << 4));
}
#else
#define AVX_VNNI(SET)
#endif

#define INSTRUCTION_SETS(SET)                    \
    PORTABLE(SET)                                \
    SET("avx2", Avx2, CPU_HAS("avx2"))           \
    SET("avx512bw", Avx512, CPU_HAS("avx512bw")) \
    AVX_VNNI(SET)                                \
    SET("avx512vnni", Avx512Vnni, CPU_HAS("avx512bw") && CPU_HAS("avx512vnni"))

#elif defined(__aarch64__) && defined(__GNUC__)
#define MSTLINK_ARM
#include <arm_neon.h>

#if defined(__ARM_FEATURE_DOTPROD) /* as on all of Apple's CPUs */
#define MSTLINK_DOTPROD
#define DOTPROD(SET) SET("dotprod", NeonDotprod, true)
#elif defined(__linux__) && (__GNUC__ >= 9 || __clang_major__ >= 16)
#define MSTLINK_DOTPROD
#include <sys/auxv.h>
#define DOTPROD(SET) SET("dotprod", NeonDotprod, getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
#else
#define DOTPROD(SET)
#endif

#define INSTRUCTION_SETS(SET) PORTABLE(SET) SET("neon", Neon, true) DOTPROD(SET)

#else
#define INSTRUCTION_SETS(SET) PORTABLE(SET)
#endif

#define AS_NUMBER(name, Set, is_present) USE_##Set,
#define AS_NAME(name, Set, is_present) name,
#define AS_TEST(name, Set, is_present) case USE_##Set: return is_present;

enum { INSTRUCTION_SETS(AS_NUMBER) N_INSTRUCTION_SETS };
static const char *const INSTRUCTION_SET_NAMES[] = {INSTRUCTION_SETS(AS_NAME)};

static inline bool cpu_has(int set) {
    switch (set) { INSTRUCTION_SETS(AS_TEST) }
    return false;
}

static inline int choose_instruction_set() {
    const char *wanted = getenv("MSTLINK_SIMD");
    int chosen = USE_Portable;
    for (int set = 0; set < N_INSTRUCTION_SETS; set++) {
        if (!cpu_has(set)) continue;
        chosen = set;
        if (wanted && strcmp(wanted, INSTRUCTION_SET_NAMES[set]) == 0) break;
    }
    return chosen;
}

static const int instruction_set = choose_instruction_set();

#endif
