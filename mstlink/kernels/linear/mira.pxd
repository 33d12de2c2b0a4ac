cimport cython
from libc.stdint cimport int8_t, uint32_t
from libcpp.vector cimport vector

cdef struct Feature:
    uint32_t slot
    float value
    float rate  # of its template

cdef struct Slot:
    float weight  # in full; scorers read a copy in bytes
    float timed_changes  # the sum of each change times the step at which it was made, for the mean
    float trainable  # 1, or 0 for a weight that is frozen
    float scratch


cdef inline int8_t to_byte(float units, uint32_t slot) noexcept nogil:
    """Rounds up or down by a dither fixed for each slot, so that tiny weights still add up."""
    cdef float dither = <float>((slot * 0x9E3779B1U) >> 16) / 65536
    return <int8_t>max(-127, min(127, <int>(units + dither + 128) - 128))


@cython.final
cdef class Mira:
    cdef readonly object weights
    cdef int8_t[::1] w
    cdef float[::1] unit
    cdef vector[Slot] slots
    cdef long steps
    cdef vector[Feature] features
    cdef vector[int] ends
    cdef vector[double] residuals, alphas, gram

    cdef int add_constraint(self, float loss) except -1 nogil
    cdef int step(self) except -1 nogil
    cdef void coarsen_unit(self, float weight) noexcept nogil
    cdef void count_features(self) noexcept nogil
    cdef void fill_gram(self) noexcept nogil
    cdef void hildreth(self) noexcept nogil
