"""Looks items up in a tag dictionary, backing off from a whole word to ever shorter affixes."""

from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from mstlink.kernels.common.hash_table cimport find_key
from mstlink.kernels.common.integers cimport Integers, integer_at, integers_of
from mstlink.kernels.common.joint_keys cimport joined

import numpy as np

cpdef enum:
    DEPTH_SHIFT = 56  # a key's level is added to its top byte


def find_lists(list levels, const uint64_t[::1] entries, const int[::1] counts,
               vector[int] min_counts, Py_ssize_t n_items):
    """For each item, the number of its candidate list at each level, or -1.

    A level is the list of columns that make its keys. An item goes on to the next level until
    it has a key whose count is at least that level's `min_counts`.
    """
    list_array = np.empty((n_items, len(levels)), np.int32)
    cdef int[:, ::1] lists = list_array
    cdef vector[vector[Integers]] columns = vector[vector[Integers]](len(levels))
    cdef vector[char] is_decided = vector[char](n_items)
    cdef Integers column
    cdef uint64_t key
    cdef int depth, item, number
    for depth in range(len(levels)):
        for array in levels[depth]:
            columns[depth].push_back(integers_of(array, n_items))
    with nogil:
        for depth in range(lists.shape[1]):
            for item in range(n_items):
                number = -1
                if not is_decided[item]:
                    key = 0
                    for column in columns[depth]:
                        key = joined(key, integer_at(column, item))
                    key += <uint64_t>depth << <int>DEPTH_SHIFT
                    number = find_key(&entries[0], entries.shape[0], key)
                    is_decided[item] = number >= 0 and counts[number] >= min_counts[depth]
                lists[item, depth] = number
    return list_array
