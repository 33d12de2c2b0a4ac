"""Gives heads to a batch of sentences: list candidate arcs, score their parts, decode."""

cimport cython
from libc.stdlib cimport abs

from features.constants cimport CROSSING, GRANDPARENT, OUTERMOST, SIBLING
from mstlink.kernels.decoding.decoder cimport Decoder
from mstlink.kernels.decoding.graph cimport Arc, Graph, Candidate
from mstlink.kernels.linear.scorer cimport Scorer

import numpy as np

# The pruner's score, relative to the word's best arc, that is assumed for an arc that it dropped.
cdef float PRUNED_ARC_SCORE = -12
cdef float CHANGE_PENALTY = 1e3  # for a head that is to be given up only if no tree has it


cdef void penalise_changes(Graph graph, const int* heads) noexcept nogil:
    """Lowers each arc that would change a word's head. A head of -1 may change freely."""
    cdef int a
    cdef Arc* arc
    for a in range(<int>graph.arcs.size()):
        arc = &graph.arcs[a]
        if heads[arc.child - 1] >= 0 and arc.head != heads[arc.child - 1]:
            arc.score -= CHANGE_PENALTY


@cython.final
cdef class TreeInference:
    """One thread's workspace. `candidates` is what `prune` returns, or None to allow every arc.

    `pruner_weight` times the pruner's score is added to each arc's.
    """

    def __init__(self, Scorer scorer, bint projective, words, bounds, candidates,
                 float pruner_weight):
        siblings = not (scorer.groups[<int>SIBLING].empty()
                        and scorer.groups[<int>OUTERMOST].empty())
        grandparents = not scorer.groups[<int>GRANDPARENT].empty()
        crossings = ((siblings or grandparents) and not projective
                     and not scorer.groups[<int>CROSSING].empty())
        self.scorer = scorer
        self.graph = Graph(siblings, grandparents, crossings)
        self.decoder = Decoder(self.graph, projective)
        self.fallback_decoder = Decoder(Graph(False, False, False), True)
        self.words = words
        self.bounds = bounds
        self.pruner_weight = pruner_weight
        self.pruned = candidates is not None
        if self.pruned:
            self.candidate_heads, self.relative_scores = candidates

    def parse(self, const int[::1] fixed_heads=None):
        """Every word's head. `fixed_heads` other than -1 are kept, and must allow a tree."""
        head_array = np.empty(self.words.shape[0], np.int32)
        cdef int[::1] heads = head_array
        cdef int sentence, start, m, n_trees
        cdef const int* fixed = NULL
        with nogil:
            for sentence in range(self.bounds.shape[0] - 1):
                start = self.bounds[sentence]
                if fixed_heads is not None:
                    fixed = &fixed_heads[start]
                n_trees = self.search(sentence, fixed, NULL, 1)
                for m in range(self.graph.n):  # only scores that overflow leave no tree
                    heads[start + m] = self.decoder.heads[m] if n_trees else m
        return head_array

    def best_trees(self, int sentence, int k, const int[::1] fixed_heads=None):
        """The scores of up to k trees for one sentence, best first, and a row of heads for each."""
        cdef int start = self.bounds[sentence], n = self.bounds[sentence + 1] - start, i, m, n_trees
        cdef const int* fixed = &fixed_heads[start] if fixed_heads is not None else NULL
        score_array, head_array = np.empty(k, np.float32), np.empty((k, n), np.int32)
        cdef float[::1] scores = score_array
        cdef int[:, ::1] heads = head_array
        with nogil:
            n_trees = self.search(sentence, fixed, NULL, k)
            for i in range(n_trees):
                self.decoder.hill_climber.set_tree(&self.decoder.heads[i * n])
                scores[i] = self.decoder.hill_climber.tree_score()
                for m in range(n):
                    heads[i, m] = self.decoder.heads[i * n + m]
        return score_array[:n_trees], head_array[:n_trees]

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

    cdef int search(self, int sentence, const int* fixed_heads, const int* gold,
                    int k) except -1 nogil:
        """Decodes one sentence. If `gold` is given, each arc that contradicts it gains 1."""
        cdef int start = self.load(sentence), i, breadth, n_trees
        cdef Arc* arc
        # Candidates chosen word by word may contain no tree. Arcs from the root and from both
        # neighbours make sure of one, but they widen every span, so only a second try has them.
        for breadth in range(<int>CANDIDATES, <int>NEIGHBOURS + 1):
            self.build_graph(self.graph, start, <Breadth>breadth, fixed_heads, NULL)
            self.scorer.score_graph(self.graph, self.decoder.projective)
            if gold:
                for i in range(<int>self.graph.arcs.size()):
                    arc = &self.graph.arcs[i]
                    arc.score += gold[arc.child - 1] >= 0 and arc.head != gold[arc.child - 1]
            n_trees = self.decoder.decode(k)
            if n_trees:
                return n_trees
        if fixed_heads:
            return self.search_all_arcs(start, fixed_heads)
        return 0

    cdef int search_all_arcs(self, int start, const int* fixed_heads) except -1 nogil:
        """Finds a tree for fixed heads that the candidates cannot complete.

        Second-order search over every arc is too slow. So a first-order search takes every arc,
        and the full search adds the arcs of the projective tree that it finds to the candidates.
        """
        self.build_graph(self.fallback_decoder.graph, start, EVERY_HEAD, fixed_heads, NULL)
        self.scorer.score_graph(self.fallback_decoder.graph, False)
        self.fallback_decoder.projective = True
        if not self.fallback_decoder.decode(1):
            return self.search_crossing(start, fixed_heads)
        self.build_graph(self.graph, start, NEIGHBOURS, fixed_heads,
                         self.fallback_decoder.heads.data())
        self.scorer.score_graph(self.graph, False)
        return self.decoder.decode(1)

    cdef int search_crossing(self, int start, const int* fixed_heads) except -1 nogil:
        """Finds a tree for fixed heads that no projective tree has.

        The full search finds the best tree with as many of them as possible, and the rest are then
        put in. That may close a cycle, so Chu-Liu-Edmonds finds the tree that changes fewest other
        heads. Hill-climbing starts from that. The fallback decoder's graph must be scored already.
        """
        cdef int breadth
        for breadth in range(<int>CANDIDATES, <int>NEIGHBOURS + 1):
            self.build_graph(self.graph, start, <Breadth>breadth, NULL, fixed_heads)
            self.scorer.score_graph(self.graph, False)
            penalise_changes(self.graph, fixed_heads)
            if self.decoder.decode(1):
                break
        else:
            return 0
        penalise_changes(self.fallback_decoder.graph, self.decoder.heads.data())
        self.fallback_decoder.projective = False
        if not self.fallback_decoder.decode(1):
            return 0
        self.build_graph(self.graph, start, CANDIDATES, fixed_heads,
                         self.fallback_decoder.heads.data())
        self.scorer.score_graph(self.graph, False)
        return self.decoder.climb_from(self.fallback_decoder.heads.data())

    cdef int build_graph(self, Graph graph, int start, Breadth breadth, const int* fixed_heads,
                         const int* extra_heads) except -1 nogil:
        """Builds the loaded sentence's graph, including the arcs of any `extra_heads`."""
        cdef int n = self.scorer.n, m, h, i, word
        for m in range(1, n + 1):
            word = start + m - 1
            if fixed_heads and fixed_heads[m - 1] >= 0:
                graph.candidates.push_back(Candidate(fixed_heads[m - 1], m, 0))
            elif self.pruned and breadth == CANDIDATES and not extra_heads:
                for i in range(self.candidate_heads.shape[1]):
                    if self.candidate_heads[word, i] < 0:
                        break
                    graph.candidates.push_back(Candidate(
                        self.candidate_heads[word, i], m,
                        self.pruner_weight * self.relative_scores[word, i]))
            else:
                for h in range(n + 1):
                    if h != m and (not self.pruned or breadth == EVERY_HEAD
                                   or (breadth == NEIGHBOURS and (h == 0 or abs(h - m) == 1))
                                   or (extra_heads and extra_heads[m - 1] == h)
                                   or self.rank(word, h) >= 0):
                        graph.candidates.push_back(Candidate(h, m, self.prior(word, h)))
        return graph.build(n)

    cdef int rank(self, int word, int head) noexcept nogil:
        """A head's place among the word's candidates, or -1."""
        cdef int i
        for i in range(self.candidate_heads.shape[1]):
            if self.candidate_heads[word, i] == head:
                return i
        return -1

    cdef float prior(self, int word, int head) noexcept nogil:
        """What the pruner adds to an arc's score."""
        if not self.pruned:
            return 0
        cdef int i = self.rank(word, head)
        return self.pruner_weight * (PRUNED_ARC_SCORE if i < 0 else self.relative_scores[word, i])
