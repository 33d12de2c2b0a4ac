"""Eisner's algorithm over candidate arcs, with sibling and grandparent parts, and one root.

The first-order algorithm is from Eisner (1996). McDonald and Pereira (2006) added sibling parts,
and the grandparent index on each span is from Koo and Collins (2010).

H stands for the word h, or with grandparent parts for h under one candidate parent g; M and S
stand likewise for m and s under h. The rightward case follows, and the leftward mirrors it.

    C[H, e]  complete span: h's finished half-tree, up to word e
    I[H, m]  incomplete span: h's half-tree up to its arc to m, with m's inner half-tree
    G[S, M]  sibling span: the words from s to m, covered by their two facing half-trees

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

    cdef int fill(self, bint keep_edges) except -1 nogil:
        """Fills the chart, and returns whether the candidates contain a projective tree."""
        cdef int n = self.graph.n, a, child, top
        cdef Arc* arc
        cdef float score
        self.keeps_edges = keep_edges
        self.allocate_cells()
        self.start_cell(GOAL, -1)
        for a in range(self.graph.first[1]):
            arc = &self.graph.arcs[a]
            child = self.child_of(a)
            if self.heads[child].low == 1 and self.heads[child].high == n:
                score = arc.score
                if self.graph.has_siblings:
                    score += self.graph.siblings[self.graph.sibling(a, a)] + arc.outermost
                top = GOAL + 1 + a
                self.start_cell(top, a)
                self.add_edge(top, self.complete(child, 1), self.complete(child, n), score)
                self.add_edge(GOAL, top, EMPTY, 0)
        return self.scores[GOAL] > -INFINITY

    cdef int fill_complete(self, int cell, int head, int end) except -1 nogil:
        """C[H, e]"""
        cdef int h = self.heads[head].word, a, child, outer, start, stop
        if end > h:
            start, stop = self.graph.right[h], self.graph.first[h + 1]
        else:
            start, stop = self.graph.first[h], self.graph.right[h]
        for a in range(start, stop):
            if not self.graph.arcs[a].may_be_outermost:
                continue
            child = self.child_of(a)
            if (self.heads[child].min_high <= end <= self.heads[child].high if end > h
                    else self.heads[child].low <= end <= self.heads[child].max_low):
                outer = self.complete(child, end)
                if self.scores[outer] > -INFINITY:
                    self.add_edge(cell, self.incomplete(head, a), outer,
                                  self.graph.arcs[a].outermost)
        return 0

    cdef int fill_incomplete(self, int cell, int head, int a) except -1 nogil:
        """I[H, m]"""
        cdef Arc* arc = &self.graph.arcs[a]
        cdef int child = self.child_of(a), step = 1 if arc.child > arc.head else -1, span
        cdef float arc_score = arc.score
        if self.graph.has_grandparents:
            arc_score += self.graph.grandparents[self.graph.grandparent(head, a)]
        if not self.graph.has_siblings:
            return self.fill_sibling_span(cell, head, child, arc_score)
        if arc.may_be_first and self.heads[child].low <= arc.head + step <= self.heads[child].high:
            self.add_edge(cell, EMPTY, self.complete(child, arc.head + step),
                          arc_score + self.graph.siblings[self.graph.sibling(a, a)])
        cdef int inner = arc.first_sibling
        while inner != a:
            span = self.sibling_span(inner, a)
            if self.scores[span] > -INFINITY:
                self.add_edge(cell, self.incomplete(head, inner), span,
                              arc_score + self.graph.siblings[self.graph.sibling(inner, a)])
            inner += step
        return 0

    cdef int fill_sibling_span(self, int cell, int one, int other, float weight) except -1 nogil:
        """G[S, M]"""
        if self.heads[one].word > self.heads[other].word:
            one, other = other, one
        cdef Head* left = &self.heads[one]
        cdef Head* right = &self.heads[other]
        cdef int k, first, start = left.word, stop = right.word
        if self.graph.has_siblings:  # or else one of the half-trees is still to grow
            start, stop = left.min_high, right.max_low
        for k in range(max(start, right.low - 1), min(left.high + 1, stop)):
            first = self.complete(one, k)
            if self.scores[first] > -INFINITY:
                self.add_edge(cell, first, self.complete(other, k + 1), weight)
        return 0

    # Each of the next three finds a cell, and fills it if this is its first use.

    cdef inline int complete(self, int head, int end) except -1 nogil:
        cdef int cell = self.heads[head].origin + end
        if end == self.heads[head].word:
            return EMPTY
        if self.start_cell(cell, -1):
            self.fill_complete(cell, head, end)
        return cell

    cdef inline int incomplete(self, int head, int a) except -1 nogil:
        cdef int cell = self.incomplete_at + (
            self.graph.grandparent(head, a) if self.graph.has_grandparents else a)
        if self.start_cell(cell, a):
            self.fill_incomplete(cell, head, a)
        return cell

    cdef inline int sibling_span(self, int inner, int a) except -1 nogil:
        # Without grandparent parts this span is the same under every head, so time stays cubic.
        cdef int cell = self.sibling_spans_at + (
            self.graph.sibling(inner, a) if self.graph.has_grandparents
            else self.child_of(inner) * (self.graph.n + 1) + self.child_of(a))
        if self.start_cell(cell, -1):
            self.fill_sibling_span(cell, self.child_of(inner), self.child_of(a), 0)
        return cell

    cdef inline int child_of(self, int a) noexcept nogil:
        """The index in `heads` of an arc's child."""
        return a if self.graph.has_grandparents else self.graph.arcs[a].child

    cdef inline bint start_cell(self, int cell, int arc) noexcept nogil:
        """Readies a cell for filling. Returns False if it has been filled before."""
        if not isnan(self.scores[cell]):
            return False
        self.scores[cell] = -INFINITY
        self.cells[cell] = Cell(EMPTY, EMPTY, arc, -1)
        return True

    cdef inline int add_edge(self, int cell, int left, int right, float weight) except -1 nogil:
        """Builds a cell from two others, if that raises its score."""
        cdef float score = self.scores[left] + self.scores[right] + weight
        if score > self.scores[cell]:
            self.scores[cell] = score
            self.cells[cell].left, self.cells[cell].right = left, right
        if self.keeps_edges and score > -INFINITY:
            self.edges.push_back(Hyperedge(cell, left, right, weight, self.cells[cell].first_edge))
            self.cells[cell].first_edge = self.edges.size() - 1
        return 0

    cdef int find_extents(self) except -1 nogil:
        """Finds how far each subtree may extend, and how far it must.

        It must have the children that have no other candidate head. It cannot reach a word all
        of whose candidate heads lie beyond its own head word.
        """
        cdef int n = self.graph.n, a, i, h, extent, required, reached, parent
        cdef bint has_grandparents = self.graph.has_grandparents
        cdef Head* head
        self.heads.resize(self.graph.arcs.size() if has_grandparents else n + 1)
        self.first_head.assign(n + 1, n + 1)
        self.last_head.assign(n + 1, 0)
        for arc in self.graph.arcs:
            self.first_head[arc.child] = min(self.first_head[arc.child], arc.head)
            self.last_head[arc.child] = arc.head
        for h in range(n, 0, -1):
            extent = required = reached = h
            for a in range(self.graph.right[h], self.graph.first[h + 1]):
                head = &self.heads[self.child_of(a)]
                extent = max(extent, head.high)
                if self.graph.has_one_head(self.graph.arcs[a].child):
                    required = max(required, head.min_high)
            while reached < extent and self.last_head[reached + 1] >= h:
                reached += 1
            for i in range(self.graph.first_into[h], self.graph.first_into[h + 1]):
                a = self.graph.into[i]
                head, parent = &self.heads[self.child_of(a)], self.graph.arcs[a].head
                head.word, head.min_high = h, required
                head.high = min(reached, parent - 1) if has_grandparents and parent > h else reached
        for h in range(1, n + 1):
            extent = required = reached = h
            for a in range(self.graph.first[h], self.graph.right[h]):
                head = &self.heads[self.child_of(a)]
                extent = min(extent, head.low)
                if self.graph.has_one_head(self.graph.arcs[a].child):
                    required = min(required, head.max_low)
            while reached > extent and self.first_head[reached - 1] <= h:
                reached -= 1
            for i in range(self.graph.first_into[h], self.graph.first_into[h + 1]):
                a = self.graph.into[i]
                head, parent = &self.heads[self.child_of(a)], self.graph.arcs[a].head
                head.max_low = required
                head.low = max(reached, parent + 1) if has_grandparents and parent < h else reached
        return 0

    cdef int allocate_cells(self) except -1 nogil:
        """Gives each H a complete span for every word that its subtree may reach."""
        cdef int n = self.graph.n, arcs = self.graph.arcs.size(), i
        cdef bint has_grandparents = self.graph.has_grandparents
        cdef int size = GOAL + 1 + self.graph.first[1]
        self.find_extents()
        for i in range(0 if has_grandparents else 1, <int>self.heads.size()):
            self.heads[i].origin = size - self.heads[i].low
            size += self.heads[i].high - self.heads[i].low + 1
        self.incomplete_at = size
        self.sibling_spans_at = size + (
            self.graph.grandparents.size() if has_grandparents else arcs)
        size = self.sibling_spans_at
        if self.graph.has_siblings:
            size += self.graph.siblings.size() if has_grandparents else (n + 1) * (n + 1)
        if <int>self.cells.size() < size:
            self.cells.resize(size)
            self.scores.resize(size)
        memset(self.scores.data(), 0xFF, size * sizeof(float))  # NaN: not yet filled
        self.scores[EMPTY] = 0
        self.edges.clear()
        return 0
