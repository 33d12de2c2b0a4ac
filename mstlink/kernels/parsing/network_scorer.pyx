"""The network's score of every arc: attention (Dozat and Manning, 2017), with a bias for distance.

    arc(h, m) = SCALE * (as_dependent[m] . as_head[h]) + distances[m][h - m]
    arc(0, m) = distances[m][0]

A distance is cut off at MAX_DISTANCE either way.
"""

cimport cython
from libc.stdint cimport int8_t, uint8_t
from libcpp.vector cimport vector

from mstlink.kernels.network.arithmetic cimport STEPS_PER_ONE, ZERO_BYTE, clamped
from mstlink.kernels.network.dense cimport PackedMatrix
from mstlink.kernels.parsing.arc_scorer cimport LOGIT, ArcScorer

import numpy as np

cdef enum:
    REACH = 15
    RUN = 8  # a head's activations are weights of at most 64, so four fit in a lane
    STEPS_PER_LOGIT = 4 * STEPS_PER_ONE * STEPS_PER_ONE  # in a product of two activations

cdef float MAX_BIAS = 1e4

MAX_DISTANCE = REACH
SCALE = <double>(STEPS_PER_ONE * STEPS_PER_ONE) / <int>STEPS_PER_LOGIT


@cython.final
cdef class NetworkScorer(ArcScorer):
    """The arrays have a row for each word. Column MAX_DISTANCE + d of `distances` is for d."""

    cdef const uint8_t[:, ::1] as_dependent
    cdef const int8_t[:, ::1] as_head
    cdef const float[:, ::1] distances
    cdef PackedMatrix heads
    cdef vector[int] products
    cdef int start

    def __init__(self, as_dependent, as_head, distances):
        self.as_dependent = as_dependent
        self.as_head = as_head.view(np.int8) - np.int8(ZERO_BYTE)
        self.distances = distances
        self.heads = PackedMatrix()

    def scores(self, int start, int n):
        """One sentence's arc[h, m] in logits, as the pruner gets them."""
        score_array = np.zeros((n + 1, n + 1), np.int32)
        cdef int[:, ::1] scores = score_array
        self.load(start, n)
        for m in range(1, n + 1):
            self.score_heads(m, &scores[m, 0])
        return score_array.T / LOGIT

    cdef int load(self, int start, int n) except -1 nogil:
        """The heads' vectors serve as the weights of a layer, so all products come at once."""
        self.start, self.n = start, n
        self.heads.pack(&self.as_head[start, 0], n, self.as_head.shape[1], RUN)
        self.products.resize(n * self.heads.stride)
        self.heads.times(&self.as_dependent[start, 0], n, self.products.data())
        return 0

    cdef void score_heads(self, int m, int* scores) noexcept nogil:
        cdef const int* products = &self.products[(m - 1) * self.heads.stride]
        cdef const float* distances = &self.distances[self.start + m - 1, 0]
        cdef int[2 * REACH + 1] biases
        cdef int h, d
        for d in range(2 * REACH + 1):
            biases[d] = <int>(clamped(distances[d], -MAX_BIAS, MAX_BIAS) * <int>LOGIT)
        scores[0] = biases[<int>REACH]
        for h in range(1, self.n + 1):
            d = min(max(h - m, -<int>REACH), <int>REACH)
            scores[h] = (products[h - 1] // (<int>STEPS_PER_LOGIT // <int>LOGIT)
                         + biases[<int>REACH + d])
