cimport cython
from libcpp.vector cimport vector

from mstlink.kernels.decoding.hill_climbing cimport HillClimber
from mstlink.kernels.decoding.eisner cimport Eisner
from mstlink.kernels.decoding.graph cimport Graph
from mstlink.kernels.decoding.chu_liu_edmonds cimport ChuLiuEdmonds


@cython.final
cdef class Decoder:
    cdef Graph graph
    cdef bint projective
    cdef Eisner eisner
    cdef ChuLiuEdmonds chu_liu_edmonds
    cdef HillClimber hill_climber
    cdef vector[int] arcs, heads

    cdef int decode(self, int k) except -1 nogil
    cdef int climb_from(self, const int* heads) except -1 nogil
    cdef int collect_alternatives(self, const int* heads, int k, vector[int]& out) except -1 nogil
    cdef int write_heads(self) except -1 nogil

    cdef inline bint uses_chu_liu_edmonds(self) noexcept nogil:
        """Whether the search is for spanning trees under arc scores alone."""
        return not (self.projective or self.graph.has_siblings or self.graph.has_grandparents)
