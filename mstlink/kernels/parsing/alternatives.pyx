"""Looks around trees that have been chosen: how sure each is, and which trees come next."""

cimport cython
from libcpp.vector cimport vector

from mstlink.kernels.parsing.inference cimport CANDIDATES, TreeInference, Breadth
from mstlink.kernels.decoding.hill_climbing cimport HillClimber
from mstlink.kernels.decoding.decoder cimport Decoder
from mstlink.kernels.decoding.graph cimport Arc, Graph
from mstlink.kernels.decoding.marginals cimport ArcMarginals

import numpy as np

cdef float BAN = 1e4, TIE = 1e-3


@cython.final
cdef class TreeAlternatives:
    """`heads` are the chosen trees, and `held` the heads that the user fixed, or None."""

    cdef TreeInference inference
    cdef Decoder decoder
    cdef Graph graph
    cdef HillClimber tree
    cdef const int[::1] heads, held

    def __init__(self, TreeInference inference, heads, held):
        self.inference, self.heads, self.held = inference, heads, held
        self.decoder, self.graph = inference.decoder, inference.graph
        self.tree = self.decoder.hill_climber

    def marginals(self, const double[::1] temperatures):
        """A row for each temperature of each head's probability, and one of each tree's."""
        cdef int count = temperatures.shape[0], sentences = self.inference.bounds.shape[0] - 1
        arrays = np.empty((count, self.heads.shape[0]), np.float32), np.empty((count, sentences))
        cdef float[:, ::1] of_heads = arrays[0]
        cdef double[:, ::1] of_trees = arrays[1]
        cdef ArcMarginals odds = ArcMarginals(self.decoder)
        cdef int sentence, start, t
        with nogil:
            for sentence in range(sentences):
                start = self.score(sentence, CANDIDATES)
                odds.prepare(&self.heads[start])
                for t in range(count):
                    of_trees[t, sentence] = odds.weigh(temperatures[t], &of_heads[t, start])
        return arrays

    def k_best(self, int sentence, int k, int breadth, const int[:, ::1] usual, int moved=0):
        """The chosen tree's score, and (score, heads) for trees among which the k best are.

        `usual` has the candidates from which that tree was chosen, if it was not from all arcs.
        The word `moved`, if not 0, is driven from its head.
        """
        cdef vector[int] found
        cdef vector[float] scores
        cdef int start, n, i
        cdef float own
        cdef Arc* arc
        with nogil:
            start, n = self.score(sentence, <Breadth>breadth), self.graph.n
            self.tree.hold(&self.heads[start])
            own = self.tree.total()
            if usual is not None and self.decoder.decode(1):
                self.tree.hold(self.decoder.heads.data())
                self.handicap(start, usual, self.tree.total() - own)
            if moved:
                arc = &self.graph.arcs[self.graph.find(self.heads[start + moved - 1], moved)]
                arc.score -= BAN
            self.decoder.gather(&self.heads[start], k, found)
            for i in range(<int>found.size() // n):
                self.tree.hold(&found[i * n])
                scores.push_back(self.tree.total())
        heads = found
        return own, [(scores[i], heads[i * n:(i + 1) * n]) for i in range(<int>scores.size())]

    cdef int score(self, int sentence, Breadth breadth) except -1 nogil:
        cdef int start = self.inference.load(sentence)
        cdef const int* held = <const int*>NULL if self.held is None else &self.held[start]
        self.inference.build_graph(self.graph, start, breadth, held, &self.heads[start])
        self.inference.scorer.score_graph(self.graph, False)
        return start

    cdef void handicap(self, int start, const int[:, ::1] usual, float lead) noexcept nogil:
        """Arcs that the pruner dropped pay just enough to keep the chosen tree the best."""
        cdef int a, i, word
        cdef Arc* arc
        for a in range(<int>self.graph.arcs.size() if lead > 0 else 0):
            arc = &self.graph.arcs[a]
            word = start + arc.child - 1
            for i in range(usual.shape[1]):
                if arc.head == usual[word, i] or arc.head == self.heads[word]:
                    break
            else:
                arc.score -= lead + TIE
