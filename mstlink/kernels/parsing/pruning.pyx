"""The pruner: two arc models, each of which rules out the arcs that no good tree holds.

The sieve scores every arc. The scorer adds pairwise features for those that the sieve lets by.
After each, an arc is judged by its lag: how far the best projective tree that holds it is behind
the best of all. Where arcs may cross, it is also judged alone, at a price:

    lag(h, m) = max(best tree with (h, m) - best tree,  arc(h, m) - m's best arc - slack)

Both models learn each word on its own, as p(h | m) ~ exp(arc(h, m)).
"""

cimport cython
from libc.limits cimport INT_MIN
from libc.math cimport expf, fabsf, sqrtf
from libc.stdint cimport int8_t, uint32_t
from libcpp.vector cimport vector

from features.constants cimport ARC
from mstlink.kernels.decoding.max_marginals cimport MaxMarginals
from mstlink.kernels.linear.mira cimport Feature, to_byte
from mstlink.kernels.linear.scorer cimport Part, Scorer
from mstlink.kernels.parsing.coarse_scorer cimport CoarseScorer

import numpy as np

from mstlink.storage.weights import Weights

# Most heads are hopeless. Passing over their tiny gradients makes training several times faster.
cdef float LEAST_GRADIENT = 0.02
cdef float FIRST_SQUARE = 0.1  # keeps AdaGrad's first step on a tiny gradient small

cdef enum:
    LOGIT = 64  # in the units of the weights, and of the chart
    FLOOR = -40 * LOGIT

cdef struct Listed:
    int head, lag
    int behind  # its score less that of the word's best arc

cdef struct Learned:
    float weight, squares


cdef inline float odds(Listed arc) noexcept nogil:
    return expf(<float>arc.behind / <int>LOGIT)


@cython.final
cdef class AdaGrad:
    cdef readonly object weights
    cdef int8_t[::1] w
    cdef vector[Learned] slots
    cdef vector[Feature] gradient
    cdef float rate

    def __init__(self, Py_ssize_t size, float rate):
        self.weights = Weights.zeros(size, 1.0 / <int>LOGIT)
        self.w = self.weights.values
        self.slots.assign(size, Learned(0, FIRST_SQUARE))
        self.rate = rate

    def start_from(self, weights, float squares):
        """Takes up trained weights, as if their squared gradients so far had summed to this."""
        cdef const int8_t[::1] values = weights.values
        cdef Py_ssize_t i
        for i in range(min(values.shape[0], self.w.shape[0])):
            self.w[i] = values[i]
            self.slots[i] = Learned(<float>values[i] / <int>LOGIT, squares)

    cdef void step(self) noexcept nogil:
        cdef Learned* slot
        for feature in self.gradient:
            slot = &self.slots[feature.slot]
            slot.squares += feature.value * feature.value
            slot.weight += self.rate * feature.value / sqrtf(slot.squares)
            self.w[feature.slot] = to_byte(slot.weight * <int>LOGIT, feature.slot)
        self.w[0] = 0  # unused lanes read slot 0
        self.gradient.clear()


@cython.final
cdef class PruningCascade:
    """One thread's workspace. Each model has its own matrix of the words' attributes."""

    cdef CoarseScorer coarse_scorer
    cdef Scorer scorer
    cdef const uint32_t[:, ::1] coarse_words, fine_words
    cdef const int[::1] bounds
    cdef int reach, slack
    cdef MaxMarginals chart
    cdef vector[int] coarse, ends  # word m's shortlist is listed[ends[m - 1]:ends[m]]
    cdef vector[Listed] listed

    def __init__(self, CoarseScorer coarse_scorer, coarse_words, Scorer scorer, fine_words, bounds, float reach,
                 float slack):
        """An arc whose lag under the sieve is within `reach` logits is shortlisted."""
        self.coarse_scorer, self.coarse_words, self.bounds = coarse_scorer, coarse_words, bounds
        self.scorer, self.fine_words, self.chart = scorer, fine_words, MaxMarginals()
        self.reach, self.slack = <int>(reach * <int>LOGIT), <int>(slack * <int>LOGIT)

    def prune(self, int most, float margin, const int[::1] gold=None, bint hold=False):
        """Each word's `most` best heads that lag by `margin` at most, and their arcs' scores.

        Both arrays have a row per word, best first; -1 ends a row's heads. Gold heads are kept,
        but for -1. With `hold` they have no rivals, so other arcs are judged by trees with them.
        """
        head_array = np.full((self.coarse_words.shape[0], most + 1), -1, np.int32)
        score_array = np.zeros((self.coarse_words.shape[0], most + 1), np.float32)
        cdef int[:, ::1] heads = head_array
        cdef float[:, ::1] behind = score_array
        cdef int sentence, start, m, i, word, kept, truth, least = <int>(-margin * <int>LOGIT)
        cdef Listed* arc
        with nogil:
            for sentence in range(self.bounds.shape[0] - 1):
                start = self.bounds[sentence]
                self.coarse_pass(sentence, &gold[start] if gold is not None else NULL, hold)
                self.fine_pass(sentence)
                for m in range(1, self.coarse_scorer.n + 1):
                    word, kept = start + m - 1, 0
                    truth = -1 if gold is None else gold[word]
                    self.sort_by_lag(m)
                    for i in range(self.ends[m - 1], self.ends[m]):
                        arc = &self.listed[i]
                        if (kept < most and arc.lag >= least) or arc.head == truth:
                            heads[word, kept] = arc.head
                            behind[word, kept] = <float>arc.behind / <int>LOGIT
                            kept += 1
        return head_array, score_array

    def train(self, const int[::1] gold, const int[::1] order, AdaGrad first, AdaGrad second):
        """One epoch on both log-likelihoods. The sieve and scorer must read these weights."""
        cdef int sentence
        cdef const int* truth
        with nogil:
            for sentence in range(order.shape[0]):
                truth = &gold[self.bounds[order[sentence]]]
                self.coarse_pass(order[sentence], truth, False)
                self.differentiate(truth, True, &first.gradient)
                self.fine_pass(order[sentence])
                self.differentiate(truth, False, &second.gradient)
                first.step()
                second.step()

    cdef int coarse_pass(self, int sentence, const int* gold, bint hold) except -1 nogil:
        """Shortlists the arcs that pass the sieve, and those of `gold`."""
        cdef int start = self.bounds[sentence], n = self.bounds[sentence + 1] - start
        cdef int m, h, top, best, behind, lag, truth, count = 0
        cdef int* scores
        self.coarse_scorer.load(&self.coarse_words[start, 0], n)
        self.chart.reset(n)
        if <int>self.ends.size() <= n:
            self.coarse.resize((n + 1) * (n + 1))
            self.listed.resize(n * n + 1)
            self.ends.resize(n + 1)
        for m in range(1, n + 1):
            scores, top = &self.coarse[m * (n + 1)], INT_MIN
            self.coarse_scorer.score_heads(m, scores)
            if hold and gold[m - 1] >= 0:
                for h in range(n + 1):
                    scores[h] = 0 if h == gold[m - 1] else FLOOR
            scores[m] = INT_MIN // 2
            for h in range(n + 1):
                top = max(top, scores[h])
            for h in range(n + 1):
                scores[h] -= top
                if h != m:
                    self.chart.arcs[self.chart.place(h, m)] = max(scores[h], <int>FLOOR)
        best = self.chart.run()
        for m in range(1, n + 1):
            scores, truth = &self.coarse[m * (n + 1)], gold[m - 1] if gold else -1
            for h in range(n + 1):
                if h != m:
                    behind = scores[h]
                    lag = max(self.chart.lags[self.chart.place(h, m)] - best, behind - self.slack)
                    # Always written and sometimes kept: a branch here would be hard to predict.
                    self.listed[count] = Listed(h, lag, behind)
                    count += (lag >= -self.reach) | (h == truth)
            self.ends[m] = count
        return 0

    cdef int fine_pass(self, int sentence) except -1 nogil:
        """Adds the scorer's features to the shortlisted arcs, and finds their lags again."""
        cdef int n = self.coarse_scorer.n, m, i, top, best
        cdef Listed* arc
        if self.scorer.groups[<int>ARC].empty():
            return 0
        self.scorer.load(&self.fine_words[self.bounds[sentence], 0], n)
        self.chart.reset(n)
        for m in range(1, n + 1):
            top = INT_MIN
            for i in range(self.ends[m - 1], self.ends[m]):
                arc = &self.listed[i]
                if self.ends[m] - self.ends[m - 1] > 1:
                    arc.behind += self.scorer.score_arc(arc.head, m)
                top = max(top, arc.behind)
            for i in range(self.ends[m - 1], self.ends[m]):
                arc = &self.listed[i]
                arc.behind = max(arc.behind - top, <int>FLOOR)
                self.chart.arcs[self.chart.place(arc.head, m)] = arc.behind
        best = self.chart.run()
        for m in range(1, n + 1):
            for i in range(self.ends[m - 1], self.ends[m]):
                arc = &self.listed[i]
                arc.lag = max(self.chart.lags[self.chart.place(arc.head, m)] - best,
                              arc.behind - self.slack)
        return 0

    cdef void sort_by_lag(self, int m) noexcept nogil:
        cdef int i, at
        cdef Listed arc
        for i in range(self.ends[m - 1] + 1, self.ends[m]):
            arc, at = self.listed[i], i
            while at > self.ends[m - 1] and self.listed[at - 1].lag < arc.lag:
                self.listed[at] = self.listed[at - 1]
                at -= 1
            self.listed[at] = arc

    cdef int differentiate(self, const int* gold, bint coarse_scorer, vector[Feature]* out) except -1 nogil:
        """Lists the gradient of log p(gold head) for each word. Unlisted heads have p = 0."""
        cdef int m, i, h
        cdef float total, gradient
        for m in range(1, self.coarse_scorer.n + 1):
            if gold[m - 1] < 0:
                continue
            total = 0
            for i in range(self.ends[m - 1], self.ends[m]):
                total += odds(self.listed[i])
            for i in range(self.ends[m - 1], self.ends[m]):
                h = self.listed[i].head
                gradient = (h == gold[m - 1]) - odds(self.listed[i]) / total
                if fabsf(gradient) <= LEAST_GRADIENT:
                    continue
                if coarse_scorer:
                    self.coarse_scorer.list_features(h, m, gradient, out)
                else:
                    self.scorer.list_features(Part(ARC, h, m, 0), gradient, out)
        return 0
