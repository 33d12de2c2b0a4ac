"""Gives heads to a batch of sentences: offer arcs, score their parts, decode."""

cimport cython
from libc.stdlib cimport abs

from features.constants cimport CROSSING, GRANDPARENT, OUTERMOST, SIBLING
from mstlink.kernels.decoding.decoder cimport Decoder
from mstlink.kernels.decoding.graph cimport Arc, Graph, Offer
from mstlink.kernels.linear.scorer cimport Scorer

import numpy as np

cdef float RESCUE = -12  # how far behind the pruner's best an arc that it dropped is taken to be


@cython.final
cdef class TreeInference:
    """One thread's workspace. `candidates` is what `prune` returns, or None to allow every arc.

    `trust` times the pruner's score is added to each arc's.
    """

    def __init__(self, Scorer scorer, bint projective, words, bounds, candidates, float trust):
        siblings = not (scorer.groups[<int>SIBLING].empty()
                        and scorer.groups[<int>OUTERMOST].empty())
        grandparents = not scorer.groups[<int>GRANDPARENT].empty()
        crossings = ((siblings or grandparents) and not projective
                     and not scorer.groups[<int>CROSSING].empty())
        self.scorer, self.graph = scorer, Graph(siblings, grandparents, crossings)
        self.decoder = Decoder(self.graph, projective)
        self.fallback_decoder = Decoder(Graph(False, False, False), True)
        self.words, self.bounds, self.trust = words, bounds, trust
        self.pruned = candidates is not None
        if self.pruned:
            self.offered, self.behind = candidates

    def parse(self, const int[::1] held=None):
        """Every word's head. Those of `held` that are not -1 are kept, and must allow a tree."""
        head_array = np.empty(self.words.shape[0], np.int32)
        cdef int[::1] heads = head_array
        cdef int sentence, start, m, found
        with nogil:
            for sentence in range(self.bounds.shape[0] - 1):
                start = self.bounds[sentence]
                found = self.search(
                    sentence, <const int*>NULL if held is None else &held[start], NULL, 1)
                for m in range(self.graph.n):  # only scores that overflow leave no tree
                    heads[start + m] = self.decoder.heads[m] if found else m
        return head_array

    def score(self):
        """Scores every sentence's parts and decodes none, to time the two apart."""
        cdef int sentence
        with nogil:
            for sentence in range(self.bounds.shape[0] - 1):
                self.build_graph(self.graph, self.load(sentence), CANDIDATES, NULL, NULL)
                self.scorer.score_graph(self.graph, self.decoder.projective)

    cdef int load(self, int sentence) except -1 nogil:
        """Returns the sentence's first word."""
        cdef int start = self.bounds[sentence]
        self.scorer.load(&self.words[start, 0], self.bounds[sentence + 1] - start)
        return start

    cdef int search(self, int sentence, const int* held, const int* gold, int k) except -1 nogil:
        """Decodes one sentence, with a point for each arc that goes against `gold`, if given."""
        cdef int start = self.load(sentence), i, breadth, found
        cdef Arc* arc
        # Candidates chosen word by word may hold no tree. Arcs from the root and from both
        # neighbours make sure of one, but they widen every span, so only a second try has them.
        for breadth in range(<int>CANDIDATES, <int>NEIGHBOURS + 1):
            self.build_graph(self.graph, start, <Breadth>breadth, held, NULL)
            self.scorer.score_graph(self.graph, self.decoder.projective)
            if gold:
                for i in range(<int>self.graph.arcs.size()):
                    arc = &self.graph.arcs[i]
                    arc.score += gold[arc.child - 1] >= 0 and arc.head != gold[arc.child - 1]
            found = self.decoder.decode(k)
            if found:
                return found
        return self.search_anywhere(start, held) if held else 0

    cdef int search_anywhere(self, int start, const int* held) except -1 nogil:
        """Finds a tree for held heads that the candidates cannot complete.

        Second-order search over every arc is too dear. So a scout takes every arc at first order,
        crossing only if it must, and the full search starts from the scout's tree.
        """
        self.build_graph(self.fallback_decoder.graph, start, EVERY_HEAD, held, NULL)
        self.scorer.score_graph(self.fallback_decoder.graph, False)
        self.fallback_decoder.projective = True
        if not self.fallback_decoder.decode(1):
            self.fallback_decoder.projective = False
            if not self.fallback_decoder.decode(1):
                return 0
        self.build_graph(self.graph, start, NEIGHBOURS, held, self.fallback_decoder.heads.data())
        self.scorer.score_graph(self.graph, False)
        if self.fallback_decoder.projective:
            return self.decoder.decode(1)
        return self.decoder.improve(self.fallback_decoder.heads.data())

    cdef int build_graph(self, Graph graph, int start, Breadth breadth, const int* held,
                         const int* also) except -1 nogil:
        """Builds the graph of the loaded sentence. `also` is a tree whose arcs it must have."""
        cdef int n = self.scorer.n, m, h, i, word
        for m in range(1, n + 1):
            word = start + m - 1
            if held and held[m - 1] >= 0:
                graph.offers.push_back(Offer(held[m - 1], m, 0))
            elif self.pruned and breadth == CANDIDATES and not also:
                for i in range(self.offered.shape[1]):
                    if self.offered[word, i] < 0:
                        break
                    graph.offers.push_back(
                        Offer(self.offered[word, i], m, self.trust * self.behind[word, i]))
            else:
                for h in range(n + 1):
                    if h != m and (not self.pruned or breadth == EVERY_HEAD
                                   or (breadth == NEIGHBOURS and (h == 0 or abs(h - m) == 1))
                                   or (also and also[m - 1] == h) or self.rank(word, h) >= 0):
                        graph.offers.push_back(Offer(h, m, self.prior(word, h)))
        return graph.build(n)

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
