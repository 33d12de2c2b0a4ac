"""For every arc, the score of the best projective tree that contains it, under arc scores alone.

This is an inside and an outside pass of the first-order algorithm of Eisner (1996), over all arcs.
A cell [w][i] is the span from word i to word i + w, so the spans of one width lie side by side and
are filled 16 at a time. That makes it several times cheaper than scoring the second-order parts
that it rules out.

    G[w][i]   = max(k)  R[k][i] + L[w - 1 - k][i + k + 1]     two half-trees face each other
    IR[w][i]  = G[w][i] + arc(i, i + w)                       IL has the arc the other way
    R[w][i]   = max(k)  IR[k][i] + R[w - k][i + k]            complete, with its head on the left
    L[w][i]   = max(k)  L[k][i] + IL[w - k][i + k]            complete, with its head on the right
    best      = max(r)  arc(root, r) + L[r][0] + R[n - 1 - r][r]

A cell's outside score is the best, over the right-hand sides above that use it, of the left-hand
side's outside score plus the other term. Scores are never positive, and sums saturate.
"""

cimport cython
from libc.stdint cimport int16_t
from libc.string cimport memset

from mstlink.kernels.common.simd cimport SPANS, max_plus

import numpy as np

cdef enum:
    CHARTS = 14


@cython.final
cdef class MaxMarginals:
    """Call `reset`, fill `arcs`, and call `run`. The results are then in `max_marginals`."""

    def of(self, arc):
        """From arc[h, m], each arc's max-marginal less the score of the best tree."""
        cdef int n = len(arc) - 1, best
        pairs = [(h, m) for h in range(n + 1) for m in range(1, n + 1) if h != m]
        self.reset(n)
        for h, m in pairs:
            self.arcs[self.index(h, m)] = arc[h, m]
        best = self.run()
        gaps = np.zeros_like(arc)
        for h, m in pairs:
            gaps[h, m] = self.max_marginals[self.index(h, m)] - best
        return gaps

    cdef int reset(self, int n) except -1 nogil:
        # A margin between rows lets a vector run over either end of the sentence.
        self.n = n
        self.stride = n + SPANS + 1
        self.size = n * self.stride
        if <int>self.cells.size() < CHARTS * self.size + 2 * SPANS:
            self.cells.resize(CHARTS * self.size + 2 * SPANS)
        memset(self.cells.data(), 0x80, sizeof(int16_t) * (CHARTS * self.size + 2 * SPANS))
        self.arcs = &self.cells[SPANS]
        self.max_marginals = self.arcs + 2 * self.size
        return 0

    cdef int run(self) noexcept nogil:
        """Returns the best tree's score."""
        cdef int n = self.n, row = self.stride, size = self.size, best = IMPOSSIBLE
        cdef int w, block, i, at, wider, before
        cdef int16_t* arcs = self.arcs
        # Like `arcs` and `max_marginals`, out_I has a rightward chart and then a leftward one.
        cdef int16_t* out_I = self.max_marginals + 2 * size
        cdef int16_t* G = out_I + 2 * size
        cdef int16_t* out_G = G + size
        cdef int16_t* R = out_G + size
        cdef int16_t* L = R + size
        cdef int16_t* IR = L + size
        cdef int16_t* IL = IR + size
        cdef int16_t* out_R = IL + size
        cdef int16_t* out_L = out_R + size
        for i in range(n):
            R[i] = L[i] = 0
        for w in range(1, n):
            for block in range((n - w - 1) // <int>SPANS + 1):
                i = block * <int>SPANS
                at = w * row + i
                max_plus(G + at, R + i, row, L + at - row + 1, 1 - row, w)
                max_plus(IR + at, G + at, 0, arcs + at, 0, 1)
                max_plus(IL + at, G + at, 0, arcs + size + at, 0, 1)
                max_plus(R + at, IR + row + i, row, R + at - row + 1, 1 - row, w)
                max_plus(L + at, L + i, row, IL + at, 1 - row, w)
        for i in range(n):
            at = (n - 1 - i) * row + i
            out_R[at] = max(<int>IMPOSSIBLE, arcs[i] + L[i * row])
            out_L[i * row] = max(<int>IMPOSSIBLE, arcs[i] + R[at])
            self.max_marginals[i] = max(<int>IMPOSSIBLE, out_R[at] + R[at])
            best = max(best, self.max_marginals[i])
        for w in range(n - 1, 0, -1):
            for block in range((n - w - 1) // <int>SPANS + 1):
                i = block * <int>SPANS
                at = w * row + i
                wider = n - 1 - w - i  # words after the first of these spans
                before = min(i + <int>SPANS, n - w) - 1  # words before the last of them
                max_plus(out_R + at, out_G + at + row, row, L + i + w + 1, row, wider)
                max_plus(out_R + at, out_R + at + row - 1, row - 1, IR + row + i - 1, row - 1,
                         before)
                max_plus(out_L + at, out_G + at + row - 1, row - 1, R + i - 1, row - 1, before)
                max_plus(out_L + at, out_L + at + row, row, IL + row + i + w, row, wider)
                max_plus(out_I + at, out_R + at, row, R + i + w, row, wider + 1)
                max_plus(out_I + size + at, out_L + at, row - 1, L + i, row - 1, before + 1)
                max_plus(out_G + at, out_I + at, size, arcs + at, size, 2)
                max_plus(self.max_marginals + at, out_I + at, 0, IR + at, 0, 1)
                max_plus(self.max_marginals + size + at, out_I + size + at, 0, IL + at, 0, 1)
        return best
