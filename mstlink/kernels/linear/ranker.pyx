"""Picks the best of each word's candidates, such as its possible lemmas.

Unlike a class, a candidate has attributes of its own, which templates join to those of the words:

    score(word, candidate) = sum over templates t of w[slot(hash_t(word) + hash_t(candidate))]
"""

cimport cython
from libc.limits cimport INT_MIN
from libc.stdint cimport int8_t, uint8_t, uint32_t
from libcpp.vector cimport vector

from features.constants cimport BEFORE_VALUE
from mstlink.kernels.common.padded_sentence cimport PaddedSentence
from mstlink.kernels.linear.mira cimport Feature, Mira

import numpy as np


def merge_lists(const int[:, ::1] list_ids, const int[::1] list_bounds, const int[::1] list_items,
                int limit):
    """For each row of list numbers, the first `limit` distinct items of those lists; -1 is no list.

    Returns all the rows' items, and their bounds.
    """
    bound_array = np.zeros(list_ids.shape[0] + 1, np.int32)
    item_array = np.empty(list_ids.shape[0] * limit, np.int32)
    cdef int[::1] bounds = bound_array, items = item_array
    cdef int row, column, list_id, i, earlier, size = 0
    with nogil:
        for row in range(list_ids.shape[0]):
            for column in range(list_ids.shape[1]):
                list_id = list_ids[row, column]
                if list_id < 0:
                    continue
                for i in range(list_bounds[list_id], list_bounds[list_id + 1]):
                    earlier = bounds[row]
                    while earlier < size and items[earlier] != list_items[i]:
                        earlier += 1
                    if earlier == size and size - bounds[row] < limit:
                        items[size] = list_items[i]
                        size += 1
            bounds[row + 1] = size
    return item_array[:size], bound_array


@cython.final
cdef class CandidateRanker:
    """One thread's workspace for a `stages.common.ranker.Ranker` and a batch of words.

    The candidates of word i are the rows from `candidate_bounds[i]` to `candidate_bounds[i + 1]`.
    """

    cdef PaddedSentence sentence, rivals
    cdef const int8_t[::1] w
    cdef const uint32_t[:, ::1] words, candidates
    cdef const int[::1] bounds, candidate_bounds
    cdef int shift, n_templates
    cdef vector[uint32_t] word_hashes, slots

    def __init__(self, ranker, weights, words, bounds, candidates, candidate_bounds):
        self.sentence = PaddedSentence(ranker.programs["w"])
        self.rivals = PaddedSentence(ranker.programs["c"])
        self.w = weights.values
        self.words, self.bounds = words, bounds
        self.candidates, self.candidate_bounds = candidates, candidate_bounds
        self.shift = 32 - ranker.bits
        self.n_templates = len(ranker.templates)
        self.word_hashes.resize(len(ranker.programs["w"].seeds))
        self.slots.resize(self.word_hashes.size())

    def predict(self):
        """The row of each word's best candidate, or -1 if it has none."""
        best_array = np.full(self.words.shape[0], -1, np.int32)
        cdef int[::1] best = best_array
        cdef int sentence, word, row, score, highest
        with nogil:
            for sentence in range(self.bounds.shape[0] - 1):
                self.load_sentence(sentence)
                for word in range(self.bounds[sentence], self.bounds[sentence + 1]):
                    highest = INT_MIN
                    self.load_word(sentence, word)
                    for row in range(self.candidate_bounds[word], self.candidate_bounds[word + 1]):
                        score = self.score(word, row)
                        if score > highest:
                            best[word], highest = row, score
        return best_array

    def train(self, const uint8_t[::1] is_gold, const int[::1] order, Mira mira):
        """For each word, a MIRA step that puts its best gold candidate above the best other one."""
        cdef int i, sentence, word, row, score
        cdef int[2] best, highest  # of the other candidates, and of the gold ones
        with nogil:
            for i in range(order.shape[0]):
                sentence = order[i]
                self.load_sentence(sentence)
                for word in range(self.bounds[sentence], self.bounds[sentence + 1]):
                    highest[0] = highest[1] = INT_MIN
                    self.load_word(sentence, word)
                    for row in range(self.candidate_bounds[word], self.candidate_bounds[word + 1]):
                        score = self.score(word, row)
                        if score > highest[is_gold[row]]:
                            best[is_gold[row]], highest[is_gold[row]] = row, score
                    if highest[0] > INT_MIN and highest[1] > INT_MIN:
                        self.list_features(word, best[1], 1, mira)
                        self.list_features(word, best[0], -1, mira)
                        mira.add_constraint(1)
                        mira.step()

    cdef int load_sentence(self, int sentence) except -1 nogil:
        cdef int start = self.bounds[sentence]
        return self.sentence.load(&self.words[start, 0], self.bounds[sentence + 1] - start,
                                  BEFORE_VALUE)

    cdef int load_word(self, int sentence, int word) except -1 nogil:
        cdef int first = self.candidate_bounds[word]
        cdef int count = self.candidate_bounds[word + 1] - first
        if count:
            self.sentence.hash(word - self.bounds[sentence] + 1, self.word_hashes.data())
            self.rivals.load(&self.candidates[first, 0], count, BEFORE_VALUE)
        return 0

    cdef int score(self, int word, int row) noexcept nogil:
        """Also leaves the candidate's features in `slots`."""
        cdef int t, total = 0
        self.rivals.hash(row - self.candidate_bounds[word] + 1, self.slots.data())
        for t in range(self.n_templates):
            self.slots[t] = (self.slots[t] + self.word_hashes[t]) >> self.shift
            total += self.w[self.slots[t]]
        return total

    cdef int list_features(self, int word, int row, float sign, Mira mira) except -1 nogil:
        cdef int t
        self.score(word, row)
        for t in range(self.n_templates):
            mira.features.push_back(Feature(self.slots[t], sign, 1))
        return 0
