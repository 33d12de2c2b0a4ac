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
side's outside score plus the other term. Scores are never positive.

Cells have 16 bits, and sums saturate. In a long sentence with no good tree, even the best tree
could saturate, and all arcs would tie. The chart is then filled again in a coarser unit.
"""

cimport cython
from libc.stdint cimport int16_t
from libc.string cimport memset

from mstlink.kernels.common.simd cimport SPANS, max_plus

import numpy as np

cdef enum:  # the charts, in their order in `cells`
    RIGHT_ARCS, LEFT_ARCS, RIGHT_MARGINALS, LEFT_MARGINALS
    INSIDE_G, INSIDE_R, INSIDE_L, INSIDE_IR, INSIDE_IL
    OUTSIDE_G, OUTSIDE_R, OUTSIDE_L, OUTSIDE_IR, OUTSIDE_IL
    CHARTS

cdef enum:
    HEADROOM = 2048  # gaps up to this size never saturate
    UNIT_STEP = 4
    MAX_UNIT = 256  # in which 250 arcs of any score fit


@cython.final
cdef class MaxMarginals:
    """Call `reset`, fill `arcs`, and call `run`. Then `gap` gives the results."""

    def of(self, arc):
        """From arc[h, m], each arc's max-marginal less the score of the best tree."""
        cdef int n = len(arc) - 1
        pairs = [(h, m) for h in range(n + 1) for m in range(1, n + 1) if h != m]
        self.reset(n)
        for h, m in pairs:
            self.arcs[self.index(h, m)] = arc[h, m]
        self.run()
        gaps = np.zeros_like(arc)
        for h, m in pairs:
            gaps[h, m] = self.gap(h, m)
        return gaps

    cdef int reset(self, int n) except -1 nogil:
        # A margin between rows lets a vector run over either end of the sentence.
        self.n = n
        self.unit = 1
        self.stride = n + SPANS + 1
        self.size = n * self.stride
        if <int>self.cells.size() < CHARTS * self.size + 2 * SPANS:
            self.cells.resize(CHARTS * self.size + 2 * SPANS)
        memset(self.cells.data(), 0x80, sizeof(int16_t) * (CHARTS * self.size + 2 * SPANS))
        self.arcs = &self.cells[SPANS]
        self.max_marginals = self.arcs + RIGHT_MARGINALS * self.size
        return 0

    cdef void run(self) noexcept nogil:
        self.fill_inside()
        while self.best < <int>IMPOSSIBLE + <int>HEADROOM and self.unit < MAX_UNIT:
            self.coarsen()
            self.fill_inside()
        self.fill_outside()

    cdef void coarsen(self) noexcept nogil:
        """Rounds the arcs' scores to a larger unit, and empties the other charts."""
        cdef int i
        self.unit *= UNIT_STEP
        for i in range(2 * self.size):
            if self.arcs[i] != IMPOSSIBLE:
                self.arcs[i] = -((<int>UNIT_STEP // 2 - self.arcs[i]) // <int>UNIT_STEP)
        memset(self.max_marginals, 0x80,
               sizeof(int16_t) * ((CHARTS - RIGHT_MARGINALS) * self.size + SPANS))

    cdef void fill_inside(self) noexcept nogil:
        """Also finds the best tree's score, and the max-marginals of the arcs from the root."""
        cdef int n = self.n, row = self.stride, size = self.size, w, block, i, at
        cdef int16_t* arcs = self.arcs
        cdef int16_t* G = arcs + INSIDE_G * size
        cdef int16_t* R = arcs + INSIDE_R * size
        cdef int16_t* L = arcs + INSIDE_L * size
        cdef int16_t* IR = arcs + INSIDE_IR * size
        cdef int16_t* IL = arcs + INSIDE_IL * size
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
        self.best = IMPOSSIBLE
        for i in range(n):
            at = (n - 1 - i) * row + i
            self.max_marginals[i] = max(<int>IMPOSSIBLE, arcs[i] + L[i * row] + R[at])
            self.best = max(self.best, self.max_marginals[i])

    cdef void fill_outside(self) noexcept nogil:
        cdef int n = self.n, row = self.stride, size = self.size, w, block, i, at, wider, before
        cdef int16_t* arcs = self.arcs
        cdef int16_t* R = arcs + INSIDE_R * size
        cdef int16_t* L = arcs + INSIDE_L * size
        cdef int16_t* IR = arcs + INSIDE_IR * size
        cdef int16_t* IL = arcs + INSIDE_IL * size
        cdef int16_t* out_I = arcs + OUTSIDE_IR * size
        cdef int16_t* out_G = arcs + OUTSIDE_G * size
        cdef int16_t* out_R = arcs + OUTSIDE_R * size
        cdef int16_t* out_L = arcs + OUTSIDE_L * size
        for i in range(n):
            at = (n - 1 - i) * row + i
            out_R[at] = max(<int>IMPOSSIBLE, arcs[i] + L[i * row])
            out_L[i * row] = max(<int>IMPOSSIBLE, arcs[i] + R[at])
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
