"""Averaged MIRA: the smallest change of weights that puts the gold answer above each competitor.

MIRA is from Crammer and Singer (2003), and its k-best form for parsing from McDonald, Crammer and
Pereira (2005). Each step's quadratic program is solved by the method of Hildreth (1957).
"""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport int8_t

import numpy as np

from mstlink.storage.weights import Weights

cdef double EPSILON = 1e-12, TOLERANCE = 1e-8
cdef int MAX_ROUNDS = 10000
cdef float FINEST_UNIT = 1e-6


cdef inline float mean_weight(Slot slot, float per_step) noexcept nogil:
    """The mean over all steps, without a running sum of every weight (Daumé 2006)."""
    return slot.weight - per_step * slot.timed_changes


@cython.final
cdef class Mira:
    """For each competitor, push the gold features and the competitor's, negated, onto `features`,
    and call `add_constraint(loss)`. Then `step()` solves

        minimise sum(change^2 / rate)   so that   (w + change) . difference_k >= loss_k  for all k.
    """

    def __init__(self, Py_ssize_t size):
        self.weights = Weights.zeros(size, FINEST_UNIT)
        self.w, self.unit = self.weights.values, self.weights.unit
        self.slots.assign(size, Slot(0, 0, 1, 0))
        self.slots[0].trainable = 0  # unused lanes read slot 0
        self.ends.push_back(0)

    def start_from(self, weights):
        """Starts from a trained model's weights. The mean will be over the steps from here on."""
        state = np.zeros((self.slots.size(), 3), np.float32)
        state[:len(weights.values), 0], state[1:, 2] = weights.values * weights.unit[0], 1
        self.restore(state, 0, weights.unit[0])

    def state(self):
        """The arguments with which `restore` carries on exactly from here."""
        slots = np.asarray(<float[:self.slots.size(), :4]><float*>self.slots.data())
        return slots[:, :3].copy(), self.steps, self.unit[0]

    def restore(self, const float[:, ::1] slots, long steps, float unit):
        cdef uint32_t i
        if <size_t>slots.shape[0] != self.slots.size() or slots.shape[1] != 3:
            raise ValueError("this state belongs to a learner of another size")
        self.steps = steps
        self.unit[0] = unit
        for i in range(self.slots.size()):
            self.slots[i] = Slot(slots[i, 0], slots[i, 1], slots[i, 2], 0)
            self.w[i] = to_byte(slots[i, 0] / unit, i)

    def averaged(self):
        """The mean of the weights after each step so far."""
        cdef float per_step = 1.0 / max(self.steps, 1), unit = FINEST_UNIT
        cdef uint32_t i
        with nogil:
            for i in range(self.slots.size()):
                unit = max(unit, fabs(mean_weight(self.slots[i], per_step)) / 127)
        mean = Weights.zeros(self.slots.size(), unit)
        cdef int8_t[::1] out = mean.values
        with nogil:
            for i in range(self.slots.size()):
                out[i] = to_byte(mean_weight(self.slots[i], per_step) / unit, i)
        return mean

    def learn(self, competitors, rates=None):
        """One step. A competitor is (slots, values, loss): the gold features less its features."""
        for slots, values, loss in competitors:
            for slot, value in zip(slots, values, strict=True):
                if not 0 <= slot < self.w.shape[0]:
                    raise IndexError(slot)
                self.features.push_back(Feature(slot, value, 1 if rates is None else rates[slot]))
            self.add_constraint(loss)
        self.step()

    def freeze_rare(self, int min_count):
        """Freezes the weights that `count_features` met fewer than `min_count` times."""
        for i in range(self.slots.size()):
            if self.slots[i].scratch < min_count:
                self.slots[i].trainable = 0
            self.slots[i].scratch = 0

    cdef void count_features(self) noexcept nogil:
        for feature in self.features:
            self.slots[feature.slot].scratch += 1
        self.features.clear()

    cdef int add_constraint(self, float loss) except -1 nogil:
        cdef double margin = 0
        cdef int i
        for i in range(self.ends.back(), <int>self.features.size()):
            margin += self.slots[self.features[i].slot].weight * self.features[i].value
        self.ends.push_back(self.features.size())
        self.residuals.push_back(loss - margin)
        return 0

    cdef int step(self) except -1 nogil:
        cdef int n_constraints = self.residuals.size(), i, k
        cdef Slot* slot
        cdef float change
        if n_constraints:
            self.gram.resize(n_constraints * n_constraints)
            self.alphas.assign(n_constraints, 0)
            self.fill_gram()
            self.hildreth()
        for k in range(n_constraints):
            for i in range(self.ends[k], self.ends[k + 1]):
                slot = &self.slots[self.features[i].slot]
                slot.scratch += self.alphas[k] * self.features[i].value * self.features[i].rate
        for feature in self.features:
            slot = &self.slots[feature.slot]
            if slot.scratch != 0:
                change = slot.trainable * slot.scratch
                slot.weight += change
                if fabs(slot.weight) > 127 * self.unit[0]:
                    self.coarsen_unit(slot.weight)
                self.w[feature.slot] = to_byte(slot.weight / self.unit[0], feature.slot)
                slot.timed_changes += change * self.steps
                slot.scratch = 0
        self.features.clear()
        self.ends.resize(1)
        self.residuals.clear()
        self.steps += 1
        return 0

    cdef void coarsen_unit(self, float weight) noexcept nogil:
        """Enlarges the unit to fit this weight in a byte, with room to grow, as this is slow."""
        cdef uint32_t i
        self.unit[0] = 1.3 * fabs(weight) / 127
        for i in range(self.slots.size()):
            self.w[i] = to_byte(self.slots[i].weight / self.unit[0], i)

    cdef void fill_gram(self) noexcept nogil:
        """gram[j, k] = difference_j . difference_k, where a slot may come many times in each."""
        cdef int n_constraints = self.residuals.size(), i, j, k
        cdef double product
        cdef Slot* slot
        for j in range(n_constraints):
            for i in range(self.ends[j], self.ends[j + 1]):
                slot = &self.slots[self.features[i].slot]
                slot.scratch += self.features[i].value * self.features[i].rate
            for k in range(j + 1):
                product = 0
                for i in range(self.ends[k], self.ends[k + 1]):
                    slot = &self.slots[self.features[i].slot]
                    product += slot.scratch * slot.trainable * self.features[i].value
                self.gram[j * n_constraints + k] = self.gram[k * n_constraints + j] = product
            for i in range(self.ends[j], self.ends[j + 1]):
                self.slots[self.features[i].slot].scratch = 0

    cdef void hildreth(self) noexcept nogil:
        """Coordinate ascent on the dual: fix the worst violation, keeping every alpha >= 0."""
        cdef int n_constraints = self.residuals.size(), k, worst
        cdef double largest, violation, change
        for _ in range(MAX_ROUNDS):
            worst = -1
            largest = TOLERANCE
            for k in range(n_constraints):
                violation = self.residuals[k]
                if self.alphas[k] > EPSILON:
                    violation = fabs(violation)
                if violation > largest and self.gram[k * n_constraints + k] > EPSILON:
                    worst = k
                    largest = violation
            if worst < 0:
                return
            change = max(self.residuals[worst] / self.gram[worst * n_constraints + worst],
                         -self.alphas[worst])
            self.alphas[worst] += change
            for k in range(n_constraints):
                self.residuals[k] -= change * self.gram[worst * n_constraints + k]
