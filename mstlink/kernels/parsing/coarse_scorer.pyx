"""The pruner's first pass, which is all that looks at every pair of words.

Its features see one word in full, and of the other only its tag or its distance. So their weights
are summed once per word, into a profile, and a pair costs six reads whatever the templates:

    arc(h, m) = as_child[m][tag(h), side] + as_child[m][distance]
              + as_head[h][tag(m), side]  + as_head[h][distance]
              + pair[tag(m), tag(h)][distance] + pair[tag(m), tag(h)][side, crowd]

The crowd is how many words between the two have h's tag, and how many are punctuation: 0, 1, 2+.
"""

cimport cython
from libc.stdint cimport int8_t, uint32_t
from libc.string cimport memset
from libcpp.vector cimport vector

from features.constants cimport DISTANCES, PAIR_WIDTH, ROOT_VALUE, distance_bin
from mstlink.kernels.common.padded_sentence cimport PaddedSentence
from mstlink.kernels.linear.mira cimport Feature
from mstlink.kernels.common.simd cimport add_rows

cdef enum:
    TAG, MARK  # the first two attributes


cdef inline int crowd_of(int side, int marks, int like) noexcept nogil:
    return DISTANCES + 9 * side + 3 * min(marks, 2) + min(like, 2)


@cython.final
cdef class CoarseScorer:
    """One thread's workspace for a `stages.pruner.CoarseModel` and its weights."""

    def __init__(self, profiles, weights):
        self.sentence, self.w = PaddedSentence(profiles.program), weights.values
        self.shift, self.tags, self.width = 32 - profiles.bits, profiles.tags, profiles.width
        self.counts = [len(profiles.as_child), len(profiles.as_head)]
        self.lanes, self.pairs_at = len(profiles.program.seeds), (1 << profiles.bits) + self.width
        if self.w.shape[0] != self.pairs_at + PAIR_WIDTH * self.tags * self.tags:
            raise ValueError("the weights do not fit the templates")
        self.seen.resize(self.tags)

    cdef int load(self, const uint32_t* words, int n) except -1 nogil:
        cdef int i, t, shift = self.shift
        cdef uint32_t* slots
        cdef int* profile
        self.n = n
        self.sentence.load(words, n, ROOT_VALUE)
        if <int>self.tag.size() <= n:
            self.slots.resize((n + 1) * self.lanes)
            self.profiles.resize((n + 1) * 2 * self.width)
            self.tag.resize(n + 1)
            self.marks.resize(n + 1)
        for i in range(n + 1):
            self.tag[i] = self.sentence.word(i)[<int>TAG] if i else 0
            self.marks[i] = self.sentence.word(i)[<int>MARK] != 0
            slots = &self.slots[i * self.lanes]
            self.sentence.hash(i, slots)
            for t in range(self.lanes):
                slots[t] >>= shift
        for i in range(n + 1):
            slots, profile = &self.slots[i * self.lanes], &self.profiles[2 * i * self.width]
            add_rows(&self.w[0], slots, self.counts[0], self.width, profile)
            add_rows(&self.w[0], slots + self.counts[0], self.counts[1], self.width,
                     profile + self.width)
        return 0

    cdef void score_heads(self, int m, int* scores) noexcept nogil:
        """Scores every head of m but m itself, walking outwards so that crowds are running sums."""
        cdef int width = self.width, own = self.tag[m], side, h, tag, distance, marks, crowd, step
        cdef const int* as_child = &self.profiles[2 * m * width]
        cdef const int* as_head
        cdef const int8_t* pairs = &self.w[self.pairs_at + PAIR_WIDTH * self.tags * own]
        cdef int* seen = self.seen.data()
        for side in range(2):
            memset(seen, 0, sizeof(int) * self.tags)
            marks, step = 0, 1 - 2 * side
            h = m + step
            while 0 <= h <= self.n:
                tag, distance = self.tag[h], distance_bin(h, m)
                crowd = crowd_of(side, marks, seen[tag])
                as_head = &self.profiles[(2 * h + 1) * width]
                scores[h] = (as_child[DISTANCES + 2 * tag + side] + as_child[distance]
                             + as_head[DISTANCES + 2 * own + side] + as_head[distance]
                             + pairs[PAIR_WIDTH * tag + distance] + pairs[PAIR_WIDTH * tag + crowd])
                seen[tag] += 1
                marks += self.marks[h]
                h += step

    cdef int list_features(self, int h, int m, float value, vector[Feature]* out) except -1 nogil:
        cdef int distance = distance_bin(h, m), side = m > h, marks = 0, like = 0, t, word, other
        for word in range(min(h, m) + 1, max(h, m)):
            marks += self.marks[word]
            like += self.tag[word] == self.tag[h]
        cdef uint32_t slot = self.pairs_at + PAIR_WIDTH * (self.tags * self.tag[m] + self.tag[h])
        out.push_back(Feature(slot + distance, value, 1))
        out.push_back(Feature(slot + crowd_of(side, marks, like), value, 1))
        for t in range(self.counts[0] + self.counts[1]):
            word, other = (m, h) if t < self.counts[0] else (h, m)
            slot = self.slots[word * self.lanes + t]
            out.push_back(Feature(slot + distance, value, 1))
            out.push_back(Feature(slot + DISTANCES + 2 * self.tag[other] + side, value, 1))
        return 0
