cimport cython
from libcpp.vector cimport vector

from mstlink.engine.known_words cimport Casings
from mstlink.kernels.common.hash_table cimport Keys
from mstlink.kernels.linear.classifier cimport GreedyClassifier
from mstlink.kernels.words.table cimport Table

cpdef enum:
    MAX_SENTENCE_TOKENS = 250  # a longer sentence is ended at its likeliest gaps


@cython.final
cdef class SentenceEnds:
    cdef GreedyClassifier splitter, transcript_splitter
    cdef Keys abbreviations
    cdef Casings casings
    cdef bint reads_case_style, reads_habits, names_speakers_first
    cdef vector[int] bounds

    cdef int find(self, Table tokens, const unsigned char* text, const vector[char]& is_protected,
                  int first) except -1 nogil
    cdef int classify(self, Table tokens, const vector[char]& is_protected) except -1 nogil
    cdef int split_transcript(self, int end, const vector[char]& is_protected) except -1 nogil
    cdef int likeliest_end(self, int start, const vector[char]& is_protected) except -1 nogil
