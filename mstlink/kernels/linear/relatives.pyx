"""Finds each word's relatives in a finished tree, for the labeller's templates."""

from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from features.constants cimport length_bin

import numpy as np

cdef enum:
    HEAD, GRANDPARENT, INNER, OUTER, FIRST, SECOND, LAST, HEAD_FIRST, HEAD_LAST, EDGE, ROLE_COUNT

ROLES = ("h", "g", "inner", "outer", "first", "second", "last", "hfirst", "hlast", "edge")


def find_relatives(const int[::1] parents):
    """Describes each word, given its head as an index into the batch, or -1 for a root.

    Returns a row of indices for each of ROLES, with -1 where there is no such relative; each
    word's signed distance from its head, in bins; and its number of children, up to 3.
    """
    cdef int count = parents.shape[0], word, head, previous, length
    relative_array = np.full((ROLE_COUNT, count), -1, np.int32)
    distance_array = np.zeros(count, np.int32)
    n_children_array = np.zeros(count, np.int32)
    cdef int[:, ::1] relatives = relative_array
    cdef int[::1] distances = distance_array, n_children = n_children_array
    with nogil:
        for word in range(count):
            head = word
            while head >= 0 and relatives[<int>EDGE, head] < 0:  # each subtree's first word
                relatives[<int>EDGE, head] = word
                head = parents[head]
            head = relatives[<int>HEAD, word] = parents[word]
            if head < 0:
                continue
            relatives[<int>GRANDPARENT, word] = parents[head]
            length = length_bin(head, word)
            distances[word] = length if word > head else -length
            n_children[head] = min(n_children[head] + 1, 3)
            previous = relatives[<int>LAST, head]
            relatives[<int>LAST, head] = word
            if previous < 0:
                relatives[<int>FIRST, head] = word
                continue
            if previous == relatives[<int>FIRST, head]:
                relatives[<int>SECOND, head] = word
            if word < head:
                relatives[<int>INNER, previous], relatives[<int>OUTER, word] = word, previous
            elif previous > head:
                relatives[<int>INNER, word], relatives[<int>OUTER, previous] = previous, word
        for word in range(count):
            head = parents[word]
            if head >= 0:
                relatives[<int>HEAD_FIRST, word] = relatives[<int>FIRST, head]
                relatives[<int>HEAD_LAST, word] = relatives[<int>LAST, head]
    return relative_array, distance_array, n_children_array


def summarise_children(const int[::1] parents, const uint32_t[::1] tags):
    """For each word: a hash of the set of its children's tags; the same for its children that are
    leaves; and whether a sibling on its side has its tag, before it (1), after it (2) or both.
    """
    summary_array = np.zeros((3, parents.shape[0]), np.uint32)
    cdef uint32_t[:, ::1] summary = summary_array
    cdef int count = parents.shape[0], word, head, sibling
    cdef vector[int] last = vector[int](count, -1), previous = vector[int](count, -1)
    cdef bint is_new, is_new_leaf
    with nogil:
        for word in range(count):
            if parents[word] >= 0:
                previous[word] = last[parents[word]]
                last[parents[word]] = word
        for word in range(count):
            head = parents[word]
            sibling = previous[word]
            is_new = True
            is_new_leaf = last[word] < 0
            if head < 0:
                continue
            while sibling >= 0 and (is_new or is_new_leaf):
                if tags[sibling] == tags[word]:
                    if is_new and (sibling < head) == (word < head):
                        summary[2, word] |= 1
                        summary[2, sibling] |= 2
                    is_new = False
                    is_new_leaf = is_new_leaf and last[sibling] >= 0
                sibling = previous[sibling]
            summary[0, head] += tags[word] if is_new else 0
            summary[1, head] += tags[word] if is_new_leaf else 0
    return summary_array
