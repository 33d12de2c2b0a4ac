cimport cython
from libc.stdint cimport int8_t, uint32_t
from libcpp.vector cimport vector

cdef struct Feature:
    uint32_t slot
    float value
    float rate  # of its template

cdef struct Slot:
    float weight  # in full; scorers read a copy in bytes
    float lag  # the sum of each change times the step at which it was made
    float free  # 1, or 0 for a weight that is frozen
    float scratch


cdef inline int8_t to_byte(float units, uint32_t slot) noexcept nogil:
    """Rounds up or down by a chance fixed for each slot, so that tiny weights still add up."""
    cdef float prob = <float>((slot * 0x9E3779B1U) >> 16) / 65536
    return <int8_t>max(-127, min(127, <int>(units + prob + 128) - 128))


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

    cdef int require(self, float loss) except -1 nogil
    cdef int step(self) except -1 nogil
    cdef void widen(self, float weight) noexcept nogil
    cdef void count_features(self) noexcept nogil
    cdef void fill_gram(self) noexcept nogil
    cdef void hildreth(self) noexcept nogil
