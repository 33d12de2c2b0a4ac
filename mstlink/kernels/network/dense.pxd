cimport cython
from libc.stdint cimport int8_t, uint8_t
from libcpp.vector cimport vector

cdef enum:
    BLOCK_ROWS = 16  # multiplied at once, so that their sums stay in the nearest cache

cdef enum Result:
    VALUES, ACTIVATIONS, RELU, BEST


@cython.final
cdef class PackedMatrix:
    cdef int n_inputs, stride
    cdef vector[int8_t] tiles
    cdef vector[int] starts

    cdef int pack(self, const int8_t* weights, int n_outputs, int n_inputs) except -1 nogil
    cdef void multiply(self, const uint8_t* inputs, int n_rows, int* sums) noexcept nogil


@cython.final
cdef class DenseKernel:
    cdef PackedMatrix matrix
    cdef const float[::1] scales, biases
    cdef int n_inputs, n_outputs

    cdef void row_values(self, const int* sums, int row, float* values) noexcept nogil
    cdef object run(self, const uint8_t[:, ::1] inputs, Result result, output)
