cimport cython
from libcpp.vector cimport vector

from mstlink.kernels.decoding.graph cimport Graph

cdef struct Node:  # a word, or a contracted cycle
    int arc  # the best arc into it, or -1
    int cycle  # the node that it was contracted into, or -1


@cython.final
cdef class ChuLiuEdmonds:
    cdef Graph graph
    cdef vector[Node] nodes
    cdef vector[int] outermost
    cdef vector[double] subtracted

    cdef int best_tree(self, const char* banned, int* tree) except -1 nogil
    cdef int best_arc_into(self, int node, const char* banned) noexcept nogil
    cdef int k_best_arcs(self, int k, vector[int]& arcs) except -1 nogil
