# The steps of joint_keys.pyx, for kernels that join a few values of their own.

from libc.stdint cimport uint32_t, uint64_t


cdef inline uint64_t joined(uint64_t key, uint64_t value) noexcept nogil:
    return key * 0x9E3779B97F4A7C15ULL + value


cdef inline uint32_t hash_of(uint64_t key) noexcept nogil:
    return ((key + 1) * 0xBF58476D1CE4E5B9ULL) >> 32
