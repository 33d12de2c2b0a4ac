"""Picks a class for each item of a sequence, from left to right: tags, labels, lemma rules, breaks.

A class is a bundle of parts, such as a UPOS, an XPOS and each feature, and

    score(class) = sum over features f, and over the class's parts p, of w[slot(f) + p]

so one feature's weights for all parts lie side by side, and are added as vectors.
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


@cython.final
cdef class GreedyClassifier:
    """One thread's workspace for a `stages.classifier.Classifier` and a batch of items.

    An item's row of `menus` names lists of classes to choose from; -1 names none. They are read in
    order until `max_candidates` classes are found. An item with one class to choose from is not scored.
    """

    cdef PaddedSentence padded
    cdef const int8_t[::1] w
    cdef const float[::1] unit
    cdef const uint32_t[:, ::1] items, traces
    cdef const int[:, ::1] menus
    cdef const int[::1] bounds, menu_bounds, menu_classes, part_bounds, parts
    cdef int shift, count, shared, max_candidates
    cdef vector[uint32_t] slots
    cdef vector[int] sums
    cdef vector[int] offered
    cdef vector[char] is_offered

    def __init__(self, classifier, weights, items, bounds, menus):
        self.padded = PaddedSentence(classifier.program)
        self.w, self.unit = weights.values, weights.unit
        self.items, self.bounds, self.menus = items, bounds, menus
        self.menu_bounds, self.menu_classes = classifier.candidate_classes.bounds, classifier.candidate_classes.items
        self.part_bounds, self.parts = classifier.class_components.bounds, classifier.class_components.items
        self.traces = classifier.traces
        self.shift, self.count = 32 - classifier.bits, len(classifier.templates)
        self.shared, self.max_candidates = classifier.shared, classifier.max_candidates
        self.slots.resize(len(classifier.program.seeds))
        self.sums.resize(self.shared + 1)
        self.is_offered.assign(self.part_bounds.shape[0], False)

    def predict(self):
        """Each item's class; class 0 where its menus are empty."""
        class_array = np.empty(self.items.shape[0], np.int32)
        cdef int[::1] classes = class_array
        cdef int sequence, start, item
        with nogil:
            for sequence in range(self.bounds.shape[0] - 1):
                start = self.load(sequence)
                for item in range(start, self.bounds[sequence + 1]):
                    self.list_offers(item)
                    classes[item] = self.offered[0]
                    if self.offered.size() > 1:
                        self.read_features(item - start + 1)
                        classes[item] = self.best(-1, 0)
                    self.leave_trace(item - start + 1, classes[item])
        return class_array

    def probabilities(self, const int[::1] classes, const double[::1] temperatures):
        """A row for each temperature, with each item's softmax probability of its class."""
        prob_array = np.ones((temperatures.shape[0], self.items.shape[0]), np.float32)
        cdef float[:, ::1] probs = prob_array
        cdef int sequence, start, item, t, own, option
        cdef double lead
        with nogil:
            for sequence in range(self.bounds.shape[0] - 1):
                start = self.load(sequence)
                for item in range(start, self.bounds[sequence + 1]):
                    self.list_offers(item)
                    self.read_features(item - start + 1)
                    own = self.score(classes[item])
                    for option in self.offered:
                        lead = (self.score(option) - own) * self.unit[0]
                        for t in range(temperatures.shape[0] if option != classes[item] else 0):
                            probs[t, item] += exp(min(lead / temperatures[t], 50))
                    self.leave_trace(item - start + 1, classes[item])
        return 1 / prob_array

    def train(self, const int[::1] gold, const int[::1] order, Mira mira):
        """A MIRA step for each item, but those whose gold is -1, with a margin of 1.

        Later items see the predicted classes.
        """
        cdef int i, start, item, rival, chosen
        with nogil:
            for i in range(order.shape[0]):
                start = self.load(order[i])
                for item in range(start, self.bounds[order[i] + 1]):
                    self.list_offers(item)
                    chosen = self.offered[0]
                    if self.offered.size() > 1 and gold[item] >= 0:
                        self.read_features(item - start + 1)
                        chosen = rival = self.best(gold[item], <int>(1 / self.unit[0]))
                        if rival != gold[item]:
                            if self.score(rival) < self.score(gold[item]):
                                chosen = gold[item]
                            self.list_parts(gold[item], rival, 1, mira)
                            self.list_parts(rival, gold[item], -1, mira)
                            mira.require(1)
                        mira.step()
                    self.leave_trace(item - start + 1, chosen)

    cdef int load(self, int sequence) except -1 nogil:
        cdef int start = self.bounds[sequence]
        self.padded.load(&self.items[start, 0], self.bounds[sequence + 1] - start, BEFORE_VALUE)
        return start

    cdef int list_offers(self, int item) except -1 nogil:
        cdef int i, j, menu, option
        self.offered.clear()
        for i in range(self.menus.shape[1]):
            menu = self.menus[item, i]
            if menu < 0:
                continue
            for j in range(self.menu_bounds[menu], self.menu_bounds[menu + 1]):
                option = self.menu_classes[j]
                if <int>self.offered.size() == self.max_candidates:
                    break
                if not self.is_offered[option]:
                    self.is_offered[option] = True
                    self.offered.push_back(option)
        for option in self.offered:
            self.is_offered[option] = False
        if self.offered.empty():
            self.offered.push_back(0)
        return 0

    cdef void read_features(self, int position) noexcept nogil:
        """Finds an item's slots, and sums the weights of the parts that many classes share."""
        cdef int t
        self.padded.hash(position, self.slots.data())
        for t in range(self.count):
            self.slots[t] >>= self.shift
        add_rows(&self.w[0], self.slots.data(), self.count, self.shared, self.sums.data())

    cdef inline int score(self, int option) noexcept nogil:
        cdef int total = 0
        cdef int i, t, part
        for i in range(self.part_bounds[option], self.part_bounds[option + 1]):
            part = self.parts[i]
            if part < self.shared:
                total += self.sums[part]
            else:
                for t in range(self.count):
                    total += self.w[self.slots[t] + part]
        return total

    cdef int best(self, int gold, int margin) noexcept nogil:
        """The best class on offer, when all but `gold` have a start of `margin`."""
        cdef int best = self.offered[0], option
        cdef int highest = INT_MIN, score
        if gold >= 0:
            best, highest = gold, self.score(gold) - margin
        for option in self.offered:
            score = self.score(option)
            if score > highest and option != gold:
                best, highest = option, score
        return best

    cdef void leave_trace(self, int position, int chosen) noexcept nogil:
        """Writes the class's attributes on its item, for the templates of later items to read."""
        cdef int i
        for i in range(self.traces.shape[1]):
            self.padded.word(position)[i] = self.traces[chosen, i]

    cdef int list_parts(self, int own, int other, float sign, Mira mira) except -1 nogil:
        cdef int i, j, t
        for i in range(self.part_bounds[own], self.part_bounds[own + 1]):
            for j in range(self.part_bounds[other], self.part_bounds[other + 1]):
                if self.parts[j] == self.parts[i]:
                    break
            else:
                for t in range(self.count):
                    mira.features.push_back(Feature(self.slots[t] + self.parts[i], sign, 1))
        return 0
