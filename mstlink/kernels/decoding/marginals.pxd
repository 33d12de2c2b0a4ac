cimport cython
from libcpp.vector cimport vector

from mstlink.kernels.decoding.hill_climbing cimport HillClimber
from mstlink.kernels.decoding.decoder cimport Decoder
from mstlink.kernels.decoding.graph cimport Graph


@cython.final
cdef class ArcMarginals:
    cdef Decoder decoder
    cdef Graph graph
    cdef HillClimber hill_climber
    cdef bint has_chart, any_crossed
    cdef vector[char] crossed
    cdef vector[double] marginals, weights, matrix

    cdef int prepare(self, const int* heads) except -1 nogil
    cdef double compute(self, double temperature, float* probs) except -1 nogil
    cdef double matrix_tree(self, double temperature, float* probs) except -1 nogil
    cdef double limit_by_neighbours(self, double temperature, float* probs) except -1 nogil
