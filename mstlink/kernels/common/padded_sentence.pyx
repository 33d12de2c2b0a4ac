"""One sentence's attributes with a margin, so that templates can look past its ends."""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memcpy
from libcpp.algorithm cimport fill

from features.constants cimport AFTER_VALUE, BEFORE_VALUE, MAX_OFFSET, NOBODY_VALUE


@cython.final
cdef class PaddedSentence:
    """Words stand at positions 1 to n. `hash` runs a `features.program.Program` on one of them."""

    def __init__(self, program):
        self.width = program.width
        self.seeds = program.seeds
        self.depths = program.depths
        self.offsets = program.offsets
        self.multipliers = program.multipliers

    cdef int load(self, const uint32_t* words, int n, uint32_t first) except -1 nogil:
        """Copies in a sentence, with `first` at position 0.

        Position n + 2 * MAX_OFFSET + 1 stands for a missing word: it and every position that a
        template can see from it have NOBODY_VALUE.
        """
        self.values.resize((n + 4 * MAX_OFFSET + 2) * self.width)
        fill(self.word(-MAX_OFFSET), self.word(0), <uint32_t>BEFORE_VALUE)
        fill(self.word(0), self.word(1), first)
        memcpy(self.word(1), words, sizeof(uint32_t) * n * self.width)
        fill(self.word(n + 1), self.word(n + MAX_OFFSET + 1), <uint32_t>AFTER_VALUE)
        fill(self.word(n + MAX_OFFSET + 1), self.values.data() + self.values.size(),
             <uint32_t>NOBODY_VALUE)
        return 0
