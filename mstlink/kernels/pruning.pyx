"""The pruner: two log-linear models of each word's head, which leave the parser a few candidates.

The sieve scores every head. The scorer adds pairwise features for those that the sieve lets by:

    p1(h | m) ~ exp(sieve(h, m))                  over all h
    p2(h | m) ~ exp(sieve(h, m) + scorer(h, m))   over the shortlist
"""

cimport cython
from libc.limits cimport INT_MIN
from libc.math cimport expf, fabsf, sqrtf
from libc.stdint cimport int16_t, uint32_t
from libcpp.vector cimport vector

from mstlink.kernels.mira cimport Feature
from mstlink.kernels.scorer cimport ARC, Part, Scorer
from mstlink.kernels.sieve cimport Sieve
from mstlink.kernels.simd cimport ONE, fixed_point

import numpy as np

# Most heads are hopeless. Passing over their tiny gradients makes training several times faster.
cdef float LEAST_GRADIENT = 0.02
cdef float FIRST_SQUARE = 0.1  # keeps AdaGrad's first step on a tiny gradient small

cdef struct Learned:
    float weight, squares


@cython.final
cdef class AdaGrad:
    cdef readonly object weights
    cdef int16_t[::1] w
    cdef vector[Learned] slots
    cdef vector[Feature] gradient
    cdef float rate

    def __init__(self, Py_ssize_t size, float rate):
        self.w = self.weights = np.zeros(size, np.int16)
        self.slots.assign(size, Learned(0, FIRST_SQUARE))
        self.rate = rate

    cdef void step(self) noexcept nogil:
        cdef Learned* slot
        for feature in self.gradient:
            slot = &self.slots[feature.slot]
            slot.squares += feature.value * feature.value
            slot.weight += self.rate * feature.value / sqrtf(slot.squares)
            self.w[feature.slot] = fixed_point(slot.weight)
        self.w[0] = 0  # unused lanes read slot 0
        self.gradient.clear()


@cython.final
cdef class Shortlister:
    """One thread's workspace. Each model has its own matrix of the words' attributes."""

    cdef Sieve sieve
    cdef Scorer scorer
    cdef const uint32_t[:, ::1] sieve_words, scorer_words
    cdef const int[::1] bounds
    cdef int reach, listed
    cdef vector[int] coarse, heads, scores
    cdef vector[float] gradients

    def __init__(self, Sieve sieve, sieve_words, Scorer scorer, scorer_words, bounds, float reach):
        """A head within `reach` logits of the sieve's best is shortlisted."""
        self.sieve, self.sieve_words, self.bounds = sieve, sieve_words, bounds
        self.scorer, self.scorer_words, self.reach = scorer, scorer_words, <int>(reach * ONE)

    def prune(self, int most, float margin, const int[::1] gold=None):
        """Each word's `most` best heads within `margin` of the best, and how far behind each is.

        Both arrays have a row per word, best first; -1 ends a row's heads. Gold heads are kept.
        """
        head_array = np.full((self.sieve_words.shape[0], most + 1), -1, np.int32)
        score_array = np.zeros((self.sieve_words.shape[0], most + 1), np.float32)
        cdef int[:, ::1] heads = head_array
        cdef float[:, ::1] behind = score_array
        cdef int sentence, m, i, word, kept, at, best, truth
        cdef float lag, truth_lag = 0
        with nogil:
            for sentence in range(self.bounds.shape[0] - 1):
                for m in range(1, self.load(sentence) + 1):
                    word, kept = self.bounds[sentence] + m - 1, 0
                    truth = -1 if gold is None else gold[word]
                    best = self.shortlist(m, truth)
                    for i in range(self.listed):
                        lag = <float>(self.scores[i] - best) / <int>ONE
                        truth_lag = lag if self.heads[i] == truth else truth_lag
                        if lag < -margin:
                            continue
                        at, kept = kept, min(kept + 1, most)  # an insertion sort
                        while at > 0 and behind[word, at - 1] < lag:
                            heads[word, at] = heads[word, at - 1]
                            behind[word, at] = behind[word, at - 1]
                            at -= 1
                        heads[word, at], behind[word, at] = self.heads[i], lag
                    heads[word, most] = -1
                    if truth >= 0:
                        at = 0
                        while at < kept and heads[word, at] != truth:
                            at += 1
                        heads[word, at], behind[word, at] = truth, truth_lag
        return head_array, score_array

    def train(self, const int[::1] gold, const int[::1] order, AdaGrad first, AdaGrad second):
        """One epoch on both log-likelihoods. The sieve and scorer must read these weights."""
        cdef int sentence, n, m, i, truth
        with nogil:
            for sentence in range(order.shape[0]):
                n = self.load(order[sentence])
                for m in range(1, n + 1):
                    truth = gold[self.bounds[order[sentence]] + m - 1]
                    self.shortlist(m, truth)
                    self.differentiate(self.coarse.data(), truth)
                    for i in range(self.listed):
                        if fabsf(self.gradients[i]) > LEAST_GRADIENT:
                            self.sieve.list_features(
                                self.heads[i], m, self.gradients[i], &first.gradient)
                    self.differentiate(self.scores.data(), truth)
                    for i in range(self.listed):
                        if fabsf(self.gradients[i]) > LEAST_GRADIENT:
                            self.scorer.list_features(
                                Part(ARC, self.heads[i], m, 0), self.gradients[i], &second.gradient)
                    second.step()
                first.step()

    cdef int load(self, int sentence) except -1 nogil:
        cdef int start = self.bounds[sentence], n = self.bounds[sentence + 1] - start
        self.sieve.load(&self.sieve_words[start, 0], n)
        self.scorer.load(&self.scorer_words[start, 0], n)
        if <int>self.heads.size() <= n:
            self.coarse.resize(n + 1)
            self.heads.resize(n + 1)
            self.scores.resize(n + 1)
            self.gradients.resize(n + 1)
        return n

    cdef int shortlist(self, int m, int truth) noexcept nogil:
        """Lists the heads that pass the sieve, and `truth`, with both scores. Returns the best."""
        cdef int* coarse = self.coarse.data()
        cdef int n = self.sieve.n, listed = 0, best = INT_MIN, h, i, score
        self.sieve.score_heads(m, coarse)
        coarse[m] = INT_MIN
        for h in range(n + 1):
            best = max(best, coarse[h])
        for h in range(n + 1):  # written without a branch, which would be hard to predict
            score = coarse[h]
            self.heads[listed], coarse[listed] = h, score
            listed += (score >= best - self.reach) | (h == truth)
        self.listed, best = listed, INT_MIN
        for i in range(listed):
            score = coarse[i] + (self.scorer.score_arc(self.heads[i], m) if listed > 1 else 0)
            self.scores[i], best = score, max(best, score)
        return best

    cdef void differentiate(self, const int* scores, int truth) noexcept nogil:
        """The gradient of log p(truth) by each listed head's score. Others' p is taken as 0."""
        cdef int i, best = INT_MIN
        cdef float total = 0
        for i in range(self.listed):
            best = max(best, scores[i])
        for i in range(self.listed):
            self.gradients[i] = expf(<float>(scores[i] - best) / <int>ONE)
            total += self.gradients[i]
        for i in range(self.listed):
            self.gradients[i] = (self.heads[i] == truth) - self.gradients[i] / total
