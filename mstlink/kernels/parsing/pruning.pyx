"""The pruner: a cascade of two arc models, each of which drops the arcs that are in no good tree.

The coarse pass scores every arc. The fine pass adds pairwise features to the arcs that are left.
After each pass an arc is judged by its max-marginal, the score of the best projective tree that
contains it, as in Weiss and Taskar (2010) and Rush and Petrov (2012). Where arcs may cross, it is
also judged on its own, less a penalty. The better of the two is its gap, which is never positive:

    gap(h, m) = max(best tree with (h, m) - best tree,
                    arc(h, m) - m's best arc - nonprojective_penalty)

Both models learn p(h | m) ~ exp(arc(h, m)) for each word, by AdaGrad (Duchi et al. 2011).
In a model with a network, the network's scores make the coarse pass, which is the only one.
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
from mstlink.kernels.parsing.arc_scorer cimport LOGIT, ArcScorer

import numpy as np

from mstlink.storage.weights import Weights

# Most heads are very unlikely. Skipping their tiny gradients makes training several times faster.
cdef float MIN_GRADIENT = 0.02
cdef float INITIAL_SQUARES = 0.1  # keeps AdaGrad's first step on a tiny gradient small

cdef enum:
    MIN_SCORE = -40 * LOGIT  # relative to the word's best arc
    FIXED_BONUS = 80 * LOGIT  # for a head that the user gave

cdef struct ScoredArc:
    int head
    int gap  # see the formula above
    int relative_score  # its score less that of the word's best arc

cdef struct AdaGradSlot:
    float weight, squares


cdef inline float unnormalised_prob(ScoredArc arc) noexcept nogil:
    return expf(<float>arc.relative_score / <int>LOGIT)


@cython.final
cdef class AdaGrad:
    cdef readonly object weights
    cdef int8_t[::1] w
    cdef vector[AdaGradSlot] slots
    cdef vector[Feature] gradient
    cdef float rate

    def __init__(self, Py_ssize_t size, float rate):
        self.weights = Weights.zeros(size, 1.0 / <int>LOGIT)
        self.w = self.weights.values
        self.slots.assign(size, AdaGradSlot(0, INITIAL_SQUARES))
        self.rate = rate

    def start_from(self, weights, float squares):
        """Starts from trained weights, as if their squared gradients so far had summed to this."""
        cdef const int8_t[::1] values = weights.values
        cdef Py_ssize_t i
        for i in range(min(values.shape[0], self.w.shape[0])):
            self.w[i] = values[i]
            self.slots[i] = AdaGradSlot(<float>values[i] / <int>LOGIT, squares)

    cdef void step(self) noexcept nogil:
        cdef AdaGradSlot* slot
        for feature in self.gradient:
            slot = &self.slots[feature.slot]
            slot.squares += feature.value * feature.value
            slot.weight += self.rate * feature.value / sqrtf(slot.squares)
            self.w[feature.slot] = to_byte(slot.weight * <int>LOGIT, feature.slot)
        self.w[0] = 0  # unused lanes read slot 0
        self.gradient.clear()


@cython.final
cdef class PruningCascade:
    """One thread's workspace. Without a `scorer` for `fine_words`, there is no fine pass."""

    cdef ArcScorer coarse_scorer
    cdef Scorer scorer
    cdef const uint32_t[:, ::1] fine_words
    cdef const int[::1] bounds
    cdef int coarse_threshold, nonprojective_penalty
    cdef MaxMarginals chart
    cdef vector[int] coarse_scores, ends  # word m's shortlist is listed[ends[m - 1]:ends[m]]
    cdef vector[ScoredArc] shortlist

    def __init__(self, ArcScorer coarse_scorer, Scorer scorer, fine_words, bounds,
                 float coarse_threshold, float nonprojective_penalty):
        """The coarse pass shortlists the arcs whose gap is within `coarse_threshold` logits."""
        self.coarse_scorer = coarse_scorer
        self.bounds = bounds
        self.scorer = scorer
        self.fine_words = fine_words
        self.chart = MaxMarginals()
        self.coarse_threshold = <int>(coarse_threshold * <int>LOGIT)
        self.nonprojective_penalty = <int>(nonprojective_penalty * <int>LOGIT)

    def prune(self, int max_heads, float fine_threshold, const int[::1] gold=None,
              bint fix_gold=False):
        """Each word's `max_heads` best heads with a gap within `fine_threshold`, and their scores.

        Both arrays have a row per word, best first; -1 ends a row's heads. Gold heads other than -1
        are always kept. With `fix_gold`, the other arcs are judged by the trees that contain as
        many of them as a projective tree can.
        """
        cdef int n_words = self.bounds[self.bounds.shape[0] - 1]
        head_array = np.full((n_words, max_heads + 1), -1, np.int32)
        score_array = np.zeros((n_words, max_heads + 1), np.float32)
        cdef int[:, ::1] heads = head_array
        cdef float[:, ::1] relative_scores = score_array
        cdef int sentence, start, m, i, word, kept, gold_head
        cdef int min_gap = <int>(-fine_threshold * <int>LOGIT)
        cdef ScoredArc* arc
        with nogil:
            for sentence in range(self.bounds.shape[0] - 1):
                start = self.bounds[sentence]
                self.coarse_pass(sentence, &gold[start] if gold is not None else NULL, fix_gold)
                self.fine_pass(sentence, &gold[start] if fix_gold else NULL)
                for m in range(1, self.coarse_scorer.n + 1):
                    word = start + m - 1
                    kept = 0
                    gold_head = -1 if gold is None else gold[word]
                    self.sort_by_gap(m)
                    for i in range(self.ends[m - 1], self.ends[m]):
                        arc = &self.shortlist[i]
                        if (kept < max_heads and arc.gap >= min_gap) or arc.head == gold_head:
                            if fix_gold and gold_head >= 0 and arc.head != gold_head:
                                arc.relative_score += FIXED_BONUS
                            heads[word, kept] = arc.head
                            relative_scores[word, kept] = <float>arc.relative_score / <int>LOGIT
                            kept += 1
        return head_array, score_array

    def train(self, const int[::1] gold, const int[::1] order, AdaGrad coarse_learner,
              AdaGrad fine_learner):
        """One epoch on both log-likelihoods. The scorers must read the learners' weights."""
        cdef int sentence
        cdef const int* gold_heads
        with nogil:
            for sentence in range(order.shape[0]):
                gold_heads = &gold[self.bounds[order[sentence]]]
                self.coarse_pass(order[sentence], gold_heads, False)
                self.list_gradient(gold_heads, True, &coarse_learner.gradient)
                self.fine_pass(order[sentence], NULL)
                self.list_gradient(gold_heads, False, &fine_learner.gradient)
                coarse_learner.step()
                fine_learner.step()

    cdef int coarse_pass(self, int sentence, const int* gold, bint fix_gold) except -1 nogil:
        """Shortlists the arcs that the coarse model keeps, and those of `gold`."""
        cdef int start = self.bounds[sentence], n = self.bounds[sentence + 1] - start
        cdef int m, h, max_score, relative_score, gap, gold_head, count = 0
        cdef int* scores
        self.coarse_scorer.load(start, n)
        self.chart.reset(n)
        if <int>self.ends.size() <= n:
            self.coarse_scores.resize((n + 1) * (n + 1))
            self.shortlist.resize(n * n + 1)
            self.ends.resize(n + 1)
        for m in range(1, n + 1):
            scores = &self.coarse_scores[m * (n + 1)]
            max_score = INT_MIN
            self.coarse_scorer.score_heads(m, scores)
            scores[m] = INT_MIN // 2
            for h in range(n + 1):
                max_score = max(max_score, scores[h])
            for h in range(n + 1):
                scores[h] -= max_score
                if h != m:
                    self.chart.arcs[self.chart.index(h, m)] = max(scores[h], <int>MIN_SCORE)
            if fix_gold and gold[m - 1] >= 0:
                self.fix_head(m, gold[m - 1], scores)
        self.chart.run()
        for m in range(1, n + 1):
            scores = &self.coarse_scores[m * (n + 1)]
            gold_head = gold[m - 1] if gold else -1
            for h in range(n + 1):
                if h != m:
                    relative_score = scores[h]
                    gap = max(self.chart.gap(h, m), relative_score - self.nonprojective_penalty)
                    # Always written and sometimes kept: a branch here would be hard to predict.
                    self.shortlist[count] = ScoredArc(h, gap, relative_score)
                    count += (gap >= -self.coarse_threshold) | (h == gold_head)
            self.ends[m] = count
        return 0

    cdef void fix_head(self, int m, int head, int* scores) noexcept nogil:
        """Puts the word's other arcs far below this one.

        They keep their order, because a projective tree must do without some fixed arcs that cross.
        """
        cdef int h, fixed_score = max(scores[head], <int>MIN_SCORE) + FIXED_BONUS
        for h in range(self.coarse_scorer.n + 1):
            if h != m:
                scores[h] = 0 if h == head else max(scores[h], <int>MIN_SCORE) - fixed_score
                self.chart.arcs[self.chart.index(h, m)] = scores[h]

    cdef int fine_pass(self, int sentence, const int* fixed_heads) except -1 nogil:
        """Adds the scorer's features to the shortlisted arcs, and finds their gaps again."""
        cdef int n = self.coarse_scorer.n, m, i, max_score, min_score
        cdef ScoredArc* arc
        if self.scorer is None or self.scorer.groups[<int>ARC].empty():
            return 0
        self.scorer.load(&self.fine_words[self.bounds[sentence], 0], n)
        self.chart.reset(n)
        for m in range(1, n + 1):
            if self.ends[m] - self.ends[m - 1] > 1:
                for i in range(self.ends[m - 1], self.ends[m]):
                    arc = &self.shortlist[i]
                    self.scorer.queue(Part(ARC, arc.head, m, 0), NULL, &arc.relative_score)
        self.scorer.flush()
        for m in range(1, n + 1):
            max_score = INT_MIN
            for i in range(self.ends[m - 1], self.ends[m]):
                max_score = max(max_score, self.shortlist[i].relative_score)
            min_score = MIN_SCORE
            if fixed_heads and fixed_heads[m - 1] >= 0:
                min_score -= FIXED_BONUS
            for i in range(self.ends[m - 1], self.ends[m]):
                arc = &self.shortlist[i]
                arc.relative_score = max(arc.relative_score - max_score, min_score)
                self.chart.arcs[self.chart.index(arc.head, m)] = arc.relative_score
        self.chart.run()
        for m in range(1, n + 1):
            for i in range(self.ends[m - 1], self.ends[m]):
                arc = &self.shortlist[i]
                arc.gap = max(self.chart.gap(arc.head, m),
                              arc.relative_score - self.nonprojective_penalty)
        return 0

    cdef void sort_by_gap(self, int m) noexcept nogil:
        cdef int i, at
        cdef ScoredArc arc
        for i in range(self.ends[m - 1] + 1, self.ends[m]):
            arc = self.shortlist[i]
            at = i
            while at > self.ends[m - 1] and self.shortlist[at - 1].gap < arc.gap:
                self.shortlist[at] = self.shortlist[at - 1]
                at -= 1
            self.shortlist[at] = arc

    cdef int list_gradient(self, const int* gold, bint is_coarse,
                           vector[Feature]* out) except -1 nogil:
        """Lists the gradient of log p(gold head) for each word. Unlisted heads have p = 0."""
        cdef int m, i, h
        cdef float total, gradient
        for m in range(1, self.coarse_scorer.n + 1):
            if gold[m - 1] < 0:
                continue
            total = 0
            for i in range(self.ends[m - 1], self.ends[m]):
                total += unnormalised_prob(self.shortlist[i])
            for i in range(self.ends[m - 1], self.ends[m]):
                h = self.shortlist[i].head
                gradient = (h == gold[m - 1]) - unnormalised_prob(self.shortlist[i]) / total
                if fabsf(gradient) <= MIN_GRADIENT:
                    continue
                if is_coarse:
                    self.coarse_scorer.list_features(h, m, gradient, out)
                else:
                    self.scorer.list_features(Part(ARC, h, m, 0), gradient, out)
        return 0
