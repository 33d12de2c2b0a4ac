"""The candidate arcs of one sentence and the scores of their parts: what every decoder reads."""

cimport cython
from libc.stdlib cimport abs

import numpy as np


@cython.final
cdef class Graph:
    """Words are 1 to n, and 0 is the root. Arcs are sorted by head, then by child:

        first[h] .. right[h]      the arcs from h to the left
        right[h] .. first[h + 1]  the arcs from h to the right
        into[first_into[m] .. first_into[m + 1]]  the arcs into m

    Only the parts that candidates can form have room, so a pruned graph stays small.
    """

    def __init__(self, bint siblings, bint grandparents, bint crossings):
        self.has_siblings, self.has_grandparents = siblings, grandparents
        self.has_crossings = crossings

    @staticmethod
    def from_scores(arc, sibling=None, grandparent=None, outermost=None, crossing=None):
        """A graph from dense scores: arc[h, m] (-inf forbids it), sibling[h, s, m] (s = h for a
        first child), grandparent[g, h, m], outermost[h, m] (with siblings) and crossing[h, m].
        """
        cdef Graph graph = Graph(sibling is not None, grandparent is not None, crossing is not None)
        cdef int n = len(arc) - 1, a, b, h, m
        for m in range(1, n + 1):
            for h in range(n + 1):
                if h != m and arc[h, m] > -np.inf:
                    graph.candidates.push_back(Candidate(h, m, arc[h, m]))
        graph.build(n)
        for a in range(<int>graph.arcs.size()):
            h, m = graph.arcs[a].head, graph.arcs[a].child
            graph.arcs[a].outermost = 0 if outermost is None else outermost[h, m]
            graph.arcs[a].crossing = 0 if crossing is None else crossing[h, m]
            if sibling is not None:
                for b in range(min(a, graph.innermost(a)), max(a, graph.innermost(a)) + 1):
                    s = h if b == a else graph.arcs[b].child
                    graph.siblings[graph.sibling(b, a)] = sibling[h, s, m]
            if grandparent is not None:
                for i in range(graph.first_into[h], graph.first_into[h + 1]):
                    b = graph.into[i]
                    score = grandparent[graph.arcs[b].head, h, m]
                    graph.grandparents[graph.grandparent(b, a)] = score
        return graph

    cdef int build(self, int n) except -1 nogil:
        """Moves `candidates`, which must be in order of child, into the sorted `arcs`."""
        cdef int count = self.candidates.size(), siblings = 0, grandparents = 0, a, h, i
        cdef Candidate candidate
        self.n = n
        self.arcs.resize(count)
        self.into.resize(count)
        self.first.assign(n + 3, 0)
        self.right.assign(n + 1, 0)
        self.first_into.assign(n + 2, 0)
        # A counting sort. Counts go in first[h + 2], so that filling leaves starts in first[h].
        for candidate in self.candidates:
            self.first[candidate.head + 2] += 1
            self.right[candidate.head] += candidate.child < candidate.head
            self.first_into[candidate.child + 1] += 1
        for h in range(n + 1):
            self.first[h + 2] += self.first[h + 1]
            self.right[h] += self.first[h + 1]
            self.first_into[h + 1] += self.first_into[h]
        for i in range(count):
            candidate = self.candidates[i]
            a = self.into[i] = self.first[candidate.head + 1]
            self.first[candidate.head + 1] += 1
            self.arcs[a] = Arc(
                head=candidate.head, child=candidate.child, score=candidate.score,
                rank=i - self.first_into[candidate.child],
                first_sibling=a, may_be_first=True, may_be_outermost=True,
                siblings_at=0, grandparents_at=0, outermost=0, crossing=0)
        if self.has_siblings:
            for h in range(1, n + 1):
                self.find_siblings(self.right[h] - 1, self.first[h] - 1, -1)
                self.find_siblings(self.right[h], self.first[h + 1], 1)
        for a in range(count):
            h = self.arcs[a].head
            self.arcs[a].siblings_at = siblings
            self.arcs[a].grandparents_at = grandparents
            if self.has_siblings:
                siblings += abs(a - self.innermost(a)) + 1
            if self.has_grandparents:
                grandparents += self.first_into[h + 1] - self.first_into[h]
        self.siblings.assign(siblings, 0)
        self.grandparents.assign(grandparents, 0)
        self.candidates.clear()
        return 0

    cdef void find_siblings(self, int start, int stop, int step) noexcept nogil:
        """For the arcs on one side of a head, which these numbers list from the head outwards."""
        cdef int a = start, first_sibling = start
        cdef bint may_be_first = True
        while a != stop:
            self.arcs[a].first_sibling, self.arcs[a].may_be_first = first_sibling, may_be_first
            if self.has_one_head(self.arcs[a].child):
                first_sibling, may_be_first = a, False
            a += step
        a = start
        while a != first_sibling:
            self.arcs[a].may_be_outermost = False
            a += step
