"""Hashes all the attributes of a word's spelling, in one pass over its characters."""

from libc.stdint cimport uint32_t, uint64_t
from libcpp.vector cimport vector

from mstlink.kernels.common.unicode cimport (
    DIGIT, HASH_START, UPPER, Character, hash_bytes, hash_finish, hash_step, is_letter,
    read_character,
)

import numpy as np

NAMES = (
    "form", "lower", "uncased", "shape", "casing", "length", "mark",
    *[f"prefix{size + 1}" for size in range(PREFIXES)],
    *[f"suffix{size + 1}" for size in range(SUFFIXES)],
)


cdef inline uint64_t uncased_step(uint64_t state, Character character) noexcept nogil:
    return hash_step(state, character.exact if character.shape == DIGIT else character.folded)


cdef void spell(const Character* word, int size, Spelling* out) noexcept nogil:
    cdef uint64_t forward = HASH_START, backward = HASH_START, shape = HASH_START
    cdef uint64_t uncased = HASH_START
    cdef int i, capitals = 0, letters = 0, digits = 0
    for i in range(size):
        forward = hash_step(forward, word[i].folded)
        uncased = uncased_step(uncased, word[i])
        if i < PREFIXES:
            out.prefixes[i] = hash_finish(forward)
        if i == 0 or word[i].shape != word[i - 1].shape:
            shape = hash_step(shape, word[i].shape)
        capitals += word[i].shape == UPPER
        letters += is_letter(word[i].shape)
        digits += word[i].shape == DIGIT
    out.lower = hash_finish(forward)
    out.uncased = hash_finish(uncased)
    out.shape = hash_finish(shape)
    for i in range(size, PREFIXES):
        out.prefixes[i] = out.lower
    for i in range(SUFFIXES):
        if i < size:
            backward = hash_step(backward, word[size - 1 - i].folded)
        out.suffixes[i] = hash_finish(backward)
    out.casing = hash_finish(
        1 + (size > 0 and word[0].shape == UPPER) + 2 * (capitals > 1) + 4 * (capitals == letters)
        + 8 * (digits > 0)
    )
    out.length = hash_finish(1 + min(size, 12))
    out.mark = 0 if letters or digits else out.lower


def hash_spellings(bytes data, const int[:] starts, const int[:] ends):
    """A row for each string and a column for each of NAMES."""
    hashes = np.empty((starts.shape[0], len(NAMES)), np.uint32)
    cdef uint32_t[:, ::1] out = hashes
    cdef const unsigned char* text = data
    cdef vector[Character] word
    cdef Py_ssize_t i
    cdef int at, size
    with nogil:
        for i in range(starts.shape[0]):
            if <int>word.size() < ends[i] - starts[i]:
                word.resize(ends[i] - starts[i])
            at = starts[i]
            size = 0
            while at < ends[i]:
                at += read_character(text + at, &word[size])
                size += 1
            spell(word.data(), size, <Spelling*>&out[i, 0])
            out[i, 0] = hash_bytes(text + starts[i], ends[i] - starts[i])
    return hashes


def hash_uncased(words):
    """The attribute `uncased` alone."""
    cdef const unsigned char* text = <bytes>words.data
    cdef const int[:] starts = words.starts, ends = words.ends
    hashes = np.empty(starts.shape[0], np.uint32)
    cdef uint32_t[::1] out = hashes
    cdef Character character
    cdef uint64_t state
    cdef int word, at
    with nogil:
        for word in range(starts.shape[0]):
            at, state = starts[word], HASH_START
            while at < ends[word]:
                at += read_character(text + at, &character)
                state = uncased_step(state, character)
            out[word] = hash_finish(state)
    return hashes
