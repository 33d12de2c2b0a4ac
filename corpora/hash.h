/* The one hash function: 64-bit FNV-1a steps, finished by MurmurHash3's mixer.
 * Its values are part of the model format, and tests pin them. */
#ifndef MSTLINK_HASH_H
#define MSTLINK_HASH_H

#include <stddef.h>
#include <stdint.h>

#define HASH_START 0xcbf29ce484222325ULL

static inline uint64_t hash_step(uint64_t state, uint32_t value) {
    return (state ^ value) * 0x100000001b3ULL;
}

static inline uint32_t hash_finish(uint64_t state) {
    state = (state ^ (state >> 33)) * 0xff51afd7ed558ccdULL;
    state = (state ^ (state >> 33)) * 0xc4ceb9fe1a85ec53ULL;
    return (uint32_t)(state >> 32);
}

static inline uint32_t hash_bytes(const unsigned char *bytes, size_t size) {
    uint64_t state = HASH_START;
    for (size_t i = 0; i < size; i++) state = hash_step(state, bytes[i]);
    return hash_finish(state);
}

#endif
