cimport cython
from libcpp.vector cimport vector

from mstlink.kernels.decoding.hypergraph cimport Hypergraph
from mstlink.kernels.decoding.graph cimport Graph

cdef struct Head:  # a word; with grandparent parts, a word under one candidate arc
    int word
    int low, high  # the furthest that its subtree can reach
    int origin  # its half-tree to position e is cell origin + e


@cython.final
cdef class Eisner(Hypergraph):
    cdef Graph graph
    cdef bint keeps_ways
    cdef vector[Head] heads
    cdef int arcs_at, gaps_at

    cdef int fill(self, bint keep_ways) except -1 nogil
    cdef int allocate_cells(self) except -1 nogil
    cdef int fill_half(self, int cell, int head, int end) except -1 nogil
    cdef int fill_arc(self, int cell, int head, int a) except -1 nogil
    cdef int meet(self, int cell, int one, int other, float weight) except -1 nogil
    cdef inline int below(self, int a) noexcept nogil
    cdef inline int half(self, int head, int end) except -1 nogil
    cdef inline int up_to_arc(self, int head, int a) except -1 nogil
    cdef inline int gap(self, int inner, int a) except -1 nogil
    cdef inline bint start(self, int cell, int arc) noexcept nogil
    cdef inline int offer(self, int cell, int left, int right, float weight) except -1 nogil
