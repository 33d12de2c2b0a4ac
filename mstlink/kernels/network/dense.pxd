cimport cython
from libc.stdint cimport int8_t, uint8_t
from libcpp.vector cimport vector

from mstlink.kernels.network.arithmetic cimport Outputs

cdef enum:
    BLOCK_ROWS = 16  # multiplied at once, so that their sums stay in the nearest cache

cdef enum Result:
    VALUES, ACTIVATIONS, RELU, BEST


@cython.final
cdef class PackedMatrix:
    cdef int n_inputs, stride, run
    cdef vector[int8_t] memory
    cdef int8_t* tiles  # in that memory, at the start of a cache line
    cdef vector[int] starts

    cdef int pack(self, const int8_t* weights, int n_outputs, int n_inputs, int run) except -1 nogil
    cdef void times(self, const uint8_t* inputs, int n_rows, int* sums) noexcept nogil


@cython.final
cdef class DenseKernel:
    cdef PackedMatrix matrix
    cdef const float[::1] scales, biases
    cdef int n_inputs, n_outputs

    cdef Outputs outputs(self, const int* sums, int row) noexcept nogil
    cdef object run(self, const uint8_t[:, ::1] inputs, Result result, output)
