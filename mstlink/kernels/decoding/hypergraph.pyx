"""A filled chart as a hypergraph, and the trees read from it. It knows nothing of recurrences."""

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
        """Appends the arcs of the k best derivations, best first. Needs all ways to be kept.

        A derivation is finished greedily, and each way passed over starts a branch. Cell scores
        are exact, so a branch's best total is known at once, and each branch taken gives a tree.
        """
        cdef priority_queue[pair[float, int]] queue
        cdef Branch branch
        cdef Hyperedge way
        cdef float total, loss
        cdef int cell, w
        self.links.clear()
        self.branches.assign(1, Branch(-1, self.push(GOAL, -1), -1))
        queue.push(pair[float, int](self.scores[GOAL], 0))
        for _ in range(k):
            if queue.empty():
                break
            total, branch = queue.top().first, self.branches[queue.top().second]
            queue.pop()
            while True:
                if branch.way >= 0:
                    way = self.ways[branch.way]
                    branch.open_cells = self.push(way.left, self.push(way.right, branch.open_cells))
                    branch.way = -1
                if branch.open_cells < 0:
                    break
                cell = self.links[branch.open_cells].item
                branch.open_cells = self.links[branch.open_cells].next
                if cell == EMPTY:
                    continue
                if self.cells[cell].arc >= 0:
                    branch.arcs = self.push(self.cells[cell].arc, branch.arcs)
                w = self.cells[cell].ways
                while w >= 0:
                    way = self.ways[w]
                    if way.left == self.cells[cell].left and way.right == self.cells[cell].right:
                        branch.way = w
                    else:
                        loss = self.scores[cell] - (
                            self.scores[way.left] + self.scores[way.right] + way.weight)
                        queue.push(pair[float, int](total - loss, self.branches.size()))
                        self.branches.push_back(Branch(w, branch.open_cells, branch.arcs))
                    w = way.next
            while branch.arcs >= 0:
                arcs.push_back(self.links[branch.arcs].item)
                branch.arcs = self.links[branch.arcs].next
        return 0

    cdef double sum_product(self, double temperature, vector[double]& marginals) except? -1 nogil:
        """Adds each arc's probability to `marginals`, and returns the log of the sum over trees.

        This is inside-outside, relative to each cell's best score so that no sum underflows:

            weight(way)  = exp((the way's best score - its cell's) / temperature)
                           * inside(left) * inside(right)
            inside(cell) = sum over its ways of weight(way)
            flow(way)    = flow(cell) * weight(way) / inside(cell)
            flow(cell)   = sum of the flow of the ways that use it, and 1 for the goal

        A way is kept only after its parts are filled, so one pass each way is enough.
        """
        cdef int w
        cdef double share
        cdef Hyperedge way
        self.inside.resize(max(self.inside.size(), self.cells.size()))
        self.flow.resize(self.inside.size())
        self.weights.resize(self.ways.size())
        for way in self.ways:
            self.inside[way.cell] = self.flow[way.cell] = 0
        self.inside[EMPTY] = self.flow[GOAL] = 1
        for w in range(<int>self.ways.size()):
            way = self.ways[w]
            share = (self.scores[way.left] + self.scores[way.right] + way.weight
                     - self.scores[way.cell])
            self.weights[w] = (
                exp(share / temperature) * self.inside[way.left] * self.inside[way.right])
            self.inside[way.cell] += self.weights[w]
        for w in range(<int>self.ways.size() - 1, -1, -1):
            way = self.ways[w]
            share = self.flow[way.cell] * self.weights[w] / self.inside[way.cell]
            self.flow[way.left] += share
            self.flow[way.right] += share
            if self.cells[way.cell].arc >= 0:
                marginals[self.cells[way.cell].arc] += share
        return self.scores[GOAL] / temperature + log(self.inside[GOAL])

    cdef int push(self, int item, int rest) except -2 nogil:
        self.links.push_back(Link(item, rest))
        return self.links.size() - 1
