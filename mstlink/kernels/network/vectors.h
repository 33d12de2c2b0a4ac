/* A struct for each instruction set, with the few operations that arithmetic.h is written in.
 *
 *   Floats, Ints           vectors of WIDTH lanes. A lane of Ints is one sum or four bytes.
 *   N_SUMS                 how many vectors of sums can stay in registers
 *   call(loop)             runs loop(set), which is compiled for these instructions
 *   load, store            convert, if the vector and the memory are of different types
 *   repeat(x, four)        puts four activations in every lane
 *   add_products(s, x, w)  adds to each lane of s the four products of its bytes in x and w
 *   SUM_BITS               16 if add_products keeps each lane as two sums, of two products each
 *   add_sums(t, s)         adds such sums to lanes of 32 bits
 *   hide(x)                makes the compiler forget what x holds
 *
 * Vectors are passed by reference, because the loops are generic until they are inlined into
 * `call`, and generic code may not pass a wide vector by value. */
#ifndef MSTLINK_VECTORS_H
#define MSTLINK_VECTORS_H

#include <stdint.h>

#include "instruction_sets.h"

#if defined(__GNUC__)
#define ALWAYS_INLINE __attribute__((always_inline))
#define TARGET(features) __attribute__((target(features)))
#else
#define ALWAYS_INLINE
#endif
#define LOOP ALWAYS_INLINE static inline

LOOP float clamped(float x, float low, float high) {
    x = x > low ? x : low;
    return x < high ? x : high;
}

LOOP int four_bytes(const uint8_t *bytes) {
    int four;
    memcpy(&four, bytes, sizeof four);
    return four;
}

/* One float at a time. It multiplies bytes by a loop of its own. */
struct Portable {
    using Floats = float;
    static constexpr int WIDTH = 1;

    template <class Loop> static void call(Loop loop) { loop(Portable()); }
    LOOP void load(float &x, const float *from) { x = *from; }
    LOOP void load(float &x, const int *from) { x = (float)*from; }
    LOOP void store(float *to, const float &x) { *to = x; }
    LOOP void store(uint8_t *to, const float &x) { *to = (uint8_t)(int)x; }
    LOOP void clamp(float &x, float low, float high) { x = clamped(x, low, high); }
};

#if defined(MSTLINK_X86)
#include "vectors_x86.h"
#elif defined(MSTLINK_ARM)
#include "vectors_arm.h"
#endif

#define AS_CALL(name, Set, is_present) case USE_##Set: return Set::call(loop);

template <class Loop> static inline void call_with_chosen_set(Loop loop) {
    switch (instruction_set) { INSTRUCTION_SETS(AS_CALL) }
}

/* Runs loop(set, ...) with the struct of the instruction set that is in use. */
#define DISPATCH(loop, ...) \
    call_with_chosen_set([=](auto set) ALWAYS_INLINE { loop(set, __VA_ARGS__); })

#endif
