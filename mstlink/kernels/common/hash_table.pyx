"""Builds and searches the hash tables that hash_table.pxd describes."""

from libc.stdint cimport uint64_t

from mstlink.kernels.common.integers cimport Integers, address_of, integer_at, integers_of
from mstlink.kernels.common.simd cimport prefetch

import numpy as np

cdef enum:
    LOOKAHEAD = 8  # keys, whose entries are on their way to the cache during one search


VALUE_MASK = (1 << VALUE_BITS) - 1


def make_entries(const uint64_t[::1] keys, const int[::1] values):
    """An entry for each key: its fingerprint above its value."""
    if np.max(values, initial=0) >> VALUE_BITS:
        raise OverflowError("a table's values must be under 2**24")
    entry_array = np.empty(keys.shape[0], np.uint64)
    cdef uint64_t[::1] entries = entry_array
    cdef Py_ssize_t i
    for i in range(keys.shape[0]):
        entries[i] = fingerprint_of(keys[i]) | values[i]
    return entry_array


def build_table(const uint64_t[::1] entries):
    """A table, two thirds full, of these entries. Of equal keys the first wins."""
    cdef uint64_t size = entries.shape[0] * 3 // 2 + 1, slot
    table_array = np.zeros(size, np.uint64)
    cdef uint64_t[::1] table = table_array
    cdef Py_ssize_t i
    with nogil:
        for i in range(entries.shape[0]):
            slot = home_of(entries[i], size)
            while table[slot]:
                slot = (slot + 1) % size
            table[slot] = entries[i]
    return table_array


def is_valid_table(const uint64_t[::1] entries, long limit):
    """Whether every search of this table ends, and finds only values under `limit`."""
    cdef bint has_empty = False, in_range = True
    cdef Py_ssize_t i
    for i in range(entries.shape[0]):
        has_empty |= entries[i] == 0
        in_range &= (entries[i] == 0) | (<long>(entries[i] & ((1 << VALUE_BITS) - 1)) < limit)
    return has_empty and in_range


def find_keys(const uint64_t[::1] entries, key_array):
    """Each key's value, or -1."""
    cdef Integers keys = integers_of(key_array)
    values = np.empty(keys.size, np.int32)
    cdef int* out = <int*>address_of(values)
    cdef uint64_t later
    cdef Py_ssize_t i
    with nogil:
        for i in range(keys.size):
            if i + LOOKAHEAD < keys.size:
                later = fingerprint_of(integer_at(keys, i + LOOKAHEAD))
                prefetch(&entries[home_of(later, entries.shape[0])])
            out[i] = find_key(&entries[0], entries.shape[0], integer_at(keys, i))
    return values
