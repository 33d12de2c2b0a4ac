cimport cython
from libcpp.vector cimport vector

from mstlink.kernels.climbing cimport Climber
from mstlink.kernels.eisner cimport Eisner
from mstlink.kernels.graph cimport Graph
from mstlink.kernels.spanning cimport Spanning


@cython.final
cdef class Decoder:
    cdef Graph graph
    cdef bint projective
    cdef Eisner eisner
    cdef Spanning spanning
    cdef Climber climber
    cdef vector[int] arcs, heads

    cdef int decode(self, int k) except -1 nogil
