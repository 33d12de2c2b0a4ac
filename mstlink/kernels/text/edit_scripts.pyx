"""Applies edit scripts, which turn a word into its lemma or a multiword token into its words."""

from libc.stdint cimport uint32_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from mstlink.kernels.common.unicode cimport Character, Py_UNICODE_TOLOWER, read_character

import numpy as np


def rewrite(words, const int[::1] script_ids, const int[:, ::1] cuts, affixes):
    """The bytes and the bounds of the words after each is rewritten by its script.

    Script r lowers the case if cuts[r, 0], drops cuts[r, 1] characters from the front and
    cuts[r, 2] from the back, and puts affixes[2r] and affixes[2r + 1] in their place.
    A word too short for its script stays as it is.
    """
    cdef const unsigned char* text = <bytes>words.data
    cdef const char* affix_text = <bytes>affixes.data
    cdef const int[:] starts = words.starts, ends = words.ends
    cdef const int[:] affix_starts = affixes.starts, affix_ends = affixes.ends
    bound_array = np.zeros(starts.shape[0] + 1, np.int32)
    cdef int[::1] bounds = bound_array
    cdef vector[uint32_t] codes
    cdef Character character
    cdef string out
    cdef int word, at, script, kept, added, front, back
    cdef bint is_idle
    with nogil:
        for word in range(starts.shape[0]):
            script = script_ids[word]
            at = starts[word]
            front, back = 2 * script, 2 * script + 1
            codes.clear()
            is_idle = (cuts[script, 0] == cuts[script, 1] == cuts[script, 2] == 0
                       and affix_starts[front] == affix_ends[front]
                       and affix_starts[back] == affix_ends[back])
            while at < ends[word] and not is_idle:  # with no codes, the word is copied below
                at += read_character(text + at, &character)
                codes.push_back(character.exact)
            kept = <int>codes.size() - cuts[script, 1] - cuts[script, 2]
            added = affix_ends[back] - affix_starts[back]
            if kept > 0 or (kept == 0 and added and affix_text[affix_starts[back]] != b"\t"):
                out.append(affix_text + affix_starts[front],
                           affix_ends[front] - affix_starts[front])
                for at in range(cuts[script, 1], cuts[script, 1] + kept):
                    add_character(
                        out, Py_UNICODE_TOLOWER(codes[at]) if cuts[script, 0] else codes[at])
                out.append(affix_text + affix_starts[back], added)
            else:
                out.append(<const char*>text + starts[word], ends[word] - starts[word])
            bounds[word + 1] = out.size()
    return <bytes>out, bound_array
