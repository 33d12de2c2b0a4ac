"""Chooses the search that suits a graph's parts."""

cimport cython

from mstlink.kernels.climbing cimport Climber
from mstlink.kernels.eisner cimport Eisner
from mstlink.kernels.forest cimport GOAL
from mstlink.kernels.graph cimport Graph
from mstlink.kernels.spanning cimport Spanning


@cython.final
cdef class Decoder:
    def __init__(self, Graph graph, bint projective):
        self.graph, self.projective = graph, projective
        self.eisner, self.spanning, self.climber = Eisner(graph), Spanning(graph), Climber(graph)

    def best_trees(self, int k=1):
        """Up to k lists of heads, best first."""
        cdef int found = self.decode(k), n = self.graph.n
        heads = self.heads
        return [heads[tree * n:(tree + 1) * n] for tree in range(found)]

    cdef int decode(self, int k) except -1 nogil:
        """Writes up to k trees to `heads`, n heads each, and returns how many."""
        cdef int n = self.graph.n, i
        self.arcs.clear()
        if not (self.projective or self.graph.has_siblings or self.graph.has_grandparents):
            self.spanning.k_best_arcs(k, self.arcs)
        elif self.eisner.fill(self.projective and k > 1):
            if self.eisner.keeps_ways:
                self.eisner.k_best_arcs(k, self.arcs)
            else:
                self.eisner.best_arcs(GOAL, self.arcs)
            if not self.projective:
                self.climber.climb(k, self.arcs)
        self.heads.resize(self.arcs.size())
        for i in range(<int>self.arcs.size()):
            self.heads[i - i % n + self.graph.arcs[self.arcs[i]].child - 1] = (
                self.graph.arcs[self.arcs[i]].head)
        return self.arcs.size() // n
