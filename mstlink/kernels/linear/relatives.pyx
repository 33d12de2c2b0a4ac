"""Finds each word's relatives in a finished tree, for the labeller's templates."""

from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from features.constants cimport length_bin

import numpy as np

cdef enum:
    HEAD, GRANDPARENT, INNER, OUTER, FIRST, SECOND, LAST, HEAD_FIRST, HEAD_LAST, EDGE, ROLE_COUNT

ROLES = ("h", "g", "inner", "outer", "first", "second", "last", "hfirst", "hlast", "edge")


def find_relatives(const int[::1] parents):
    """From each word's head as an index into the batch, or -1:

    a row for each of ROLES, with -1 for nobody; each word's signed distance from its head, in
    bins; and its number of children, up to 3.
    """
    cdef int count = parents.shape[0], word, head, before, length
    relative_array = np.full((ROLE_COUNT, count), -1, np.int32)
    distance_array, size_array = np.zeros(count, np.int32), np.zeros(count, np.int32)
    cdef int[:, ::1] kin = relative_array
    cdef int[::1] distances = distance_array, sizes = size_array
    with nogil:
        for word in range(count):
            head = word
            while head >= 0 and kin[<int>EDGE, head] < 0:  # the first word of each subtree
                kin[<int>EDGE, head], head = word, parents[head]
            head = kin[<int>HEAD, word] = parents[word]
            if head < 0:
                continue
            kin[<int>GRANDPARENT, word] = parents[head]
            length = length_bin(head, word)
            distances[word] = length if word > head else -length
            sizes[head] = min(sizes[head] + 1, 3)
            before = kin[<int>LAST, head]
            kin[<int>LAST, head] = word
            if before < 0:
                kin[<int>FIRST, head] = word
                continue
            if before == kin[<int>FIRST, head]:
                kin[<int>SECOND, head] = word
            if word < head:
                kin[<int>INNER, before], kin[<int>OUTER, word] = word, before
            elif before > head:
                kin[<int>INNER, word], kin[<int>OUTER, before] = before, word
        for word in range(count):
            head = parents[word]
            if head >= 0:
                kin[<int>HEAD_FIRST, word] = kin[<int>FIRST, head]
                kin[<int>HEAD_LAST, word] = kin[<int>LAST, head]
    return relative_array, distance_array, size_array


def survey_families(const int[::1] parents, const uint32_t[::1] tags):
    """For each word: a hash of the set of its children's tags; the same for its children that are
    leaves; and whether a sister on its side has its tag, before it (1), after it (2) or both.
    """
    survey_array = np.zeros((3, parents.shape[0]), np.uint32)
    cdef uint32_t[:, ::1] survey = survey_array
    cdef int count = parents.shape[0], word, head, sister
    cdef vector[int] last = vector[int](count, -1), previous = vector[int](count, -1)
    cdef bint new, new_leaf
    with nogil:
        for word in range(count):
            if parents[word] >= 0:
                previous[word], last[parents[word]] = last[parents[word]], word
        for word in range(count):
            head, sister, new, new_leaf = parents[word], previous[word], True, last[word] < 0
            if head < 0:
                continue
            while sister >= 0 and (new or new_leaf):
                if tags[sister] == tags[word]:
                    if new and (sister < head) == (word < head):
                        survey[2, word] |= 1
                        survey[2, sister] |= 2
                    new, new_leaf = False, new_leaf and last[sister] >= 0
                sister = previous[sister]
            survey[0, head] += new * tags[word]
            survey[1, head] += new_leaf * tags[word]
    return survey_array
