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
        self.graph = graph
        self.projective = projective
        self.eisner = Eisner(graph)
        self.chu_liu_edmonds = ChuLiuEdmonds(graph)
        self.hill_climber = HillClimber(graph, projective)

    def best_trees(self, int k=1):
        """Up to k lists of heads, best first."""
        cdef int n_trees = self.decode(k), n = self.graph.n
        heads = self.heads
        return [heads[tree * n:(tree + 1) * n] for tree in range(n_trees)]

    cdef int decode(self, int k) except -1 nogil:
        """Writes up to k trees to `heads`, n heads each, and returns how many."""
        self.arcs.clear()
        if self.uses_chu_liu_edmonds():
            self.chu_liu_edmonds.k_best_arcs(k, self.arcs)
        elif self.eisner.fill(self.projective and k > 1):
            if self.eisner.keeps_edges:
                self.eisner.k_best_arcs(k, self.arcs)
            else:
                self.eisner.best_arcs(GOAL, self.arcs)
            if not self.projective:
                self.hill_climber.climb(k, self.arcs)
        return self.write_heads()

    cdef int climb_from(self, const int* heads) except -1 nogil:
        """Like `decode`, but by hill-climbing from a given tree, whose arcs may cross."""
        self.hill_climber.set_tree(heads)
        self.arcs.assign(self.hill_climber.current_arcs.begin() + 1,
                         self.hill_climber.current_arcs.end())
        self.hill_climber.climb(1, self.arcs)
        return self.write_heads()

    cdef int collect_alternatives(self, const int* heads, int k, vector[int]& out) except -1 nogil:
        """Writes the heads of the k best trees to `out`.

        Where no exact search finds those, it writes the k best projective trees, and the k best
        trees that differ from `heads` in one head.
        """
        cdef bint has_chart = not self.uses_chu_liu_edmonds() and self.eisner.fill(True)
        self.arcs.clear()
        if has_chart:
            self.eisner.k_best_arcs(k, self.arcs)
        if self.uses_chu_liu_edmonds():
            self.chu_liu_edmonds.k_best_arcs(k, self.arcs)
        elif not (has_chart and self.projective):
            self.hill_climber.set_tree(heads)
            self.hill_climber.add_neighbours(k, self.arcs)
        self.write_heads()
        out.swap(self.heads)
        return 0

    cdef int write_heads(self) except -1 nogil:
        cdef int n = self.graph.n, i
        self.heads.resize(self.arcs.size())
        for i in range(<int>self.arcs.size()):
            self.heads[i - i % n + self.graph.arcs[self.arcs[i]].child - 1] = (
                self.graph.arcs[self.arcs[i]].head)
        return self.arcs.size() // n
