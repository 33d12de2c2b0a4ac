"""Teaches the parser from gold heads: decode, list the parts that differ, take a MIRA step."""

cimport cython
from libcpp.vector cimport vector

from features.constants cimport ARC, CROSSING, GRANDPARENT, OUTERMOST, SIBLING
from mstlink.kernels.parsing.inference cimport TreeInference
from mstlink.kernels.decoding.graph cimport arcs_cross
from mstlink.kernels.linear.mira cimport Mira
from mstlink.kernels.linear.scorer cimport Part, Scorer

cdef struct WordParts:  # what decides the parts that a word is the child in
    int head, sibling, grandparent, crossings
    bint outermost


@cython.final
cdef class MiraTrainer:
    """The attacher must read the learner's weights.

    A head of -1 in `gold` is missing, and the truth is then the best tree with the other heads.
    `scored` is `gold` with -1 also for the words whose mistakes cost nothing.
    """

    cdef TreeInference inference
    cdef Scorer scorer
    cdef Mira mira
    cdef const int[::1] gold, scored
    cdef vector[WordParts] truth, guess
    cdef vector[int] previous

    def __init__(self, TreeInference inference, Mira mira, gold, scored=None):
        self.inference, self.scorer, self.mira = inference, inference.scorer, mira
        self.gold, self.scored = gold, gold if scored is None else scored

    def train(self, const int[::1] order, int k, bint augment):
        """A MIRA step per sentence, against its k best trees. The loss is the wrong heads.

        With `augment`, the rivals are the trees with the highest score plus loss.
        """
        cdef int i, start, tree, found
        with nogil:
            for i in range(order.shape[0]):
                start = self.inference.bounds[order[i]]
                found = self.inference.search(
                    order[i], NULL, &self.scored[start] if augment else <const int*>NULL, k
                ) if self.complete_gold(order[i]) else 0
                for tree in range(found):
                    self.add_constraint(start, &self.inference.decoder.heads[tree * self.scorer.n])
                self.mira.step()

    def count_gold_features(self):
        cdef int sentence, m
        with nogil:
            for sentence in range(self.inference.bounds.shape[0] - 1):
                if self.complete_gold(sentence):
                    self.inference.load(sentence)
                    for m in range(1, self.scorer.n + 1):
                        self.list_parts(m, self.truth[m], WordParts(-1, -1, -1, 0, False), 1)
                    self.mira.count_features()

    cdef int complete_gold(self, int sentence) except -1 nogil:
        """Describes the truth, and returns whether there is one."""
        cdef int start = self.inference.bounds[sentence], m
        cdef int n = self.inference.bounds[sentence + 1] - start
        cdef const int* heads = &self.gold[start]
        for m in range(n):
            if heads[m] < 0:
                if not self.inference.search(sentence, heads, NULL, 1):
                    return False
                heads = self.inference.decoder.heads.data()
                break
        self.describe(heads, n, self.truth)
        return True

    cdef int add_constraint(self, int start, const int* rival) except -1 nogil:
        """Requires the truth to lead this tree by its loss."""
        cdef int n = self.scorer.n, m, word, loss = 0
        cdef float lead = 0
        for m in range(1, n + 1):
            word = start + m - 1
            if rival[m - 1] != self.truth[m].head:
                loss += self.scored[word] >= 0
                lead += (self.inference.prior(word, self.truth[m].head)
                         - self.inference.prior(word, rival[m - 1]))
        if not loss:
            return 0
        self.describe(rival, n, self.guess)
        for m in range(1, n + 1):
            self.list_parts(m, self.truth[m], self.guess[m], 1)
            self.list_parts(m, self.guess[m], self.truth[m], -1)
        return self.mira.require(loss - lead)

    cdef int describe(self, const int* heads, int n, vector[WordParts]& places) except -1 nogil:
        cdef int m, h, other, step
        places.resize(n + 1)
        for step in range(-1, 2, 2):  # each side's children, from the head outwards
            self.previous.assign(n + 1, 0)
            for other in range(n):
                m = 1 + other if step > 0 else n - other
                h = heads[m - 1]
                if (m - h) * step > 0:
                    places[m] = WordParts(h, self.previous[h] or h, heads[h - 1] if h else -1, 0, True)
                    places[self.previous[h]].outermost = False
                    self.previous[h] = m
        if self.inference.graph.has_crossings:
            for m in range(1, n + 1):
                for other in range(1, n + 1):
                    places[m].crossings += arcs_cross(heads[m - 1], m, heads[other - 1], other)
        return 0

    cdef int list_parts(self, int m, WordParts own, WordParts other, float sign) except -1 nogil:
        """Lists the features of the parts that word m has in one tree but not in the other."""
        cdef int h = own.head
        cdef bint moved = h != other.head
        if moved:
            self.list_part(Part(ARC, h, m, 0), sign)
        if moved or own.sibling != other.sibling:
            self.list_part(Part(SIBLING, h, m, own.sibling), sign)
        if own.outermost and (moved or not other.outermost):
            self.list_part(Part(OUTERMOST, h, m, 0), sign)
        if h and (moved or own.grandparent != other.grandparent):
            self.list_part(Part(GRANDPARENT, h, m, own.grandparent), sign)
        if own.crossings and (moved or own.crossings != other.crossings):
            self.list_part(Part(CROSSING, h, m, 0), sign * own.crossings)
        return 0

    cdef inline int list_part(self, Part part, float value) except -1 nogil:
        return self.scorer.list_features(part, value, &self.mira.features)
