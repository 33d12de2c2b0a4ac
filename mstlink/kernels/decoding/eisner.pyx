"""Eisner's algorithm over candidate arcs, with sibling and grandparent parts, and one root.

H stands for the word h, or with grandparent parts for h under one candidate parent g; M and S
stand likewise for m and s under h. The rightward case follows, and the leftward mirrors it.

    C[H, e]  h's finished half-tree, up to word e
    I[H, m]  h's half-tree up to its arc to m, with m's inner half-tree
    G[S, M]  the gap between two neighbours, filled by their facing half-trees

    C[H, h] = 0
    C[H, e] = max(h < m <= e)  I[H, m] + C[M, e] + outermost(h, m)
    G[S, M] = max(s <= k < m)  C[S, k] + C[M, k + 1]
    I[H, m] = arc(h, m) + grandparent(g, h, m) + one of
        G[H, M]                                                without sibling parts; or the max of
        C[M, h + 1] + sibling(h, h, m)                         m is h's first child
        max(h < s < m)  I[H, s] + G[S, M] + sibling(h, s, m)   m follows s
    goal    = max(m)  arc(0, m) + sibling(0, 0, m) + outermost(0, m) + C[M, 1] + C[M, n]

Cells are filled on demand from the goal down, because after pruning most are never asked for.
"""

cimport cython
from libc.math cimport INFINITY, isnan
from libc.string cimport memset

from mstlink.kernels.decoding.hypergraph cimport EMPTY, GOAL, Cell, Hypergraph, Hyperedge
from mstlink.kernels.decoding.graph cimport Arc, Graph


@cython.final
cdef class Eisner(Hypergraph):
    def __init__(self, Graph graph):
        self.graph = graph

    cdef int fill(self, bint keep_ways) except -1 nogil:
        """Fills the chart, and returns whether the candidates hold a projective tree."""
        cdef int n = self.graph.n, a, child, top
        cdef Arc* arc
        cdef float score
        self.keeps_ways = keep_ways
        self.allocate_cells()
        self.start(GOAL, -1)
        for a in range(self.graph.first[1]):
            arc, child = &self.graph.arcs[a], self.below(a)
            if self.heads[child].low == 1 and self.heads[child].high == n:
                score = arc.score
                if self.graph.has_siblings:
                    score += self.graph.siblings[self.graph.sibling(a, a)] + arc.outermost
                top = GOAL + 1 + a
                self.start(top, a)
                self.offer(top, self.half(child, 1), self.half(child, n), score)
                self.offer(GOAL, top, EMPTY, 0)
        return self.scores[GOAL] > -INFINITY

    cdef int fill_half(self, int cell, int head, int end) except -1 nogil:
        """C[H, e]"""
        cdef int h = self.heads[head].word, a, child, outer, start, stop
        if end > h:
            start, stop = self.graph.right[h], self.graph.first[h + 1]
        else:
            start, stop = self.graph.first[h], self.graph.right[h]
        for a in range(start, stop):
            child = self.below(a)
            if (self.heads[child].word <= end <= self.heads[child].high if end > h
                    else self.heads[child].low <= end <= self.heads[child].word):
                outer = self.half(child, end)
                if self.scores[outer] > -INFINITY:
                    self.offer(cell, self.up_to_arc(head, a), outer, self.graph.arcs[a].outermost)
        return 0

    cdef int fill_arc(self, int cell, int head, int a) except -1 nogil:
        """I[H, m]"""
        cdef Arc* arc = &self.graph.arcs[a]
        cdef int child = self.below(a), step = 1 if arc.child > arc.head else -1, gap
        cdef float own = arc.score
        if self.graph.has_grandparents:
            own += self.graph.grandparents[self.graph.grandparent(head, a)]
        if not self.graph.has_siblings:
            return self.meet(cell, head, child, own)
        if self.heads[child].low <= arc.head + step <= self.heads[child].high:
            self.offer(cell, EMPTY, self.half(child, arc.head + step),
                       own + self.graph.siblings[self.graph.sibling(a, a)])
        cdef int inner = self.graph.innermost(a)
        while inner != a:
            gap = self.gap(inner, a)
            if self.scores[gap] > -INFINITY:
                self.offer(cell, self.up_to_arc(head, inner), gap,
                           own + self.graph.siblings[self.graph.sibling(inner, a)])
            inner += step
        return 0

    cdef int meet(self, int cell, int one, int other, float weight) except -1 nogil:
        """G[S, M]"""
        if self.heads[one].word > self.heads[other].word:
            one, other = other, one
        cdef Head* left = &self.heads[one]
        cdef Head* right = &self.heads[other]
        cdef int k, first
        for k in range(max(left.word, right.low - 1), min(left.high + 1, right.word)):
            first = self.half(one, k)
            if self.scores[first] > -INFINITY:
                self.offer(cell, first, self.half(other, k + 1), weight)
        return 0

    # Each of the next three finds a cell, and fills it if this is its first use.

    cdef inline int half(self, int head, int end) except -1 nogil:
        cdef int cell = self.heads[head].origin + end
        if end == self.heads[head].word:
            return EMPTY
        if self.start(cell, -1):
            self.fill_half(cell, head, end)
        return cell

    cdef inline int up_to_arc(self, int head, int a) except -1 nogil:
        cdef int cell = self.arcs_at + (
            self.graph.grandparent(head, a) if self.graph.has_grandparents else a)
        if self.start(cell, a):
            self.fill_arc(cell, head, a)
        return cell

    cdef inline int gap(self, int inner, int a) except -1 nogil:
        # Without grandparent parts a gap is the same under every head, which keeps time cubic.
        cdef int cell = self.gaps_at + (
            self.graph.sibling(inner, a) if self.graph.has_grandparents
            else self.below(inner) * (self.graph.n + 1) + self.below(a))
        if self.start(cell, -1):
            self.meet(cell, self.below(inner), self.below(a), 0)
        return cell

    cdef inline int below(self, int a) noexcept nogil:
        """The index in `heads` of an arc's child."""
        return a if self.graph.has_grandparents else self.graph.arcs[a].child

    cdef inline bint start(self, int cell, int arc) noexcept nogil:
        if not isnan(self.scores[cell]):
            return False
        self.scores[cell] = -INFINITY
        self.cells[cell] = Cell(EMPTY, EMPTY, arc, -1)
        return True

    cdef inline int offer(self, int cell, int left, int right, float weight) except -1 nogil:
        cdef float score = self.scores[left] + self.scores[right] + weight
        if score > self.scores[cell]:
            self.scores[cell] = score
            self.cells[cell].left, self.cells[cell].right = left, right
        if self.keeps_ways and score > -INFINITY:
            self.ways.push_back(Hyperedge(cell, left, right, weight, self.cells[cell].ways))
            self.cells[cell].ways = self.ways.size() - 1
        return 0

    cdef int allocate_cells(self) except -1 nogil:
        """Bounds each subtree's reach by its candidates, and gives cells only to that range."""
        cdef int n = self.graph.n, arcs = self.graph.arcs.size(), a, i, h, reach, parent
        cdef bint grand = self.graph.has_grandparents
        self.heads.resize(arcs if grand else n + 1)
        for h in range(n, 0, -1):
            reach = h
            for a in range(self.graph.right[h], self.graph.first[h + 1]):
                reach = max(reach, self.heads[self.below(a)].high)
            for i in range(self.graph.first_into[h], self.graph.first_into[h + 1]):
                a = self.graph.into[i]
                parent = self.graph.arcs[a].head
                self.heads[self.below(a)].high = (
                    min(reach, parent - 1) if grand and parent > h else reach)
        cdef int size = GOAL + 1 + self.graph.first[1]
        cdef Head* head
        for h in range(1, n + 1):
            reach = h
            for a in range(self.graph.first[h], self.graph.right[h]):
                reach = min(reach, self.heads[self.below(a)].low)
            for i in range(self.graph.first_into[h], self.graph.first_into[h + 1]):
                a = self.graph.into[i]
                head, parent = &self.heads[self.below(a)], self.graph.arcs[a].head
                head.word, head.low = h, max(reach, parent + 1) if grand and parent < h else reach
                head.origin = size - head.low
                size += head.high - head.low + 1
                if not grand:
                    break
        self.arcs_at = size
        self.gaps_at = size + (self.graph.grandparents.size() if grand else arcs)
        size = self.gaps_at
        if self.graph.has_siblings:
            size += self.graph.siblings.size() if grand else (n + 1) * (n + 1)
        if <int>self.cells.size() < size:
            self.cells.resize(size)
            self.scores.resize(size)
        memset(self.scores.data(), 0xFF, size * sizeof(float))  # NaN: not yet filled
        self.scores[EMPTY] = 0
        self.ways.clear()
        return 0
