from libcpp.vector cimport vector

cdef enum:
    EMPTY = 0  # the cell of a half-tree with no arcs, which scores 0
    GOAL = 1

cdef struct Hyperedge:  # to build a cell from two smaller ones
    int cell, left, right
    float weight
    int next  # another way to build the same cell, or -1

cdef struct Cell:
    int left, right  # the best way's parts
    int arc  # the arc that this cell adds to the tree, or -1
    int ways  # the first of all ways, where they are kept

cdef struct Link:  # of a list that many derivations share
    int item, next

cdef struct Branch:  # a derivation that is fixed up to and including one way
    int way, open_cells, arcs


cdef class Hypergraph:
    cdef vector[float] scores
    cdef vector[Cell] cells
    cdef vector[Hyperedge] ways
    cdef vector[double] inside, flow, weights
    cdef vector[Link] links
    cdef vector[Branch] branches

    cdef int best_arcs(self, int cell, vector[int]& arcs) except -1 nogil
    cdef int k_best_arcs(self, int k, vector[int]& arcs) except -1 nogil
    cdef double sum_product(self, double temperature, vector[double]& marginals) except? -1 nogil
    cdef int push(self, int item, int rest) except -2 nogil
