"""Scans and rewrites the tab-separated formats: CoNLL-U, CoNLL-X and CoNLL 2009."""

from libc.string cimport memchr, memcpy
from libcpp.string cimport string
from libcpp.vector cimport vector

import numpy as np

cdef enum:
    MAX_CELLS = 14  # cells after these are copied, never read

cpdef enum Fault:
    NONE
    CELL_COUNT
    EMPTY_CELL
    BAD_ID
    BAD_RANGE

cdef struct Row:
    int count  # of cells
    int starts[MAX_CELLS + 1]  # cell i ends one byte before starts[i + 1]
    bint has_empty


cdef inline void split_row(const char* text, int start, int end, Row* row) noexcept nogil:
    cdef int i, count = 1, previous = start
    row.starts[0] = start
    row.has_empty = False
    for i in range(start, end):
        if text[i] == b"\t":
            row.has_empty |= i == previous
            previous = i + 1
            if count <= MAX_CELLS:
                row.starts[count] = previous
            count += 1
    row.count = count
    for i in range(count, MAX_CELLS + 1):
        row.starts[i] = end + 1


cdef inline int read_number(const char* text, int start, int end) noexcept nogil:
    """The number that these bytes spell, or -1."""
    cdef int i, value = 0
    if not 0 < end - start <= 9:
        return -1
    for i in range(start, end):
        if not b"0" <= text[i] <= b"9":
            return -1
        value = 10 * value + text[i] - 48
    return value


cdef inline int find(const char* text, int start, int end, char byte) noexcept nogil:
    cdef const char* match = <const char*>memchr(text + start, byte, end - start)
    return match - text if match else end


cdef object to_array(const vector[int]& values, int width):
    array = np.empty(values.size(), np.int32)
    cdef int[::1] view = array
    if values.size():
        memcpy(&view[0], values.data(), values.size() * sizeof(int))
    return array.reshape(-1, width) if width else array


cdef class Scan:
    """The positions of the sentences, words and cells of some lines, each of which ends in LF.

    `text` is the input without stray blank lines or white space after a row, and with a blank
    line after every sentence. All offsets refer to it. Scanning stops at the first fault.
    """

    cdef readonly Fault fault
    cdef readonly int fault_line, expected_id
    cdef string clean
    cdef vector[int] cell_starts, word_lines, word_bounds, text_bounds, range_rows
    cdef int min_cells, max_cells, n_offsets, range_end, range_line

    def __init__(self, bytes data, int min_cells, int max_cells):
        """`min_cells` and `max_cells` bound the number of cells in a row."""
        cdef const char* text = data
        cdef int size = len(data)
        self.min_cells, self.max_cells = min_cells, max_cells
        self.n_offsets = min(max_cells, MAX_CELLS) + 1  # for each word
        with nogil:
            self.scan(text, size)

    cdef int scan(self, const char* text, int size) except -1 nogil:
        cdef int start = 0, end, trimmed, line = 0
        self.clean.reserve(size + 2)
        self.word_bounds.push_back(0)
        self.text_bounds.push_back(0)
        self.expected_id = 1
        while start < size and self.fault == Fault.NONE:
            trimmed = end = find(text, start, size, b"\n")
            while trimmed > start and text[trimmed - 1] in b" \t\r":
                trimmed -= 1
            self.fault_line = line
            if trimmed == start:
                self.end_sentence()
            elif text[start] == b"#":
                self.clean.append(text + start, end - start)
                self.clean.push_back(b"\n")
            else:
                self.add_row(text + start, trimmed - start, line)
            start = end + 1
            line += 1
        if self.fault == Fault.NONE:
            self.end_sentence()
        return 0

    cdef int end_sentence(self) except -1 nogil:
        if self.range_end >= self.expected_id:
            self.fault, self.fault_line = Fault.BAD_RANGE, self.range_line
        elif self.expected_id > 1:
            self.clean.push_back(b"\n")
            self.word_bounds.push_back(self.word_lines.size())
            self.text_bounds.push_back(self.clean.size())
            self.expected_id, self.range_end = 1, 0
        return 0

    cdef int add_row(self, const char* text, int size, int line) except -1 nogil:
        cdef Row row
        cdef int i, mark, last, offset = self.clean.size()
        split_row(text, 0, size, &row)
        cdef int id_end = row.starts[1] - 1
        if not self.min_cells <= row.count <= self.max_cells:
            self.fault = Fault.CELL_COUNT
        elif row.has_empty:
            self.fault = Fault.EMPTY_CELL
        elif read_number(text, 0, id_end) == self.expected_id:
            self.expected_id += 1
            self.word_lines.push_back(line)
            for i in range(self.n_offsets):
                row.starts[i] += offset
            self.cell_starts.insert(
                self.cell_starts.end(), &row.starts[0], &row.starts[self.n_offsets]
            )
        elif find(text, 0, id_end, b"-") < id_end:  # a multiword token
            mark = find(text, 0, id_end, b"-")
            last = read_number(text, mark + 1, id_end)
            if not self.range_end < read_number(text, 0, mark) == self.expected_id <= last:
                self.fault = Fault.BAD_RANGE
            self.range_end, self.range_line = last, line
            self.range_rows.push_back(self.word_lines.size())
            self.range_rows.push_back(last - self.expected_id + 1)
            self.range_rows.push_back(offset)
            self.range_rows.push_back(offset + size)
        else:  # only an empty node is left
            mark = find(text, 0, id_end, b".")
            if read_number(text, 0, mark) < 0 or read_number(text, mark + 1, id_end) < 1:
                self.fault = Fault.BAD_ID
        self.clean.append(text, size)
        self.clean.push_back(b"\n")
        return 0

    def results(self):
        """The text, cells, line numbers, word bounds, text bounds and ranges: see `Rows`."""
        return (
            <bytes>self.clean,
            to_array(self.cell_starts, self.n_offsets),
            to_array(self.word_lines, 0),
            to_array(self.word_bounds, 0),
            to_array(self.text_bounds, 0),
            to_array(self.range_rows, 4),
        )


def read_numbers(bytes data, const int[:] starts, const int[:] ends):
    """The number that each string spells, or -1."""
    numbers = np.empty(starts.shape[0], np.int32)
    cdef int[::1] out = numbers
    cdef const char* text = data
    cdef Py_ssize_t i
    with nogil:
        for i in range(starts.shape[0]):
            out[i] = read_number(text, starts[i], ends[i])
    return numbers


def splice(bytes data, int start, int end, const int[:, ::1] cells, list changes):
    """`data[start:end]` with some cells of every word replaced.

    `changes` holds (cell number, column of new strings), by rising cell number.
    """
    cdef int count = len(changes), i, cell
    cdef vector[int] changed = [change[0] for change in changes]
    cdef vector[const char*] texts
    for _, column in changes:
        texts.push_back(<bytes>column.data)
    cdef const int[:, :, ::1] spans = np.array(
        [(column.starts, column.ends) for _, column in changes], np.int32
    ).reshape(count, 2, cells.shape[0])
    cdef const char* text = data
    cdef string out
    cdef Py_ssize_t word
    with nogil:
        out.reserve(2 * <size_t>(end - start))
        for word in range(cells.shape[0]):
            for i in range(count):
                cell = changed[i]
                out.append(text + start, cells[word, cell] - start)
                out.append(texts[i] + spans[i, 0, word], spans[i, 1, word] - spans[i, 0, word])
                start = cells[word, cell + 1] - 1
        out.append(text + start, end - start)
    return <bytes>out
