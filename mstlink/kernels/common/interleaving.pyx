"""Lays columns of attributes side by side, so that a kernel finds all of a word's in one row."""

from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

import numpy as np

cdef enum:
    BLOCK = 64  # rows, which stay in the cache while every column is written to them


def interleave(list columns, Py_ssize_t n_rows):
    """matrix[i, j] = columns[j][i]. NumPy would pass over the whole matrix for each column."""
    matrix_array = np.empty((n_rows, len(columns)), np.uint32)
    cdef uint32_t[:, ::1] matrix = matrix_array
    cdef const uint32_t[::1] column
    cdef vector[const uint32_t*] sources
    cdef Py_ssize_t block, i, j
    arrays = [np.ascontiguousarray(values, np.uint32) for values in columns]
    for column in arrays:
        if column.shape[0] != n_rows:
            raise ValueError("a column has the wrong length")
        sources.push_back(&column[0] if n_rows else NULL)
    with nogil:
        for block in range((n_rows + BLOCK - 1) // <Py_ssize_t>BLOCK):
            for j in range(matrix.shape[1]):
                for i in range(block * BLOCK, min((block + 1) * BLOCK, n_rows)):
                    matrix[i, j] = sources[j][i]
    return matrix_array
