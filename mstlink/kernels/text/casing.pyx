"""Finds and changes the way in which words use capitals."""

from libc.stdint cimport uint32_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from mstlink.kernels.common.unicode cimport (
    LOWER, UPPER, Character, Py_UNICODE_ISUPPER, Py_UNICODE_TOLOWER, is_letter, read_character,
)
from mstlink.kernels.text.edit_scripts cimport add_character

import numpy as np

cdef extern from "Python.h" nogil:
    uint32_t Py_UNICODE_TOUPPER(uint32_t character)

cpdef enum:
    LOWER_CASE  # nasa, and any word of a script that has no capitals
    CAPITALISED  # Nasa, and also I
    CAPITALS  # NASA
    MIXED  # iPhone; to `recase`, this means that the word stays as it is
    NO_LETTERS  # 1984

cpdef enum:  # the styles of sentences
    PLAIN_STYLE
    LOWER_STYLE
    CAPITALS_STYLE
    TITLE_STYLE  # and the next two: for one, two or more capitals that are unusual

cpdef enum:
    SHORT_WORD = 3  # characters. Title Case may leave such a word in lower case.


def casings_of(words):
    """How each word uses capitals."""
    cdef const unsigned char* text = <bytes>words.data
    cdef const int[:] starts = words.starts, ends = words.ends
    casing_array = np.empty(starts.shape[0], np.int32)
    cdef int[::1] casings = casing_array
    cdef Character character
    cdef int word, at, capitals, small
    cdef bint starts_with_capital
    with nogil:
        for word in range(starts.shape[0]):
            at = starts[word]
            capitals = small = starts_with_capital = 0
            while at < ends[word]:
                at += read_character(text + at, &character)
                starts_with_capital |= character.shape == UPPER and capitals + small == 0
                capitals += character.shape == UPPER
                small += is_letter(character.shape) and character.shape != UPPER
            if capitals == 0:
                casings[word] = LOWER_CASE if small else NO_LETTERS
            elif capitals == 1 and starts_with_capital:
                casings[word] = CAPITALISED
            else:
                casings[word] = MIXED if small else CAPITALS
    return casing_array


def first_words(const int[::1] casings, const int[::1] bounds):
    """Marks the first word with a letter in each sentence."""
    marks = np.zeros(casings.shape[0], np.uint8)
    cdef unsigned char[::1] is_first = marks
    cdef int sentence, word
    with nogil:
        for sentence in range(bounds.shape[0] - 1):
            for word in range(bounds[sentence], bounds[sentence + 1]):
                if casings[word] != NO_LETTERS:
                    is_first[word] = True
                    break
    return marks.view(bool)


def sentence_styles(words, const int[::1] bounds, const int[::1] casings,
                    const int[::1] usual_casings):
    """For each word, the style of its sentence. `usual_casings` matter for capitalised words."""
    cdef const unsigned char* text = <bytes>words.data
    cdef const int[:] starts = words.starts, ends = words.ends
    style_array = np.empty(starts.shape[0], np.int32)
    cdef int[::1] styles = style_array
    cdef Character character
    cdef int sentence, word, at, length, style
    cdef int n_lettered, n_capitals, n_lower, n_long_lower, n_unusual
    cdef bint lacks_capital  # which a sentence in a script without capitals does not
    with nogil:
        for sentence in range(bounds.shape[0] - 1):
            n_lettered = n_capitals = n_lower = n_long_lower = n_unusual = lacks_capital = 0
            for word in range(bounds[sentence], bounds[sentence + 1]):
                if casings[word] == LOWER_CASE:
                    at, length = starts[word], 0
                    while at < ends[word] and length <= SHORT_WORD:
                        at += read_character(text + at, &character)
                        length += 1
                    n_lower += 1
                    n_long_lower += length > SHORT_WORD
                    if n_lettered == 0:
                        lacks_capital = has_capital_form(text, starts[word], ends[word])
                elif casings[word] == CAPITALISED:
                    n_unusual += n_lettered > 0 and usual_casings[word] == LOWER_CASE
                n_capitals += casings[word] == CAPITALS
                n_lettered += casings[word] != NO_LETTERS
            if n_capitals > 2 * n_lower:
                style = CAPITALS_STYLE
            elif n_unusual > 2 * n_long_lower:
                style = TITLE_STYLE + min(n_unusual, 3) - 1
            elif lacks_capital and n_lower == n_lettered:
                style = LOWER_STYLE
            else:
                style = PLAIN_STYLE
            for word in range(bounds[sentence], bounds[sentence + 1]):
                styles[word] = style
    return style_array


cdef bint has_capital_form(const unsigned char* text, int start, int end) noexcept nogil:
    """Whether a word has a small letter, and the first of them has a capital."""
    cdef Character character
    while start < end:
        start += read_character(text + start, &character)
        if character.shape == LOWER:
            return Py_UNICODE_ISUPPER(Py_UNICODE_TOUPPER(character.exact))
    return False


def recase(words, const int[::1] casings):
    """The bytes and the bounds of the words after each is given its casing."""
    cdef const unsigned char* text = <bytes>words.data
    cdef const int[:] starts = words.starts, ends = words.ends
    bound_array = np.zeros(starts.shape[0] + 1, np.int32)
    cdef int[::1] bounds = bound_array
    cdef Character character
    cdef string out
    cdef int word, at, casing
    cdef uint32_t code
    with nogil:
        for word in range(starts.shape[0]):
            at, casing = starts[word], casings[word]
            while at < ends[word] and casing < MIXED:
                at += read_character(text + at, &character)
                code = character.exact
                if character.shape == UPPER and casing == LOWER_CASE:
                    code = Py_UNICODE_TOLOWER(code)
                elif character.shape == LOWER and casing != LOWER_CASE:
                    code = Py_UNICODE_TOUPPER(code)
                if casing == CAPITALISED and character.shape in (UPPER, LOWER):
                    casing = LOWER_CASE  # for the rest of the word
                add_character(out, code)
            out.append(<const char*>text + at, ends[word] - at)
            bounds[word + 1] = out.size()
    return <bytes>out, bound_array


def find_words(bytes data):
    """The start and end of each run of letters in a text, and whether it is inside a sentence.

    A run is known to be inside one if a small letter or a comma, and then a space, come before it.
    """
    cdef const unsigned char* text = data
    cdef vector[int] rows
    cdef Character character
    cdef uint32_t last = 0, before_last = 0  # shapes
    cdef int at = 0, size = len(data), length, inside
    with nogil:
        while at < size:
            length = read_character(text + at, &character)
            if is_letter(character.shape):
                if not is_letter(last):
                    inside = last == ord(" ") and before_last in (LOWER, ord(","))
                    rows.push_back(at)
                    rows.push_back(0)
                    rows.push_back(inside)
                rows[rows.size() - 2] = at + length
            before_last, last = last, character.shape
            at += length
    if rows.empty():
        return np.zeros((3, 0), np.int32)
    return np.asarray(<int[:rows.size() // 3, :3]>rows.data()).T.copy()
