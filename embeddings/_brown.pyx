"""Brown clustering (Brown et al. 1992): greedy merges that lose the least mutual information.

Words enter a window of clusters from the commonest down, and each entry is followed by one merge
(Liang 2005). With n[a, b] the count of cluster a before b, and u[a] the count of a,

    quality = sum(a, b in the window)  n[a, b] * log(n[a, b] / (u[a] * u[b]))

Write F(x) = x log x and G(x, y) = F(x + y) - F(x) - F(y). Merging a and b changes it by

    gain(a, b) = shared(a, b) + inner(a, b) - (m[a] + m[b]) * log(u[a] + u[b])
                                            + m[a] * log(u[a]) + m[b] * log(u[b])
    shared(a, b) = sum(c)  G(n[a, c], n[b, c]) + G(n[c, a], n[c, b])

where m[a] is the sum of a's row and column, and `inner` corrects the terms in which c is a or b.
G is 0 where either count is, and a rare word has few neighbours. So `shared` is kept up to date
count by count, and a word costs its neighbours times the window, not the window squared in logs.
"""

cimport cython
from libc.math cimport INFINITY, log
from libc.stdint cimport int64_t

import numpy as np

cdef enum:
    F_TABLE_SIZE = 1 << 14

cdef double[F_TABLE_SIZE] F_TABLE
for x in range(F_TABLE_SIZE):
    F_TABLE[x] = x * log(x) if x else 0


cdef inline double F(int64_t x) noexcept nogil:
    return F_TABLE[x] if x < F_TABLE_SIZE else x * log(x)


cdef inline double G(int64_t x, int64_t y) noexcept nogil:
    return F(x + y) - F(x) - F(y)


@cython.final
cdef class Window:
    """Clusters lie in numbered slots. Tables over pairs of slots use only [a, b] with a < b."""

    cdef int size
    cdef int64_t[:, ::1] after, before  # n[a, b] as after[a, b] and as before[b, a]
    cdef int64_t[::1] u, m  # u is 0 for a free slot
    cdef double[::1] m_log_u
    cdef double[:, ::1] pair_gain, inner, log_u  # shared + inner; inner; log(u[a] + u[b])

    def __init__(self, int size):
        self.size = size
        self.m_log_u = np.zeros(size)
        self.after, self.before = np.zeros((2, size, size), np.int64)
        self.u, self.m = np.zeros((2, size), np.int64)
        self.pair_gain, self.inner, self.log_u = np.zeros((3, size, size))

    def add(self, int slot, int64_t count, const int64_t[::1] after, const int64_t[::1] before):
        """Puts a word in a free slot, with how often each slot comes after it and before it."""
        cdef int c
        with nogil:
            self.u[slot] = count
            for c in range(self.size):
                self.add_to_count(slot, c, after[c])
                if c != slot:
                    self.add_to_count(c, slot, before[c])
            self.refresh(slot)

    def merge_best(self):
        """Merges the best pair of clusters. Returns the slot kept and the slot freed."""
        cdef int a, b, c, kept = -1, freed = -1
        cdef int64_t count
        cdef double best = -INFINITY, gain
        with nogil:
            for a in range(self.size):
                self.m_log_u[a] = self.m[a] * log(self.u[a]) if self.u[a] else -INFINITY
            for a in range(self.size):
                if not self.u[a]:
                    continue
                for b in range(a + 1, self.size):
                    gain = (self.pair_gain[a, b] - (self.m[a] + self.m[b]) * self.log_u[a, b]
                            + self.m_log_u[a] + self.m_log_u[b])
                    if gain > best:
                        best, kept, freed = gain, a, b
            if self.u[kept] < self.u[freed]:  # the rarer has fewer counts to move
                kept, freed = freed, kept
            for c in range(self.size):
                count = self.after[freed, c]
                self.add_to_count(freed, c, -count)
                self.add_to_count(kept, kept if c == freed else c, count)
            for c in range(self.size):
                count = self.after[c, freed]
                self.add_to_count(c, freed, -count)
                self.add_to_count(c, kept, count)
            self.u[kept] += self.u[freed]
            self.u[freed] = 0
            self.refresh(kept)
        return kept, freed

    cdef void add_to_count(self, int a, int c, int64_t delta) noexcept nogil:
        cdef int64_t old = self.after[a, c]
        if delta:
            self.update_shared(a, &self.before[c, 0], old, old + delta)
            self.update_shared(c, &self.after[a, 0], old, old + delta)
            self.after[a, c] = self.before[c, a] = old + delta
            self.m[a] += delta
            self.m[c] += delta

    cdef void update_shared(
        self, int a, const int64_t* others, int64_t old, int64_t new
    ) noexcept nogil:
        """Changes G(old, others[b]) to G(new, others[b]) in shared(a, b), for every b."""
        cdef double f_change = F(new) - F(old)
        cdef int b
        for b in range(self.size):
            if others[b] and b != a:
                self.pair_gain[min(a, b), max(a, b)] += (
                    F(new + others[b]) - F(old + others[b]) - f_change
                )

    cdef void refresh(self, int slot) noexcept nogil:
        """Recomputes the terms that depend only on the counts within a pair."""
        cdef int other, a, b
        cdef int64_t aa, ab, ba, bb
        cdef double inner
        for other in range(self.size):
            a, b = min(slot, other), max(slot, other)
            aa, ab, ba, bb = self.after[a, a], self.after[a, b], self.after[b, a], self.after[b, b]
            inner = G(aa + ab, ba + bb) - G(aa, ba) - G(ab, bb)
            self.pair_gain[a, b] += inner - self.inner[a, b]
            self.inner[a, b] = inner
            self.log_u[a, b] = log(self.u[a] + self.u[b])
