cimport cython
from libc.stdint cimport int8_t, uint32_t
from libcpp.vector cimport vector

from mstlink.kernels.common.padded_sentence cimport PaddedSentence
from mstlink.kernels.linear.mira cimport Feature


@cython.final
cdef class CoarseScorer:
    cdef PaddedSentence sentence
    cdef const int8_t[::1] w
    cdef int n, shift, tags, width, lanes, pairs_at
    cdef int[2] n_templates
    cdef vector[uint32_t] slots
    cdef vector[int] word_scores, tag, marks, tag_counts

    cdef int load(self, const uint32_t* words, int n) except -1 nogil
    cdef void score_heads(self, int m, int* scores) noexcept nogil
    cdef int list_features(self, int h, int m, float value, vector[Feature]* out) except -1 nogil
