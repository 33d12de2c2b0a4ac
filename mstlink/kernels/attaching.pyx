"""Gives heads to a batch of sentences, or learns from their gold heads: score, decode, update."""

cimport cython
from libc.stdint cimport uint32_t
from libc.stdlib cimport abs
from libcpp.vector cimport vector

from mstlink.kernels.decoder cimport Decoder
from mstlink.kernels.graph cimport Arc, Graph, Offer, arcs_cross
from mstlink.kernels.mira cimport Mira
from mstlink.kernels.scorer cimport ARC, CROSSING, GRANDPARENT, OUTERMOST, SIBLING, Part, Scorer

import numpy as np

cdef float RESCUE = -12  # how far behind the pruner's best an arc that it dropped is taken to be

cdef struct Place:  # what decides the parts that a word is the child in
    int head, sibling, grandparent, crossings
    bint outermost


@cython.final
cdef class Attacher:
    """One thread's workspace. `candidates` is what `prune` returns, or None to allow every arc.

    `trust` times the pruner's score is added to each arc's.
    """

    cdef Scorer scorer
    cdef Graph graph
    cdef Decoder decoder
    cdef const uint32_t[:, ::1] words
    cdef const int[::1] bounds
    cdef const int[:, ::1] offered
    cdef const float[:, ::1] behind
    cdef bint pruned
    cdef float trust
    cdef vector[Place] truth, guess
    cdef vector[int] previous

    def __init__(self, Scorer scorer, bint projective, words, bounds, candidates, float trust):
        siblings = not (scorer.groups[<int>SIBLING].empty()
                        and scorer.groups[<int>OUTERMOST].empty())
        grandparents = not scorer.groups[<int>GRANDPARENT].empty()
        crossings = ((siblings or grandparents) and not projective
                     and not scorer.groups[<int>CROSSING].empty())
        self.scorer, self.graph = scorer, Graph(siblings, grandparents, crossings)
        self.decoder = Decoder(self.graph, projective)
        self.words, self.bounds, self.trust = words, bounds, trust
        self.pruned = candidates is not None
        if self.pruned:
            self.offered, self.behind = candidates

    def parse(self):
        """Every word's head."""
        head_array = np.empty(self.words.shape[0], np.int32)
        cdef int[::1] heads = head_array
        cdef int sentence, m, found
        with nogil:
            for sentence in range(self.bounds.shape[0] - 1):
                found = self.search(sentence, NULL, 1)
                for m in range(self.graph.n):  # only scores that overflow leave no tree
                    heads[self.bounds[sentence] + m] = self.decoder.heads[m] if found else m
        return head_array

    def score(self):
        """Scores every sentence's parts and decodes none, to time the two apart."""
        cdef int sentence
        with nogil:
            for sentence in range(self.bounds.shape[0] - 1):
                self.search(sentence, NULL, 0)

    def train(self, const int[::1] gold, const int[::1] order, Mira mira, int k, bint augment):
        """A MIRA step per sentence, against its k best trees. The loss is the wrong heads.

        With `augment`, the rivals are the trees with the highest score plus loss.
        """
        cdef int i, start, tree, found, m, loss
        cdef const int* rival
        cdef float lead
        with nogil:
            for i in range(order.shape[0]):
                start = self.bounds[order[i]]
                found = self.search(order[i], &gold[start] if augment else NULL, k)
                self.describe(&gold[start], self.truth)
                for tree in range(found):
                    rival, loss, lead = &self.decoder.heads[tree * self.graph.n], 0, 0
                    self.describe(rival, self.guess)
                    for m in range(1, self.graph.n + 1):
                        self.list_parts(m, self.truth[m], self.guess[m], 1, mira)
                        self.list_parts(m, self.guess[m], self.truth[m], -1, mira)
                        if rival[m - 1] != gold[start + m - 1]:
                            loss += 1
                            lead += (self.prior(start + m - 1, gold[start + m - 1])
                                     - self.prior(start + m - 1, rival[m - 1]))
                    if loss:
                        mira.require(loss - lead)
                mira.step()

    def count_gold_features(self, const int[::1] gold, Mira mira):
        cdef int sentence, start, m
        with nogil:
            for sentence in range(self.bounds.shape[0] - 1):
                start = self.bounds[sentence]
                self.scorer.load(&self.words[start, 0], self.bounds[sentence + 1] - start)
                self.describe(&gold[start], self.truth)
                for m in range(1, self.scorer.n + 1):
                    self.list_parts(m, self.truth[m], Place(-1, -1, -1, 0, False), 1, mira)
                mira.count_features()

    cdef int search(self, int sentence, const int* gold, int k) except -1 nogil:
        """Decodes one sentence, with a point for each arc that `gold`, if given, lacks."""
        cdef int start = self.bounds[sentence], n = self.bounds[sentence + 1] - start
        cdef int m, h, i, word, rescue, found = 0
        cdef Arc* arc
        self.scorer.load(&self.words[start, 0], n)
        # Candidates chosen word by word may hold no tree. Arcs from the root and from both
        # neighbours make sure of one, but they widen every span, so only a second try has them.
        for rescue in range(2):
            for m in range(1, n + 1):
                word = start + m - 1
                if self.pruned and not rescue:
                    for i in range(self.offered.shape[1]):
                        if self.offered[word, i] < 0:
                            break
                        self.graph.offers.push_back(
                            Offer(self.offered[word, i], m, self.trust * self.behind[word, i]))
                    continue
                for h in range(n + 1):
                    if h != m and (not self.pruned or h == 0 or abs(h - m) == 1
                                   or self.rank(word, h) >= 0):
                        self.graph.offers.push_back(Offer(h, m, self.prior(word, h)))
            self.graph.build(n)
            self.scorer.score_graph(self.graph, self.decoder.projective)
            if gold:
                for i in range(<int>self.graph.arcs.size()):
                    arc = &self.graph.arcs[i]
                    arc.score += arc.head != gold[arc.child - 1]
            found = self.decoder.decode(k) if k else 0
            if found or not k:
                break
        return found

    cdef int rank(self, int word, int head) noexcept nogil:
        cdef int i
        for i in range(self.offered.shape[1]):
            if self.offered[word, i] == head:
                return i
        return -1

    cdef float prior(self, int word, int head) noexcept nogil:
        if not self.pruned:
            return 0
        cdef int i = self.rank(word, head)
        return self.trust * (RESCUE if i < 0 else self.behind[word, i])

    cdef int describe(self, const int* heads, vector[Place]& places) except -1 nogil:
        cdef int n = self.scorer.n, m, h, other, step
        places.resize(n + 1)
        for step in range(-1, 2, 2):  # each side's children, from the head outwards
            self.previous.assign(n + 1, 0)
            for other in range(n):
                m = 1 + other if step > 0 else n - other
                h = heads[m - 1]
                if (m - h) * step > 0:
                    places[m] = Place(h, self.previous[h] or h, heads[h - 1] if h else -1, 0, True)
                    places[self.previous[h]].outermost = False
                    self.previous[h] = m
        if self.graph.has_crossings:
            for m in range(1, n + 1):
                for other in range(1, n + 1):
                    places[m].crossings += arcs_cross(heads[m - 1], m, heads[other - 1], other)
        return 0

    cdef int list_parts(self, int m, Place own, Place other, float sign, Mira mira) except -1 nogil:
        """Lists the features of the parts that word m has in one tree but not in the other."""
        cdef int h = own.head
        cdef bint moved = h != other.head
        if moved:
            self.scorer.list_features(Part(ARC, h, m, 0), sign, &mira.features)
        if moved or own.sibling != other.sibling:
            self.scorer.list_features(Part(SIBLING, h, m, own.sibling), sign, &mira.features)
        if own.outermost and (moved or not other.outermost):
            self.scorer.list_features(Part(OUTERMOST, h, m, 0), sign, &mira.features)
        if h and (moved or own.grandparent != other.grandparent):
            self.scorer.list_features(
                Part(GRANDPARENT, h, m, own.grandparent), sign, &mira.features)
        if own.crossings and (moved or own.crossings != other.crossings):
            self.scorer.list_features(
                Part(CROSSING, h, m, 0), sign * own.crossings, &mira.features)
        return 0
