from libc.stdint cimport uint32_t

from mstlink.kernels.common.unicode cimport Character

cdef enum:
    PREFIXES = 5
    SUFFIXES = 6

cdef struct Spelling:
    uint32_t form, lower, uncased, shape, casing, length, mark
    uint32_t prefixes[PREFIXES]
    uint32_t suffixes[SUFFIXES]


cdef void spell(const Character* word, int size, Spelling* out) noexcept nogil
