"""Chu-Liu-Edmonds: the best trees under arc scores alone, with crossing arcs and one root.

The algorithm is from Chu and Liu (1965) and Edmonds (1967), and McDonald, Pereira, Ribarov and
Hajič (2005) applied it to parsing. The k best trees are found as in Lawler (1972).
"""

cimport cython
from libc.math cimport INFINITY
from libcpp.pair cimport pair
from libcpp.queue cimport priority_queue
from libcpp.vector cimport vector

from mstlink.kernels.decoding.graph cimport Graph, Candidate

import numpy as np

# This is taken off every root arc, so the best tree has as few roots as the candidates allow.
cdef double ROOT_PENALTY = 1e8


@cython.final
cdef class ChuLiuEdmonds:
    def __init__(self, Graph graph):
        self.graph = graph

    cdef int best_tree(self, const char* banned, int* tree) except -1 nogil:
        """Sets tree[m - 1] to the arc into each word m, and returns whether there is a tree.

        Each node takes its best arc, and all arcs into it are lowered by that arc's score. When
        the arcs taken close a cycle, the cycle becomes a new node. At the end, the arc that enters
        a cycle displaces the cycle's own arc into the same word.
        """
        cdef int n = self.graph.n, node = 1, other, a, m, roots = 0
        self.nodes.assign(n + 1, Node(-1, -1))
        self.subtracted.assign(n + 1, 0)
        self.outermost.resize(n + 1)  # the outermost node that contains each word
        for m in range(n + 1):
            self.outermost[m] = m
        while node < <int>self.nodes.size():
            a = self.nodes[node].arc = self.best_arc_into(node, banned)
            if a < 0:
                return False
            other = self.outermost[self.graph.arcs[a].head]
            while other != node and self.nodes[other].arc >= 0:
                other = self.outermost[self.graph.arcs[self.nodes[other].arc].head]
            if other == node:
                while self.nodes[other].cycle < 0:
                    self.nodes[other].cycle = self.nodes.size()
                    other = self.outermost[self.graph.arcs[self.nodes[other].arc].head]
                for m in range(1, n + 1):
                    if self.nodes[self.outermost[m]].cycle >= 0:
                        self.outermost[m] = self.nodes.size()
                self.nodes.push_back(Node(-1, -1))
            node += 1
        for node in range(<int>self.nodes.size() - 1, 0, -1):
            a = self.nodes[node].arc
            if a >= 0:
                other = self.graph.arcs[a].child
                tree[other - 1] = a
                roots += self.graph.arcs[a].head == 0
                while other != node:
                    self.nodes[other].arc = -1
                    other = self.nodes[other].cycle
        return roots == 1

    cdef int best_arc_into(self, int node, const char* banned) noexcept nogil:
        cdef int best = -1, a, i, m, head
        cdef double highest = -INFINITY, score
        for m in range(1, self.graph.n + 1):
            if self.outermost[m] != node:
                continue
            for i in range(self.graph.first_into[m], self.graph.first_into[m + 1]):
                a = self.graph.into[i]
                head = self.graph.arcs[a].head
                score = self.graph.arcs[a].score - self.subtracted[m] - ROOT_PENALTY * (head == 0)
                if score > highest and self.outermost[head] != node and not banned[a]:
                    best = a
                    highest = score
        for m in range(1, self.graph.n + 1):
            if self.outermost[m] == node:
                self.subtracted[m] += highest
        return best

    cdef int k_best_arcs(self, int k, vector[int]& arcs) except -1 nogil:
        """Appends the arcs of the k best trees, best first, by Lawler's method: the trees other
        than one found are divided by the first word at which they differ from it.
        """
        cdef int n = self.graph.n, n_trees = 0, m, i, a
        cdef vector[char] banned = vector[char](self.graph.arcs.size(), 0)
        cdef vector[int] tree = vector[int](n), alternative = vector[int](n)
        cdef vector[vector[char]] subsets
        cdef priority_queue[pair[double, int]] queue
        cdef double score
        while self.best_tree(banned.data(), tree.data()):
            arcs.insert(arcs.end(), tree.begin(), tree.end())
            n_trees += 1
            if n_trees == k:
                break
            for m in range(1, n + 1):
                banned[tree[m - 1]] = True
                if self.best_tree(banned.data(), alternative.data()):
                    score = 0
                    for a in alternative:
                        score += self.graph.arcs[a].score
                    queue.push(pair[double, int](score, subsets.size()))
                    subsets.push_back(banned)
                for i in range(self.graph.first_into[m], self.graph.first_into[m + 1]):
                    banned[self.graph.into[i]] = self.graph.into[i] != tree[m - 1]
            if queue.empty():
                break
            banned = subsets[queue.top().second]
            queue.pop()
        return 0


def best_spanning_trees(const float[:, :, ::1] scores, const int[::1] sizes):
    """A row of heads for each dense, finite scores[tree, child, head] over `sizes[tree]` nodes.

    Node 0 is the root, and its own head is 0.
    """
    if not (scores.shape[0] == sizes.shape[0] and scores.shape[1] == scores.shape[2]
            and np.max(sizes, initial=0) <= scores.shape[1] and np.min(sizes, initial=2) > 1):
        raise ValueError("the sizes do not fit the scores")
    head_array = np.zeros((scores.shape[0], scores.shape[1]), np.int32)
    cdef int[:, ::1] heads = head_array
    cdef Graph graph = Graph(False, False, False)
    cdef ChuLiuEdmonds chu_liu_edmonds = ChuLiuEdmonds(graph)
    cdef vector[int] arcs
    cdef int tree, m, h, a
    with nogil:
        for tree in range(scores.shape[0]):
            for m in range(1, sizes[tree]):
                for h in range(sizes[tree]):
                    if h != m:
                        graph.candidates.push_back(Candidate(h, m, scores[tree, m, h]))
            graph.build(sizes[tree] - 1)
            arcs.clear()
            chu_liu_edmonds.k_best_arcs(1, arcs)
            for a in arcs:
                heads[tree, graph.arcs[a].child] = graph.arcs[a].head
    return head_array
