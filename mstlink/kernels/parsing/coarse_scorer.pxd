cimport cython
from libc.stdint cimport int8_t, uint32_t
from libcpp.vector cimport vector

from mstlink.kernels.common.padded_sentence cimport PaddedSentence
from mstlink.kernels.parsing.arc_scorer cimport ArcScorer


@cython.final
cdef class CoarseScorer(ArcScorer):
    cdef const uint32_t[:, ::1] words
    cdef PaddedSentence sentence
    cdef const int8_t[::1] w
    cdef int shift, tags, width, lanes, pairs_at
    cdef int[2] n_templates
    cdef vector[uint32_t] slots
    cdef vector[int] word_scores, tag, marks, tag_counts
