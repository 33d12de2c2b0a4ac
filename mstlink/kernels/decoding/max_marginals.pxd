cimport cython
from libc.stdint cimport int16_t
from libcpp.vector cimport vector

cdef enum:
    IMPOSSIBLE = -32640  # stands for minus infinity; both of its bytes are 0x80


@cython.final
cdef class MaxMarginals:
    cdef vector[int16_t] cells
    cdef int n, stride, size
    cdef int best, unit  # the best tree's score in the chart, and the chart's unit of score
    cdef int16_t* arcs
    cdef int16_t* max_marginals

    cdef int reset(self, int n) except -1 nogil
    cdef void run(self) noexcept nogil
    cdef void coarsen(self) noexcept nogil
    cdef void fill_inside(self) noexcept nogil
    cdef void fill_outside(self) noexcept nogil

    cdef inline int gap(self, int h, int m) noexcept nogil:
        """An arc's max-marginal less the score of the best tree."""
        return (self.max_marginals[self.index(h, m)] - self.best) * self.unit

    cdef inline int index(self, int h, int m) noexcept nogil:
        """An arc's place in `arcs` and `max_marginals`. Root arcs take the row of width 0."""
        if h > m:
            return self.size + (h - m) * self.stride + m - 1
        return (m - h) * self.stride + h - 1 if h else m - 1
