"""The probability of a tree and of each arc in it, when p(tree) ~ exp(score(tree) / temperature).

Projective trees are summed by inside-outside over Eisner's chart, and first-order trees with
crossing arcs by the matrix-tree theorem (Koo et al. 2007). Both are exact. No fast sum exists for
second-order trees with crossing arcs. There an arc gets the lower of two numbers: its marginal
among projective trees, and its probability given the heads of all the other words. The
word's other heads get their probabilities from the same one of those two distributions.
"""

cimport cython
from libc.math cimport INFINITY, exp, fabs, log
from libcpp.vector cimport vector

from mstlink.kernels.decoding.decoder cimport Decoder
from mstlink.kernels.decoding.graph cimport Arc, arcs_cross

import numpy as np

# An arc's logit, relative to its word's best arc, is raised to this if it is lower. If all arcs
# into a cycle were weaker still, the determinant would be lost in rounding.
cdef double MIN_LOGIT = -25
cdef double MAX_LOGIT = 500  # a sum of such weights is still finite


@cython.final
cdef class ArcMarginals:
    def __init__(self, Decoder decoder):
        self.decoder = decoder
        self.graph = decoder.graph
        self.hill_climber = decoder.hill_climber

    def of(self, vector[int] heads, double temperature=1):
        """The probability of each head, and that of the whole tree."""
        prob_array = np.empty(self.graph.n, np.float32)
        cdef float[::1] probs = prob_array
        if <int>heads.size() != self.graph.n:
            raise ValueError("give a head for each word")
        self.prepare(heads.data())
        return prob_array, self.compute(temperature, &probs[0])

    def of_all_heads(self, vector[int] heads, double temperature=1):
        """For each word, a dictionary with the probability of each of its candidate heads."""
        self.of(heads, temperature)
        by_word = [{} for _ in range(self.graph.n)]
        for a in range(self.graph.arcs.size()):
            arc = self.graph.arcs[a]
            by_word[arc.child - 1][arc.head] = clip_probability(self.marginals[a])
        return by_word

    cdef int prepare(self, const int* heads) except -1 nogil:
        """Does the work that is the same at every temperature."""
        cdef int n = self.graph.n, m, other
        self.hill_climber.set_tree(heads)
        self.has_chart = not self.decoder.uses_chu_liu_edmonds() and self.decoder.eisner.fill(True)
        self.crossed.assign(n + 1, False)
        self.any_crossed = False
        for m in range(1, n + 1):
            for other in range(1, n + 1):
                if arcs_cross(heads[m - 1], m, heads[other - 1], other):
                    self.crossed[m] = self.any_crossed = True
        return 0

    cdef double compute(self, double temperature, float* probs) except -1 nogil:
        """Sets the probability of each word's head, and returns the tree's.

        It leaves the probability of every arc of the graph in `marginals`.
        """
        cdef double tree_prob = 1, log_total
        cdef int m
        self.marginals.assign(self.graph.arcs.size(), 0)
        if self.decoder.uses_chu_liu_edmonds():
            return self.matrix_tree(temperature, probs)
        if self.has_chart:
            log_total = self.decoder.eisner.sum_product(temperature, self.marginals)
            if not self.any_crossed:
                tree_prob = min(exp(self.hill_climber.tree_score() / temperature - log_total), 1)
        for m in range(1, self.graph.n + 1):
            probs[m - 1] = 1
            if self.has_chart and not self.crossed[m]:
                probs[m - 1] = min(self.marginals[self.hill_climber.current_arcs[m]], 1)
        if self.any_crossed or not self.decoder.projective:
            tree_prob = min(tree_prob, self.limit_by_neighbours(temperature, probs))
        return tree_prob

    cdef double limit_by_neighbours(self, double temperature, float* probs) except -1 nogil:
        """Caps each probability at p(head | all other heads), and returns the product of those."""
        cdef double tree_prob = 1
        cdef double total
        cdef int m, i
        self.weights.assign(self.graph.arcs.size(), 0)  # relative to the word's arc in the tree
        self.hill_climber.list_moves(-INFINITY)
        for move in self.hill_climber.moves:
            self.weights[move.second] = exp(min(-move.first / temperature, MAX_LOGIT))
        for m in range(1, self.graph.n + 1):
            self.weights[self.hill_climber.current_arcs[m]] = 1
            total = 0
            for i in range(self.graph.first_into[m], self.graph.first_into[m + 1]):
                total += self.weights[self.graph.into[i]]
            tree_prob /= total
            if 1 / total <= probs[m - 1]:
                probs[m - 1] = 1 / total
                for i in range(self.graph.first_into[m], self.graph.first_into[m + 1]):
                    self.marginals[self.graph.into[i]] = self.weights[self.graph.into[i]] / total
        return tree_prob

    cdef double matrix_tree(self, double temperature, float* probs) except -1 nogil:
        """The matrix-tree theorem for one root (Koo et al. 2007), where w = exp(score):

            L[h, m] = -w(h, m)        L[m, m] = sum(h > 0) w(h, m)        but L[1, m] = w(0, m)
            sum over trees = det L
            p(0, m) = w(0, m) inverse[m, 1]
            p(h, m) = w(h, m) ([m != 1] inverse[m, m] - [h != 1] inverse[m, h])
        """
        cdef int n = self.graph.n, m, i, a, h
        cdef double max_score, log_weight = 0, derivative
        cdef Arc* arc
        self.weights.resize(self.graph.arcs.size())
        self.matrix.assign(2 * n * n, 0)  # [L | I], which elimination turns into [I | inverse]
        for m in range(n):
            max_score = -INFINITY
            for i in range(self.graph.first_into[m + 1], self.graph.first_into[m + 2]):
                max_score = max(max_score, self.graph.arcs[self.graph.into[i]].score)
            for i in range(self.graph.first_into[m + 1], self.graph.first_into[m + 2]):
                a = self.graph.into[i]
                arc = &self.graph.arcs[a]
                self.weights[a] = exp(max((arc.score - max_score) / temperature, MIN_LOGIT))
                if arc.head == 0:
                    self.matrix[m] = self.weights[a]
                if arc.head > 1:
                    self.matrix[2 * n * (arc.head - 1) + m] = -self.weights[a]
                if arc.head and m:
                    self.matrix[2 * n * m + m] += self.weights[a]
            self.matrix[2 * n * m + n + m] = 1
        log_weight -= eliminate(self.matrix.data(), n)
        cdef double* inverse
        for a in range(<int>self.graph.arcs.size()):
            m = self.graph.arcs[a].child - 1
            inverse = &self.matrix[2 * n * m + n]
            h = self.graph.arcs[a].head - 1
            if h < 0:
                derivative = inverse[0]
            else:
                derivative = (inverse[m] if m > 0 else 0) - (inverse[h] if h > 0 else 0)
            self.marginals[a] = self.weights[a] * derivative
        for m in range(n):
            a = self.hill_climber.current_arcs[m + 1]
            probs[m] = clip_probability(self.marginals[a])
            log_weight += log(self.weights[a])
        return clip_probability(exp(log_weight))


cdef inline double clip_probability(double prob) noexcept nogil:
    return min(prob, 1) if prob > 0 else 0


cdef double eliminate(double* matrix, int n) noexcept nogil:
    """Gauss-Jordan elimination of n rows of 2n numbers. Returns log |det| of the left half."""
    cdef int width = 2 * n, column, row, best, i
    cdef double log_determinant = 0, factor
    cdef double* pivot
    for column in range(n):
        best = column
        pivot = matrix + column * width
        for row in range(column + 1, n):
            if fabs(matrix[row * width + column]) > fabs(matrix[best * width + column]):
                best = row
        factor = matrix[best * width + column]
        log_determinant += log(fabs(factor))
        for i in range(column, width):
            matrix[best * width + i], pivot[i] = pivot[i], matrix[best * width + i]
            pivot[i] /= factor
        for row in range(n):
            factor = matrix[row * width + column]
            if row != column and factor != 0:
                for i in range(column, width):
                    matrix[row * width + i] -= factor * pivot[i]
    return log_determinant
