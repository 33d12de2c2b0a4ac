cimport cython
from libcpp.vector cimport vector

from mstlink.kernels.decoding.hypergraph cimport Hypergraph
from mstlink.kernels.decoding.graph cimport Graph

cdef struct Head:  # a word; with grandparent parts, a word under one candidate arc
    int word
    int low, high  # the furthest that its subtree can reach
    int origin  # its half-tree to position e is cell origin + e
    int max_low, min_high  # the words that its subtree has in every tree


@cython.final
cdef class Eisner(Hypergraph):
    cdef Graph graph
    cdef bint keeps_edges
    cdef vector[Head] heads
    cdef vector[int] first_head, last_head  # of each word's candidates
    cdef int incomplete_at, sibling_spans_at

    cdef int fill(self, bint keep_edges) except -1 nogil
    cdef int find_extents(self) except -1 nogil
    cdef int allocate_cells(self) except -1 nogil
    cdef int fill_complete(self, int cell, int head, int end) except -1 nogil
    cdef int fill_incomplete(self, int cell, int head, int a) except -1 nogil
    cdef int fill_sibling_span(self, int cell, int one, int other, float weight) except -1 nogil
    cdef inline int child_of(self, int a) noexcept nogil
    cdef inline int complete(self, int head, int end) except -1 nogil
    cdef inline int incomplete(self, int head, int a) except -1 nogil
    cdef inline int sibling_span(self, int inner, int a) except -1 nogil
    cdef inline bint start_cell(self, int cell, int arc) noexcept nogil
    cdef inline int add_edge(self, int cell, int left, int right, float weight) except -1 nogil
