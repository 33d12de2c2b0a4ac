"""Writes tokenised text as the rows of bare CoNLL-U, and notes where each cell lies.

White space goes into MISC, so that the text can be restored. The last token of a paragraph has the
space up to the end of its line, and the first token of the next has the rest. So a line can be
answered before the next one is known.
"""

cimport cython
from cpython.buffer cimport PyBuffer_Release, PyObject_GetBuffer
from libc.stdio cimport snprintf
from libc.string cimport memcmp, memcpy
from libcpp.string cimport string, to_string
from libcpp.vector cimport vector

import numpy as np

cdef extern from "Python.h" nogil:
    bint Py_UNICODE_ISALNUM(unsigned int character)

cdef enum:
    START, END, LINE, PARAGRAPH  # the columns of a token's place


cdef int after_line(const char* text, int start, int end) noexcept nogil:
    """The offset after the end of the line that goes on at `start`: see io/lines.py."""
    cdef int at
    while start < end and text[start] not in b"\r\n":
        start += 1
    at = start
    while at < min(start + 2, end) and text[at] == b"\r":
        at += 1
    if at < end and text[at] == b"\n":
        return at + 1
    return min(start + 1, end)


cdef int add_item(string& misc, const char* name, const char* text, int start,
                  int end) except -1 nogil:
    """Appends `name`, the escaped text and a bar, unless the text is empty."""
    cdef char[8] escape
    cdef int size, code, i
    if start == end:
        return 0
    misc.append(name)
    while start < end:
        code = <unsigned char>text[start]
        size = 1 + (code >= 0xC0) + (code >= 0xE0) + (code >= 0xF0)
        if size > 1:
            code &= 0xFF >> (size + 1)
        for i in range(1, size):
            code = code << 6 | text[start + i] & 0x3F
        if code == b" ":
            misc.append(b"\\s")
        elif code == b"\t":
            misc.append(b"\\t")
        elif code == b"\r":
            misc.append(b"\\r")
        elif code == b"\n":
            misc.append(b"\\n")
        elif code > 0xFFFF or Py_UNICODE_ISALNUM(code) or (32 < code < 127 and code not in b"|\\"):
            misc.append(text + start, size)
        else:
            snprintf(escape, sizeof(escape), b"\\u%04X", <unsigned short>code)
            misc.append(&escape[0], <size_t>6)
        start += size
    misc.push_back(b"|")
    return 0


cdef object to_array(const vector[int]& values, int width):
    array = np.empty(values.size(), np.int32)
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, 0)
    memcpy(view.buf, values.data(), view.len)
    PyBuffer_Release(&view)
    return array.reshape(-1, width) if width else array


@cython.final
cdef class TextRows:
    """Of a `Documents` and the `Tokens` that were cut from it. `results` are the fields of `Rows`.

    A sentence's ID is `prefix`, its line and its rank on that line, which no other part of the text
    can change. Unless the spacing is `exact`, MISC has only `SpaceAfter=No`.
    """

    cdef const char* text
    cdef const char* original
    cdef const char* form_text
    cdef const char* word_text
    cdef const int[:, :] places
    cdef const int[:] bounds, form_starts, form_ends, word_starts, word_ends
    cdef vector[int] document_bounds, document_lines, documents
    cdef vector[string] headings
    cdef string opening, out, misc
    cdef bint exact, counts_cr, starts_paragraph, ends_paragraph
    cdef int first_line, rank, number, recorded, counted, n_characters
    cdef vector[int] cells, lines, spans, word_bounds, text_bounds, ranges

    def __init__(self, documents, tokens, bytes prefix, bint exact):
        self.text, self.original = <bytes>documents.text, <bytes>documents.original
        self.places, self.bounds, forms, words = tokens
        self.form_text = <bytes>forms.data
        self.form_starts, self.form_ends = forms.starts, forms.ends
        self.word_text = <bytes>words.data
        self.word_starts, self.word_ends = words.starts, words.ends
        self.document_bounds = [*documents.starts.tolist(), len(documents.text)]
        if documents.lines is not None:
            self.document_lines = documents.lines.tolist()
        self.headings = [heading.encode() for heading in documents.headings]
        self.opening, self.exact = b"# sent_id = " + prefix, exact
        self.counts_cr, self.first_line = documents.counts_cr, documents.first_line
        self.starts_paragraph = documents.starts_paragraph
        self.ends_paragraph, self.rank = documents.ends_paragraph, documents.first_rank
        with nogil:
            self.write()

    def results(self):
        """The text, cells, lines, word bounds, text bounds, ranges, and spans in characters."""
        return (<bytes>self.out, to_array(self.cells, 11), to_array(self.lines, 0),
                to_array(self.word_bounds, 0), to_array(self.text_bounds, 0),
                to_array(self.ranges, 4), to_array(self.spans, 2))

    cdef int write(self) except -1 nogil:
        cdef int sentence, token, document = 0
        for token in range(self.places.shape[0]):
            while self.document_bounds[document + 1] <= self.places[token, <int>START]:
                document += 1
            self.documents.push_back(document)
        self.word_bounds.push_back(0)
        self.text_bounds.push_back(0)
        for sentence in range(self.bounds.shape[0] - 1):
            self.add_comments(sentence)
            self.number = 1
            for token in range(self.bounds[sentence], self.bounds[sentence + 1]):
                if token == 0 or self.documents[token] != self.documents[token - 1]:
                    self.recorded = self.counted = self.document_bounds[self.documents[token]]
                    self.n_characters = 0
                self.add_token(token)
            self.out.push_back(b"\n")
            self.word_bounds.push_back(self.lines.size())
            self.text_bounds.push_back(self.out.size())
        return 0

    cdef inline int line_of(self, int token) noexcept nogil:
        if self.document_lines.empty():
            return self.first_line + self.places[token, <int>LINE]
        return self.document_lines[self.documents[token]]

    cdef inline const char* form_of(self, int token) noexcept nogil:
        return self.form_text + self.form_starts[token]

    cdef inline int form_size(self, int token) noexcept nogil:
        return self.form_ends[token] - self.form_starts[token]

    cdef inline bint is_joined(self, int token) noexcept nogil:
        """Whether a token touches the next."""
        cdef int end = self.places[token, <int>END]
        if token + 1 < self.places.shape[0]:
            return end == self.places[token + 1, <int>START]
        return not self.ends_paragraph and end == self.document_bounds.back() - 1

    cdef int add_comments(self, int sentence) except -1 nogil:
        cdef int first = self.bounds[sentence], previous = self.bounds[max(sentence - 1, 0)], token
        if not first or self.documents[first] != self.documents[previous]:
            self.out.append(self.headings[self.documents[first]])
        if (self.places[first, <int>PARAGRAPH] != self.places[first - 1, <int>PARAGRAPH] if first
                else self.starts_paragraph):
            self.out.append(b"# newpar\n")
        if first:
            self.rank = self.rank + 1 if self.line_of(first) == self.line_of(previous) else 1
        self.out.append(self.opening).append(to_string(self.line_of(first)))
        self.out.append(b"-").append(to_string(self.rank)).append(b"\n# text =")
        for token in range(first, self.bounds[sentence + 1]):
            if token == first or not self.is_joined(token - 1):
                self.out.push_back(b" ")
            self.out.append(self.form_of(token), self.form_size(token))
        self.out.push_back(b"\n")
        return 0

    cdef int add_token(self, int token) except -1 nogil:
        cdef int start = self.places[token, <int>START], end = self.places[token, <int>END]
        cdef int word_start = self.word_starts[token], word_end = self.word_ends[token]
        cdef int first_character = self.characters_before(start), n_words = 1, at
        cdef int end_character = self.characters_before(end)
        for at in range(word_start, word_end):
            n_words += self.word_text[at] == b"\t"
        self.write_misc(token)
        if n_words > 1:
            self.ranges.push_back(self.lines.size())
            self.ranges.push_back(n_words)
            self.ranges.push_back(self.out.size())
        self.add_row(n_words, self.form_of(token), self.form_size(token))
        if n_words > 1:
            self.ranges.push_back(self.out.size() - 1)
            self.misc.assign(b"_")
            for at in range(word_start, word_end + 1):
                if at == word_end or self.word_text[at] == b"\t":
                    self.add_row(1, self.word_text + word_start, at - word_start)
                    word_start = at + 1
        for _ in range(n_words):
            self.lines.push_back(self.line_of(token))
            self.spans.push_back(first_character)
            self.spans.push_back(end_character)
        return 0

    cdef int characters_before(self, int offset) noexcept nogil:
        """In the document. Offsets must come in order."""
        cdef int at
        for at in range(self.counted, offset):
            self.n_characters += <unsigned char>self.text[at] >> 6 != 2 and (
                self.counts_cr or self.original[at] != b"\r" or self.text[at] != b" ")
        self.counted = offset
        return self.n_characters

    cdef int add_row(self, int n_words, const char* form, int size) except -1 nogil:
        """A word's row, or the range line of a multiword token."""
        cdef int row = self.out.size(), lemma, i
        self.out.append(to_string(self.number))
        if n_words > 1:
            self.out.append(b"-").append(to_string(self.number + n_words - 1))
        self.out.push_back(b"\t")
        lemma = self.out.size() + size + 1
        self.out.append(form, size).append(b"\t_\t_\t_\t_\t_\t_\t_\t").append(self.misc)
        self.out.push_back(b"\n")
        if n_words == 1:
            self.number += 1
            self.cells.push_back(row)
            self.cells.push_back(lemma - size - 1)
            for i in range(8):
                self.cells.push_back(lemma + 2 * i)
            self.cells.push_back(self.out.size())
        return 0

    cdef int write_misc(self, int token) except -1 nogil:
        """It records the text from `recorded` to the token, and from its end to `after`."""
        cdef int end = self.places[token, <int>END], document = self.documents[token]
        cdef int start = self.places[token, <int>START], after, following
        cdef bint goes_on = True  # whether the paragraph does
        if token + 1 == self.places.shape[0] or self.documents[token + 1] != document:
            following, goes_on = self.document_bounds[document + 1] - 1, not self.ends_paragraph
        elif self.places[token, <int>PARAGRAPH] != self.places[token + 1, <int>PARAGRAPH]:
            following = after_line(self.original, end, self.places[token + 1, <int>START])
            goes_on = False
        else:
            following = self.places[token + 1, <int>START]
        after = following
        if goes_on and following == end + 1 and self.original[end] == b" ":
            after = end
        self.misc.clear()
        if self.is_joined(token):
            self.misc.append(b"SpaceAfter=No|")
        if self.exact:
            add_item(self.misc, b"SpacesAfter=", self.original, end, after)
            add_item(self.misc, b"SpacesBefore=", self.original, self.recorded, start)
            if end - start != self.form_size(token) or memcmp(
                    self.original + start, self.form_of(token), end - start):
                add_item(self.misc, b"SpacesInToken=", self.original, start, end)
        self.recorded = following
        if self.misc.empty():
            self.misc.push_back(b"_")
        else:
            self.misc.pop_back()
        return 0
