cimport cython
from libc.stdint cimport int16_t, uint32_t
from libcpp.vector cimport vector

cdef struct Feature:
    uint32_t slot
    float value
    float rate  # of its template

cdef struct Slot:
    float weight  # in full; scorers read a fixed-point copy
    float lag  # the sum of each change times the step at which it was made
    float free  # 1, or 0 for a weight that is frozen
    float scratch


@cython.final
cdef class Mira:
    cdef readonly object weights
    cdef int16_t[::1] w
    cdef vector[Slot] slots
    cdef long steps
    cdef vector[Feature] features
    cdef vector[int] ends
    cdef vector[double] residuals, alphas, gram

    cdef int require(self, float loss) except -1 nogil
    cdef int step(self) except -1 nogil
    cdef void count_features(self) noexcept nogil
    cdef void fill_gram(self) noexcept nogil
    cdef void hildreth(self) noexcept nogil
