"""The pruner: a log-linear model of each word's head, which leaves the parser a few candidates.

    p(h | m) = exp(arc(h, m)) / sum over h' of exp(arc(h', m))
"""

from libc.math cimport expf, fabsf, sqrtf
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from mstlink.kernels.mira cimport Feature
from mstlink.kernels.scorer cimport ARC, Part, Scorer

import numpy as np

# Most heads are hopeless. Passing over their tiny gradients makes training several times faster.
cdef float LEAST_GRADIENT = 0.003


cdef inline float highest(const float* scores, int count) noexcept nogil:
    cdef float best = scores[0]
    cdef int i
    for i in range(1, count):
        best = max(best, scores[i])
    return best


def prune(Scorer scorer, const uint32_t[:, ::1] words, const int[::1] bounds, int most,
          float margin, const int[::1] gold=None):
    """Each word's `most` best heads within `margin` of the best, and how far behind each is.

    Both arrays have a row per word, best first; -1 ends a row's heads. Gold heads are always kept.
    """
    head_array = np.full((words.shape[0], most + 1), -1, np.int32)
    score_array = np.zeros((words.shape[0], most + 1), np.float32)
    cdef int[:, ::1] heads = head_array
    cdef float[:, ::1] behind = score_array
    cdef vector[float] scores
    cdef int sentence, n, m, h, word, kept, at
    cdef float best
    with nogil:
        for sentence in range(bounds.shape[0] - 1):
            n = bounds[sentence + 1] - bounds[sentence]
            scorer.load(&words[bounds[sentence], 0], n)
            scores.resize(n + 1)
            for m in range(1, n + 1):
                word, kept = bounds[sentence] + m - 1, 0
                scorer.score_heads(m, scores.data())
                best = highest(scores.data(), n + 1)
                for h in range(n + 1):
                    if h != m and scores[h] >= best - margin:  # an insertion sort
                        at = kept
                        while at > 0 and behind[word, at - 1] < scores[h] - best:
                            heads[word, at] = heads[word, at - 1]
                            behind[word, at] = behind[word, at - 1]
                            at -= 1
                        heads[word, at], behind[word, at] = h, scores[h] - best
                        kept = min(kept + 1, most)
                heads[word, most] = -1
                if gold is not None:
                    at = 0
                    while at < kept and heads[word, at] != gold[word]:
                        at += 1
                    heads[word, at], behind[word, at] = gold[word], scores[gold[word]] - best
    return head_array, score_array


def train_pruner(Scorer scorer, const uint32_t[:, ::1] words, const int[::1] bounds,
                 const int[::1] gold, const int[::1] order, float[::1] weights,
                 float[::1] squares, float rate):
    """One epoch of AdaGrad on the log-likelihood. The scorer must read these same weights."""
    cdef vector[float] scores
    cdef vector[Feature] features
    cdef int i, start, n, m, h
    cdef float best, total, gradient
    with nogil:
        for i in range(order.shape[0]):
            start = bounds[order[i]]
            n = bounds[order[i] + 1] - start
            scorer.load(&words[start, 0], n)
            scores.resize(n + 1)
            for m in range(1, n + 1):
                scorer.score_heads(m, scores.data())
                best, total = highest(scores.data(), n + 1), 0
                for h in range(n + 1):
                    scores[h] = expf(scores[h] - best)
                    total += scores[h]
                features.clear()
                for h in range(n + 1):
                    gradient = (h == gold[start + m - 1]) - scores[h] / total
                    if fabsf(gradient) > LEAST_GRADIENT:
                        scorer.list_features(Part(ARC, h, m, 0), gradient, &features)
                for feature in features:
                    squares[feature.slot] += feature.value * feature.value
                    weights[feature.slot] += rate * feature.value / sqrtf(squares[feature.slot])
                weights[0] = 0  # unused lanes read slot 0
