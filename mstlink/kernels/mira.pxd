cimport cython
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

cdef struct Feature:
    uint32_t slot
    float value

cdef struct Slot:
    float lag  # the sum of each change times the step at which it was made
    float rate  # this weight's share of an update; 0 freezes it
    float scratch


@cython.final
cdef class Mira:
    cdef readonly object weights
    cdef float[::1] w
    cdef vector[Slot] slots
    cdef float caution
    cdef long steps
    cdef vector[Feature] features
    cdef vector[int] ends
    cdef vector[double] residuals, alphas, gram

    cdef int require(self, float loss) except -1 nogil
    cdef int step(self) except -1 nogil
    cdef void count_features(self) noexcept nogil
    cdef void fill_gram(self) noexcept nogil
    cdef void hildreth(self) noexcept nogil
