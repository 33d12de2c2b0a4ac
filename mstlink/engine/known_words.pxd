cimport cython
from libc.stdint cimport uint32_t

from mstlink.engine.stage cimport Stage
from mstlink.kernels.common.hash_table cimport Keys, keys_of, lookup

cpdef enum:
    USAGES = 7  # unknown, then five grades of a word's share of capitals, then mostly in CAPITALS


cdef inline int usage_of(Keys counts, uint32_t uncased) noexcept nogil:
    return max(lookup(counts, uncased), 0) % <int>USAGES


cdef inline int frequency_of(Keys counts, uint32_t uncased) noexcept nogil:
    """The number of binary digits in a word's count in the raw text."""
    return max(lookup(counts, uncased), 0) // <int>USAGES


cdef struct Casings:  # a `stages.text.known_words.WordCounts`, for its usages alone
    Keys table
    int n_usages


cdef inline Casings casings_in(word_counts) except *:
    return Casings(keys_of(word_counts.table), word_counts.n_usages)


cdef inline int usual_casing(Casings casings, uint32_t lower) noexcept nogil:
    return max(lookup(casings.table, lower), 0) % casings.n_usages


@cython.final
cdef class KnownWordsStage(Stage):
    cdef Keys counts, listed
    cdef const uint32_t[::1] tag_sets
