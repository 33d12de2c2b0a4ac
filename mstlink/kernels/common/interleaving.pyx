"""Lays columns of attributes side by side, so that a kernel finds all of a word's in one row."""

from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from mstlink.kernels.common.integers cimport Integers, address_of, integer_at, integers_of

import numpy as np

cdef enum:
    BLOCK = 64  # rows, which stay in the cache while every column is written to them


def interleave(list columns, Py_ssize_t n_rows):
    """matrix[i, j] = columns[j][i]. NumPy would pass over the whole matrix for each column."""
    matrix_array = np.empty((n_rows, len(columns)), np.uint32)
    cdef uint32_t* matrix = <uint32_t*>address_of(matrix_array)
    cdef vector[Integers] sources
    cdef Integers source
    cdef Py_ssize_t width = len(columns), block, start, end, i, j
    for column in columns:
        sources.push_back(integers_of(column, n_rows))
    with nogil:
        for block in range((n_rows + BLOCK - 1) // <Py_ssize_t>BLOCK):
            for j in range(width):
                source = sources[j]
                start, end = block * BLOCK, min((block + 1) * BLOCK, n_rows)
                if source.item_size == source.stride == sizeof(uint32_t):  # as nearly all are
                    for i in range(start, end):
                        matrix[i * width + j] = (<const uint32_t*>source.data)[i]
                else:
                    for i in range(start, end):
                        matrix[i * width + j] = integer_at(source, i)
    return matrix_array


def take(column, index, uint32_t missing):
    """`column[index]`, with `missing` where the index is -1."""
    cdef Integers values = integers_of(column), places = integers_of(index)
    taken_array = np.empty(places.size, np.uint32)
    cdef uint32_t* taken = <uint32_t*>address_of(taken_array)
    cdef size_t place
    cdef Py_ssize_t i
    with nogil:
        for i in range(places.size):
            place = integer_at(places, i)
            taken[i] = integer_at(values, place) if place < <size_t>values.size else missing
    return taken_array
