"""Joins several columns of hashes or small numbers into one. The results are in saved models."""

from libc.stdint cimport uint32_t, uint64_t
from libcpp.vector cimport vector

from mstlink.kernels.common.integers cimport Integers, address_of, integer_at, integers_of

import numpy as np

ctypedef fused Result:
    uint32_t
    uint64_t


def joint_keys(columns):
    """A 64-bit key for each row."""
    cdef list arrays = list(columns)
    keys = np.empty(len(arrays[0]), np.uint64)
    join_rows(arrays, <uint64_t*>address_of(keys))
    return keys


def joint_hashes(columns):
    """A 32-bit hash for each row."""
    cdef list arrays = list(columns)
    hashes = np.empty(len(arrays[0]), np.uint32)
    join_rows(arrays, <uint32_t*>address_of(hashes))
    return hashes


cdef int join_rows(list arrays, Result* out) except -1:
    cdef Py_ssize_t n_rows = len(arrays[0]), row
    cdef vector[Integers] columns
    cdef Integers column
    cdef uint64_t key
    for array in arrays:
        columns.push_back(integers_of(array, n_rows))
    with nogil:
        for row in range(n_rows):
            key = 0
            for column in columns:
                key = joined(key, integer_at(column, row))
            if Result is uint32_t:
                out[row] = hash_of(key)
            else:
                out[row] = key
    return 0
