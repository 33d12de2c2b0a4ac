"""Picks a class for each item of a sequence, from left to right: tags, labels, lemmas, boundaries.

A class is a bundle of components, such as a UPOS, an XPOS and each feature, and

    score(class) = sum over features f, and over the class's components c, of w[slot(f) + c]

so one feature's weights for all components lie side by side, and are added as vectors.
"""

cimport cython
from libc.limits cimport INT_MIN
from libc.math cimport exp
from libc.stdint cimport int8_t, uint32_t
from libcpp.vector cimport vector

from features.constants cimport BEFORE_VALUE
from mstlink.kernels.common.padded_sentence cimport PaddedSentence
from mstlink.kernels.linear.mira cimport Feature, Mira
from mstlink.kernels.common.simd cimport add_rows

import numpy as np

cdef float MAX_PRIOR = 1e8  # in the units of the weights, so that a score cannot overflow


@cython.final
cdef class GreedyClassifier:
    """One thread's workspace for a `stages.common.classifier.Classifier` and a batch of items.

    An item's row of `list_ids` names lists of candidate classes; -1 names none. The lists are read
    in order until there are `max_candidates` classes. An item with one candidate is not scored.
    `priors`, if given, has another model's score of each class for each item, which is added.
    """

    cdef PaddedSentence sequence_items
    cdef const int8_t[::1] w
    cdef const float[::1] unit
    cdef const float[:, ::1] priors
    cdef const float* item_priors  # of the item whose candidates are listed
    cdef const uint32_t[:, ::1] items, history_attributes
    cdef const int[:, ::1] list_ids
    cdef const int[::1] bounds, list_bounds, list_classes, component_bounds, components
    cdef int shift, n_templates, shared, max_candidates
    cdef vector[uint32_t] slots
    cdef vector[int] sums
    cdef const int* candidates  # one of the classifier's lists, or else `merged`
    cdef int n_candidates
    cdef vector[int] merged
    cdef long long n_merges
    cdef vector[long long] last_merge  # for each class, the last merge that took it

    def __init__(self, classifier, weights, items, bounds, list_ids, priors=None):
        self.priors = priors
        self.sequence_items = PaddedSentence(classifier.program)
        self.w, self.unit = weights.values, weights.unit
        self.items = items
        self.bounds = bounds
        self.list_ids = list_ids
        self.list_bounds = classifier.candidate_classes.bounds
        self.list_classes = classifier.candidate_classes.items
        self.component_bounds = classifier.class_components.bounds
        self.components = classifier.class_components.items
        self.history_attributes = classifier.history_attributes
        self.shift = 32 - classifier.bits
        self.n_templates = len(classifier.templates)
        self.shared = classifier.shared
        self.max_candidates = classifier.max_candidates
        self.slots.resize(len(classifier.program.seeds))
        self.sums.resize(self.shared + 1)
        self.merged.resize(self.component_bounds.shape[0])
        self.last_merge.resize(self.component_bounds.shape[0])

    def predict(self):
        """Each item's class; class 0 where it has no candidates."""
        class_array = np.empty(self.items.shape[0], np.int32)
        cdef int[::1] classes = class_array
        cdef int sequence, start, item
        with nogil:
            for sequence in range(self.bounds.shape[0] - 1):
                start = self.load(sequence)
                for item in range(start, self.bounds[sequence + 1]):
                    self.list_candidates(item)
                    classes[item] = self.candidates[0]
                    if self.n_candidates > 1:
                        self.read_features(item - start + 1)
                        classes[item] = self.best(-1, 0)
                    self.write_history(item - start + 1, classes[item])
        return class_array

    def scores(self, const int[::1] items):
        """A row for each of these items, which are in order, with each candidate class's score.

        The other classes get minus infinity. The classifier must have no history.
        """
        cdef int n_classes = self.component_bounds.shape[0] - 1, sequence = 0, start = -1
        score_array = np.full((items.shape[0], n_classes), -np.inf, np.float32)
        cdef float[:, ::1] scores = score_array
        cdef int i, candidate
        with nogil:
            for i in range(items.shape[0]):
                while self.bounds[sequence + 1] <= items[i]:
                    sequence += 1
                if start != self.bounds[sequence]:
                    start = self.load(sequence)
                self.list_candidates(items[i])
                self.read_features(items[i] - start + 1)
                for candidate in self.candidates[:self.n_candidates]:
                    scores[i, candidate] = self.score(candidate) * self.unit[0]
        return score_array

    def probabilities(self, const int[::1] classes, const double[::1] temperatures):
        """A row for each temperature, with each item's softmax probability of its class."""
        prob_array = np.ones((temperatures.shape[0], self.items.shape[0]), np.float32)
        cdef float[:, ::1] probs = prob_array
        cdef int sequence, start, item, t, class_score, candidate
        cdef double advantage
        with nogil:
            for sequence in range(self.bounds.shape[0] - 1):
                start = self.load(sequence)
                for item in range(start, self.bounds[sequence + 1]):
                    self.list_candidates(item)
                    self.read_features(item - start + 1)
                    class_score = self.score(classes[item])
                    for candidate in self.candidates[:self.n_candidates]:
                        if candidate == classes[item]:
                            continue
                        advantage = (self.score(candidate) - class_score) * self.unit[0]
                        for t in range(temperatures.shape[0]):
                            probs[t, item] += exp(min(advantage / temperatures[t], 50))
                    self.write_history(item - start + 1, classes[item])
        return 1 / prob_array

    def train(self, const int[::1] gold, const int[::1] order, Mira mira):
        """A MIRA step with a margin of 1 for each item whose gold class is not -1.

        Later items see the predicted classes.
        """
        cdef int i, start, item, competitor, predicted
        with nogil:
            for i in range(order.shape[0]):
                start = self.load(order[i])
                for item in range(start, self.bounds[order[i] + 1]):
                    self.list_candidates(item)
                    predicted = self.candidates[0]
                    if self.n_candidates > 1 and gold[item] >= 0:
                        self.read_features(item - start + 1)
                        predicted = competitor = self.best(gold[item], <int>(1 / self.unit[0]))
                        if competitor != gold[item]:
                            if self.score(competitor) < self.score(gold[item]):
                                predicted = gold[item]
                            self.list_features(gold[item], competitor, 1, mira)
                            self.list_features(competitor, gold[item], -1, mira)
                            mira.add_constraint(1 - self.prior(gold[item]) + self.prior(competitor))
                        mira.step()
                    self.write_history(item - start + 1, predicted)

    cdef int load(self, int sequence) except -1 nogil:
        cdef int start = self.bounds[sequence]
        self.sequence_items.load(&self.items[start, 0], self.bounds[sequence + 1] - start,
                                 BEFORE_VALUE)
        return start

    cdef void list_candidates(self, int item) noexcept nogil:
        cdef int i, n_lists = 0, list_id = -1
        if self.priors is not None:
            self.item_priors = &self.priors[item, 0]
        for i in range(self.list_ids.shape[1]):
            n_lists += self.list_ids[item, i] >= 0
            list_id = max(list_id, self.list_ids[item, i])
        if n_lists == 1 and self.list_bounds[list_id] < self.list_bounds[list_id + 1]:
            self.candidates = &self.list_classes[self.list_bounds[list_id]]
            self.n_candidates = min(self.list_bounds[list_id + 1] - self.list_bounds[list_id],
                                    self.max_candidates)
        else:
            self.merge_lists(item)

    cdef void merge_lists(self, int item) noexcept nogil:
        cdef int i, j, list_id, candidate, count = 0
        cdef int* merged = self.merged.data()
        cdef long long* last_merge = self.last_merge.data()
        self.n_merges += 1
        merged[0] = 0
        for i in range(self.list_ids.shape[1]):
            list_id = self.list_ids[item, i]
            if list_id < 0:
                continue
            for j in range(self.list_bounds[list_id], self.list_bounds[list_id + 1]):
                if count == self.max_candidates:
                    break
                # Always written and sometimes kept: a branch here would be hard to predict.
                merged[count] = candidate = self.list_classes[j]
                count += last_merge[candidate] != self.n_merges
                last_merge[candidate] = self.n_merges
        self.candidates, self.n_candidates = merged, max(count, 1)

    cdef void read_features(self, int position) noexcept nogil:
        """Finds an item's slots, and sums the weights of the components that many classes share."""
        cdef int t
        self.sequence_items.hash(position, self.slots.data())
        for t in range(self.n_templates):
            self.slots[t] >>= self.shift
        if self.shared:
            add_rows(&self.w[0], self.slots.data(), self.n_templates, self.shared, self.sums.data())

    cdef inline float prior(self, int candidate) noexcept nogil:
        return self.item_priors[candidate] if self.item_priors else 0

    cdef inline int score(self, int candidate) noexcept nogil:
        cdef int total = 0
        cdef int i, t, component
        if self.item_priors:
            total = <int>min(max(self.prior(candidate) / self.unit[0], -MAX_PRIOR), MAX_PRIOR)
        for i in range(self.component_bounds[candidate], self.component_bounds[candidate + 1]):
            component = self.components[i]
            if component < self.shared:
                total += self.sums[component]
            else:
                for t in range(self.n_templates):
                    total += self.w[self.slots[t] + component]
        return total

    cdef int best(self, int gold, int margin) noexcept nogil:
        """The best candidate, after `margin` is taken off the score of `gold`."""
        cdef int best = self.candidates[0], candidate
        cdef int highest = INT_MIN, score
        if gold >= 0:
            best = gold
            highest = self.score(gold) - margin
        for candidate in self.candidates[:self.n_candidates]:
            score = self.score(candidate)
            if score > highest and candidate != gold:
                best = candidate
                highest = score
        return best

    cdef void write_history(self, int position, int predicted) noexcept nogil:
        """Writes the class's attributes on its item, for the templates of later items to read."""
        cdef int i
        for i in range(self.history_attributes.shape[1]):
            self.sequence_items.word(position)[i] = self.history_attributes[predicted, i]

    cdef int list_features(self, int class_id, int other_class, float sign,
                           Mira mira) except -1 nogil:
        """Lists the features of the components that one class has and the other lacks."""
        cdef int i, j, t
        for i in range(self.component_bounds[class_id], self.component_bounds[class_id + 1]):
            for j in range(self.component_bounds[other_class],
                           self.component_bounds[other_class + 1]):
                if self.components[j] == self.components[i]:
                    break
            else:
                for t in range(self.n_templates):
                    mira.features.push_back(Feature(self.slots[t] + self.components[i], sign, 1))
        return 0
