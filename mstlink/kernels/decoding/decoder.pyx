"""Chooses the search that suits a graph's parts."""

cimport cython
from libcpp.vector cimport vector

from mstlink.kernels.decoding.hill_climbing cimport HillClimber
from mstlink.kernels.decoding.eisner cimport Eisner
from mstlink.kernels.decoding.hypergraph cimport GOAL
from mstlink.kernels.decoding.graph cimport Graph
from mstlink.kernels.decoding.chu_liu_edmonds cimport ChuLiuEdmonds


@cython.final
cdef class Decoder:
    def __init__(self, Graph graph, bint projective):
        self.graph, self.projective = graph, projective
        self.eisner, self.chu_liu_edmonds, self.hill_climber = Eisner(graph), ChuLiuEdmonds(graph), HillClimber(graph)

    def best_trees(self, int k=1):
        """Up to k lists of heads, best first."""
        cdef int found = self.decode(k), n = self.graph.n
        heads = self.heads
        return [heads[tree * n:(tree + 1) * n] for tree in range(found)]

    cdef int decode(self, int k) except -1 nogil:
        """Writes up to k trees to `heads`, n heads each, and returns how many."""
        self.arcs.clear()
        if self.spans():
            self.chu_liu_edmonds.k_best_arcs(k, self.arcs)
        elif self.eisner.fill(self.projective and k > 1):
            if self.eisner.keeps_ways:
                self.eisner.k_best_arcs(k, self.arcs)
            else:
                self.eisner.best_arcs(GOAL, self.arcs)
            if not self.projective:
                self.hill_climber.climb(k, self.arcs)
        return self.write_heads()

    cdef int improve(self, const int* heads) except -1 nogil:
        """Like `decode`, but it climbs from a tree of the graph, whose arcs may cross."""
        self.hill_climber.hold(heads)
        self.arcs.assign(self.hill_climber.held.begin() + 1, self.hill_climber.held.end())
        self.hill_climber.climb(1, self.arcs)
        return self.write_heads()

    cdef int gather(self, const int* heads, int k, vector[int]& found) except -1 nogil:
        """The heads of the k best trees or, where no exact search finds those, of the k best
        projective trees and the k best neighbours of a given tree.
        """
        cdef bint charted = not self.spans() and self.eisner.fill(True)
        self.arcs.clear()
        if charted:
            self.eisner.k_best_arcs(k, self.arcs)
        if self.spans():
            self.chu_liu_edmonds.k_best_arcs(k, self.arcs)
        elif not (charted and self.projective):
            self.hill_climber.hold(heads)
            self.hill_climber.add_neighbours(k, self.arcs)
        self.write_heads()
        found.swap(self.heads)
        return 0

    cdef int write_heads(self) except -1 nogil:
        cdef int n = self.graph.n, i
        self.heads.resize(self.arcs.size())
        for i in range(<int>self.arcs.size()):
            self.heads[i - i % n + self.graph.arcs[self.arcs[i]].child - 1] = (
                self.graph.arcs[self.arcs[i]].head)
        return self.arcs.size() // n
