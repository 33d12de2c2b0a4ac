"""Second-order decoding with crossing arcs, which is NP-hard, by hill-climbing.

From the best projective tree, repeat the one change of head that gains most, until none gains
(McDonald and Pereira 2006). The root word never changes.
"""

cimport cython
from libc.math cimport INFINITY
from libcpp.algorithm cimport sort
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from mstlink.kernels.decoding.graph cimport Arc, Graph, arcs_cross

# Rounding could otherwise let a cycle of moves each seem to gain.
cdef float MIN_GAIN = 1e-5


@cython.final
cdef class HillClimber:
    """A `projective` model climbs only where fixed heads cross. It has never learned to score a
    crossing, so none of its moves may add one.
    """

    def __init__(self, Graph graph, bint projective):
        self.graph = graph
        self.projective = projective

    cdef int set_tree(self, const int* heads) except -1 nogil:
        """Sets the current tree. The graph must have all of its arcs."""
        cdef int m
        self.current_arcs.resize(self.graph.n + 1)
        for m in range(1, self.graph.n + 1):
            self.current_arcs[m] = self.graph.find(heads[m - 1], m)
            if self.current_arcs[m] < 0:
                raise ValueError("the graph lacks an arc of this tree")
        return 0

    cdef float tree_score(self) noexcept nogil:
        """The score of the current tree."""
        cdef int m, a, h, step, inner, end, word
        cdef float score = 0
        cdef Arc* arc
        for m in range(1, self.graph.n + 1):
            a = self.current_arcs[m]
            arc = &self.graph.arcs[a]
            h = arc.head
            step = 1 if m > arc.head else -1
            score += arc.score
            if self.graph.has_siblings:
                inner = self.next_in_tree(a, -step, self.graph.innermost(a) - step)
                end = self.graph.first[h + 1] if m > h else self.graph.first[h] - 1
                score += self.graph.siblings[self.graph.sibling(inner, a)]
                score += arc.outermost if self.next_in_tree(a, step, end) == a else 0
            if self.graph.has_grandparents and h:
                score += self.graph.grandparents[self.graph.grandparent(self.current_arcs[h], a)]
            if self.graph.has_crossings:
                for word in range(1, self.graph.n + 1):
                    if arcs_cross(h, m, self.graph.arcs[self.current_arcs[word]].head, word):
                        score += arc.crossing
        return score

    cdef int climb(self, int k, vector[int]& arcs) except -1 nogil:
        """Improves the tree in `arcs`, and appends its k - 1 best neighbours."""
        cdef int n = self.graph.n, a
        self.current_arcs.resize(n + 1)  # the arc into each word
        for a in arcs:
            self.current_arcs[self.graph.arcs[a].child] = a
        for _ in range(4 * n):
            self.list_moves(MIN_GAIN)
            if self.moves.empty():
                break
            self.current_arcs[self.graph.arcs[self.moves[0].second].child] = self.moves[0].second
        arcs.assign(self.current_arcs.begin() + 1, self.current_arcs.end())
        if k > 1:
            self.add_neighbours(k - 1, arcs)
        return 0

    cdef int add_neighbours(self, int count, vector[int]& arcs) except -1 nogil:
        """Appends the best trees that differ from the current one in one head."""
        cdef int i, a
        self.list_moves(-INFINITY)
        for i in range(min(count, <int>self.moves.size())):
            arcs.insert(arcs.end(), self.current_arcs.begin() + 1, self.current_arcs.end())
            a = self.moves[i].second
            arcs[arcs.size() - self.graph.n + self.graph.arcs[a].child - 1] = a
        return 0

    cdef int list_moves(self, float min_gain) except -1 nogil:
        """The moves that keep a tree and gain over `min_gain`, as (-gain, arc), best first."""
        cdef int m, i, a, head, crossings
        cdef float current_score, gain
        self.moves.clear()
        for m in range(1, self.graph.n + 1):
            if self.graph.first_into[m + 1] - self.graph.first_into[m] == 1:
                continue
            current_score = self.attachment_score(self.current_arcs[m])
            crossings = self.count_crossings(self.current_arcs[m]) if self.projective else 0
            for i in range(self.graph.first_into[m], self.graph.first_into[m + 1]):
                a = self.graph.into[i]
                head = self.graph.arcs[a].head
                if a != self.current_arcs[m] and head != 0 and not self.descends(head, m):
                    if self.projective and self.count_crossings(a) > crossings:
                        continue
                    gain = self.attachment_score(a) - current_score
                    if gain > min_gain:
                        self.moves.push_back(pair[float, int](-gain, a))
        sort(self.moves.begin(), self.moves.end())
        return 0

    cdef float attachment_score(self, int a) noexcept nogil:
        """What the tree gains when a word with no head takes arc `a`, if no other head changes."""
        cdef Arc* arc = &self.graph.arcs[a]
        cdef int h = arc.head, m = arc.child, step = 1 if m > h else -1, inner, outer, b, word
        cdef float score = arc.score
        cdef Arc* other
        if h == 0:
            return 0  # the root cannot move, since every other word descends from it
        if self.graph.has_siblings:
            inner = self.next_in_tree(a, -step, self.graph.innermost(a) - step)
            outer = self.next_in_tree(
                a, step, self.graph.first[h + 1] if m > h else self.graph.first[h] - 1)
            score += self.graph.siblings[self.graph.sibling(inner, a)]
            if outer != a:
                score += self.graph.siblings[self.graph.sibling(a, outer)]
                score -= self.graph.siblings[
                    self.graph.sibling(outer if inner == a else inner, outer)]
            else:
                score += arc.outermost - (0 if inner == a else self.graph.arcs[inner].outermost)
        if self.graph.has_grandparents:
            score += self.graph.grandparents[self.graph.grandparent(self.current_arcs[h], a)]
            for b in range(self.graph.first[m], self.graph.first[m + 1]):
                if self.current_arcs[self.graph.arcs[b].child] == b:
                    score += self.graph.grandparents[self.graph.grandparent(a, b)]
        if self.graph.has_crossings and m - h != step:
            for word in range(1, self.graph.n + 1):
                other = &self.graph.arcs[self.current_arcs[word]]
                if arcs_cross(h, m, other.head, word):
                    score += arc.crossing + other.crossing
        return score

    cdef int next_in_tree(self, int a, int step, int stop) noexcept nogil:
        """The nearest arc of the tree from `a` towards `stop`, or `a` if there is none."""
        cdef int b = a + step
        while b != stop:
            if self.current_arcs[self.graph.arcs[b].child] == b:
                return b
            b += step
        return a

    cdef int count_crossings(self, int a) noexcept nogil:
        """How many arcs of the tree cross arc `a`."""
        cdef int word, count = 0
        for word in range(1, self.graph.n + 1):
            count += arcs_cross(self.graph.arcs[a].head, self.graph.arcs[a].child,
                                self.graph.arcs[self.current_arcs[word]].head, word)
        return count

    cdef bint descends(self, int word, int ancestor) noexcept nogil:
        while word != 0 and word != ancestor:
            word = self.graph.arcs[self.current_arcs[word]].head
        return word == ancestor
