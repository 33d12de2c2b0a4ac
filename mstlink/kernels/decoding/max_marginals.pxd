cimport cython
from libc.stdint cimport int16_t
from libcpp.vector cimport vector

cdef enum:
    IMPOSSIBLE = -32640  # stands for minus infinity; both of its bytes are 0x80


@cython.final
cdef class MaxMarginals:
    cdef vector[int16_t] cells
    cdef int n, stride, size
    cdef int16_t* arcs
    cdef int16_t* max_marginals

    cdef int reset(self, int n) except -1 nogil
    cdef int run(self) noexcept nogil

    cdef inline int index(self, int h, int m) noexcept nogil:
        """An arc's place in `arcs` and `max_marginals`. Root arcs take the row of width 0."""
        if h > m:
            return self.size + (h - m) * self.stride + m - 1
        return (m - h) * self.stride + h - 1 if h else m - 1
