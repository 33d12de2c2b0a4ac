from libcpp.vector cimport vector

cdef enum:
    EMPTY = 0  # the cell of a half-tree with no arcs, which scores 0
    GOAL = 1

cdef struct Hyperedge:  # builds a cell from two smaller ones
    int cell, left, right
    float weight
    int next  # another hyperedge into the same cell, or -1

cdef struct Cell:
    int left, right  # the cells from which its best hyperedge builds it
    int arc  # the arc that this cell adds to the tree, or -1
    int first_edge  # of the list of all its hyperedges, if they are kept

cdef struct ListNode:  # of a list that many derivations share
    int item, next

cdef struct Branch:  # a derivation that is fixed up to and including one hyperedge
    int edge, open_cells, arcs


cdef class Hypergraph:
    cdef vector[float] scores
    cdef vector[Cell] cells
    cdef vector[Hyperedge] edges
    cdef vector[double] inside, posterior, weights
    cdef vector[ListNode] list_nodes
    cdef vector[Branch] branches

    cdef int best_arcs(self, int cell, vector[int]& arcs) except -1 nogil
    cdef int k_best_arcs(self, int k, vector[int]& arcs) except -1 nogil
    cdef double sum_product(self, double temperature, vector[double]& marginals) except? -1 nogil
    cdef int push(self, int item, int rest) except -2 nogil
