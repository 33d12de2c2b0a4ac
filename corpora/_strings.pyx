"""Loops over a column of strings, given as one buffer and each string's start and end."""

from libc.stdint cimport uint32_t
from libc.string cimport memcmp
from libcpp.string cimport string
from libcpp.vector cimport vector

import numpy as np

cdef extern from "hash.h" nogil:
    uint32_t hash_bytes(const unsigned char* bytes, size_t size)


def hash_string(str text):
    """The hash that `hash_strings` gives this string."""
    cdef bytes data = text.encode()
    return hash_bytes(data, len(data))


def hash_strings(bytes data, const int[:] starts, const int[:] ends):
    """Each string's 32-bit hash."""
    hashes = np.empty(starts.shape[0], np.uint32)
    cdef uint32_t[::1] out = hashes
    cdef const unsigned char* text = data
    cdef Py_ssize_t i
    with nogil:
        for i in range(starts.shape[0]):
            out[i] = hash_bytes(text + starts[i], ends[i] - starts[i])
    return hashes


def find_blanks(bytes data, const int[:] starts, const int[:] ends):
    """Whether each string is `_`."""
    blanks = np.empty(starts.shape[0], np.uint8)
    cdef unsigned char[::1] out = blanks
    cdef const char* text = data
    cdef Py_ssize_t i
    with nogil:
        for i in range(starts.shape[0]):
            out[i] = ends[i] - starts[i] == 1 and text[starts[i]] == b"_"
    return blanks.view(bool)


def find_unusual(bytes data, const int[:] starts, const int[:] ends, bytes first_bytes):
    """The indices of the strings that go beyond ASCII, or begin with one of these bytes."""
    cdef const char* text = data
    cdef string firsts = first_bytes
    cdef vector[int] found
    cdef int i, at, bits
    with nogil:
        for i in range(starts.shape[0]):
            bits = 0
            for at in range(starts[i], ends[i]):
                bits |= text[at]
            if bits & 0x80 or (bits and firsts.find(text[starts[i]]) < firsts.size()):
                found.push_back(i)
    return np.array(found, np.int32)


def number_strings(bytes data, const int[:] starts, const int[:] ends):
    """Numbers the distinct strings in order of appearance.

    Returns the index of each one's first occurrence, and every string's number.
    """
    cdef Py_ssize_t count = starts.shape[0], i
    firsts, numbers = np.empty(count, np.int32), np.empty(count, np.int32)
    cdef int[::1] first = firsts, number = numbers
    cdef const unsigned char* text = data
    cdef size_t mask = (<size_t>2 << int(count).bit_length()) - 1, slot
    cdef vector[int] table = vector[int](mask + 1, -1)
    cdef int n_distinct = 0, size, other
    with nogil:
        for i in range(count):
            size = ends[i] - starts[i]
            slot = hash_bytes(text + starts[i], size) & mask
            while table[slot] >= 0:
                other = first[table[slot]]
                if (ends[other] - starts[other] == size
                        and memcmp(text + starts[other], text + starts[i], size) == 0):
                    break
                slot = (slot + 1) & mask
            if table[slot] < 0:
                table[slot] = n_distinct
                first[n_distinct] = i
                n_distinct += 1
            number[i] = table[slot]
    return firsts[:n_distinct], numbers


def shared_strings(bytes data, const int[:] starts, const int[:] ends):
    """The strings as a list, in which equal ones are the same object."""
    cdef const int[::1] firsts, numbers
    firsts, numbers = number_strings(data, starts, ends)
    cdef const char* text = data
    cdef Py_ssize_t i
    cdef list distinct = [text[starts[firsts[i]]:ends[firsts[i]]].decode()
                          for i in range(firsts.shape[0])]
    return [distinct[numbers[i]] for i in range(numbers.shape[0])]
