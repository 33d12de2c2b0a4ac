"""Looks items up in a tag dictionary, backing off from a whole word to ever shorter affixes."""

from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from mstlink.kernels.common.hash_table cimport find_key, fingerprint_of, home_of
from mstlink.kernels.common.integers cimport Integers, integer_at, integers_of
from mstlink.kernels.common.joint_keys cimport joined
from mstlink.kernels.common.simd cimport prefetch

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
    cdef vector[int] undecided = vector[int](n_items)
    cdef vector[uint64_t] keys
    cdef Integers column
    cdef int depth, i, number, n_undecided = n_items, n_left
    for depth in range(len(levels)):
        for array in levels[depth]:
            columns[depth].push_back(integers_of(array, n_items))
    with nogil:
        lists[:, :] = -1
        for i in range(n_items):
            undecided[i] = i
        for depth in range(lists.shape[1]):
            keys.assign(n_undecided, 0)
            for column in columns[depth]:
                for i in range(n_undecided):
                    keys[i] = joined(keys[i], integer_at(column, undecided[i]))
            for i in range(n_undecided):
                keys[i] += <uint64_t>depth << <int>DEPTH_SHIFT
                prefetch(&entries[home_of(fingerprint_of(keys[i]), entries.shape[0])])
            n_left = 0
            for i in range(n_undecided):
                number = find_key(&entries[0], entries.shape[0], keys[i])
                lists[undecided[i], depth] = number
                undecided[n_left] = undecided[i]
                n_left += number < 0 or counts[number] < min_counts[depth]
            n_undecided = n_left
    return list_array
