"""A filled chart as a hypergraph (Klein and Manning 2001), whatever recurrences filled it.

The best tree, the k best trees and the marginals of arcs are all read from its hyperedges.
"""

from libc.math cimport exp, log
from libcpp.pair cimport pair
from libcpp.queue cimport priority_queue
from libcpp.vector cimport vector


cdef class Hypergraph:
    cdef int best_arcs(self, int cell, vector[int]& arcs) except -1 nogil:
        """Appends the arcs of a cell's best derivation."""
        while cell != EMPTY:
            if self.cells[cell].arc >= 0:
                arcs.push_back(self.cells[cell].arc)
            self.best_arcs(self.cells[cell].left, arcs)
            cell = self.cells[cell].right
        return 0

    cdef int k_best_arcs(self, int k, vector[int]& arcs) except -1 nogil:
        """Appends the arcs of the k best derivations, best first. All edges must be kept.

        A derivation is finished greedily, and each edge not taken starts a branch. Cell scores
        are exact, so a branch's best total is known at once, and each branch taken gives a tree.
        """
        cdef priority_queue[pair[float, int]] queue
        cdef Branch branch
        cdef Hyperedge edge
        cdef float total, deficit
        cdef int cell, e
        self.list_nodes.clear()
        self.branches.assign(1, Branch(-1, self.push(GOAL, -1), -1))
        queue.push(pair[float, int](self.scores[GOAL], 0))
        for _ in range(k):
            if queue.empty():
                break
            total = queue.top().first
            branch = self.branches[queue.top().second]
            queue.pop()
            while True:
                if branch.edge >= 0:
                    edge = self.edges[branch.edge]
                    branch.open_cells = self.push(
                        edge.left, self.push(edge.right, branch.open_cells))
                    branch.edge = -1
                if branch.open_cells < 0:
                    break
                cell = self.list_nodes[branch.open_cells].item
                branch.open_cells = self.list_nodes[branch.open_cells].next
                if cell == EMPTY:
                    continue
                if self.cells[cell].arc >= 0:
                    branch.arcs = self.push(self.cells[cell].arc, branch.arcs)
                e = self.cells[cell].first_edge
                while e >= 0:
                    edge = self.edges[e]
                    if edge.left == self.cells[cell].left and edge.right == self.cells[cell].right:
                        branch.edge = e
                    else:
                        deficit = self.scores[cell] - (
                            self.scores[edge.left] + self.scores[edge.right] + edge.weight)
                        queue.push(pair[float, int](total - deficit, self.branches.size()))
                        self.branches.push_back(Branch(e, branch.open_cells, branch.arcs))
                    e = edge.next
            while branch.arcs >= 0:
                arcs.push_back(self.list_nodes[branch.arcs].item)
                branch.arcs = self.list_nodes[branch.arcs].next
        return 0

    cdef double sum_product(self, double temperature, vector[double]& marginals) except? -1 nogil:
        """Adds each arc's probability to `marginals`, and returns the log of the sum over trees.

        This is inside-outside, relative to each cell's best score so that no sum underflows:

            weight(edge)    = exp((the edge's best score - its cell's) / temperature)
                              * inside(left) * inside(right)
            inside(cell)    = sum over its edges of weight(edge)
            posterior(edge) = posterior(cell) * weight(edge) / inside(cell)
            posterior(cell) = sum of the posteriors of the edges that use it, and 1 for the goal

        An edge is stored after those of its two cells, so one pass in each direction suffices.
        """
        cdef int e
        cdef double relative_score, prob
        cdef Hyperedge edge
        self.inside.resize(max(self.inside.size(), self.cells.size()))
        self.posterior.resize(self.inside.size())
        self.weights.resize(self.edges.size())
        for edge in self.edges:
            self.inside[edge.cell] = self.posterior[edge.cell] = 0
        self.inside[EMPTY] = self.posterior[GOAL] = 1
        for e in range(<int>self.edges.size()):
            edge = self.edges[e]
            relative_score = (self.scores[edge.left] + self.scores[edge.right] + edge.weight
                              - self.scores[edge.cell])
            self.weights[e] = (exp(relative_score / temperature)
                               * self.inside[edge.left] * self.inside[edge.right])
            self.inside[edge.cell] += self.weights[e]
        for e in range(<int>self.edges.size() - 1, -1, -1):
            edge = self.edges[e]
            prob = self.posterior[edge.cell] * self.weights[e] / self.inside[edge.cell]
            self.posterior[edge.left] += prob
            self.posterior[edge.right] += prob
            if self.cells[edge.cell].arc >= 0:
                marginals[self.cells[edge.cell].arc] += prob
        return self.scores[GOAL] / temperature + log(self.inside[GOAL])

    cdef int push(self, int item, int rest) except -2 nogil:
        """Returns a linked list that has `item` in front of the list `rest`."""
        self.list_nodes.push_back(ListNode(item, rest))
        return self.list_nodes.size() - 1
