"""Embeds words, and runs a layer of a bidirectional LSTM (Hochreiter and Schmidhuber, 1997).

In each direction, with h and c starting at 0:

    i, f, g, o = dense([x[t], h[t - 1]])
    c[t] = sigmoid(f) * c[t - 1] + sigmoid(i) * tanh(g)
    h[t] = sigmoid(o) * tanh(c[t])

A layer's output joins the two directions' h. A residual layer adds its input to that.

Sentences of like length are stepped together, so that each weight that is read serves many rows.
"""

cimport cython
from libc.stdint cimport int8_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset
from libcpp.vector cimport vector

from mstlink.kernels.common.simd cimport add_rows, prefetch
from mstlink.kernels.network.arithmetic cimport MAX_BYTE, ZERO_BYTE, quantise, step_cells
from mstlink.kernels.network.dense cimport BLOCK_ROWS, DenseKernel

import numpy as np

cdef enum:
    LOOK_AHEAD = 2  # in words: how early their rows of the table are asked for


def embed(const int8_t[::1] table, float unit, int width, const int[:, ::1] rows):
    """For each word, the sum of its rows of the table, as activations."""
    activation_array = np.empty((rows.shape[0], width), np.uint8)
    cdef uint8_t[:, ::1] activations = activation_array
    cdef vector[uint32_t] slots = vector[uint32_t](rows.shape[1])
    cdef vector[int] sums = vector[int](width)
    cdef vector[float] values = vector[float](width)
    cdef int word, later, i
    with nogil:
        for word in range(rows.shape[0]):
            later = min(word + <int>LOOK_AHEAD, rows.shape[0] - 1)
            for i in range(rows.shape[1]):
                prefetch(&table[rows[later, i] * width])
                prefetch(&table[rows[later, i] * width + width - 1])
                slots[i] = rows[word, i] * width
            add_rows(&table[0], slots.data(), rows.shape[1], width, sums.data())
            for i in range(width):
                values[i] = sums[i] * unit
            quantise(values.data(), width, 0, &activations[word, 0])
    return activation_array


def run_layer(DenseKernel forward, DenseKernel backward, const uint8_t[:, ::1] inputs,
              const int[::1] bounds, bint residual):
    """The outputs for the words of the sentences with these bounds."""
    cdef int n_sentences = bounds.shape[0] - 1, block, first, count
    cdef const int[::1] longest_first = np.argsort(-np.diff(bounds)).astype(np.int32)
    output_array = np.empty((inputs.shape[0], forward.n_outputs // 2), np.uint8)
    cdef Direction rightwards = Direction(forward, inputs, output_array, bounds, False)
    cdef Direction leftwards = Direction(backward, inputs, output_array, bounds, True)
    cdef uint8_t[:, ::1] outputs = output_array
    with nogil:
        for block in range((n_sentences + <int>BLOCK_ROWS - 1) // <int>BLOCK_ROWS):
            first = block * <int>BLOCK_ROWS
            count = min(<int>BLOCK_ROWS, n_sentences - first)
            rightwards.run(&longest_first[first], count)
            leftwards.run(&longest_first[first], count)
        if residual:
            add_activations(&inputs[0, 0], inputs.shape[0] * inputs.shape[1], &outputs[0, 0])
    return output_array


cdef void add_activations(const uint8_t* terms, Py_ssize_t count, uint8_t* sums) noexcept nogil:
    cdef Py_ssize_t i
    cdef uint8_t total
    for i in range(count):
        total = sums[i] + terms[i]
        sums[i] = min(max(total, <uint8_t>ZERO_BYTE), <uint8_t>(ZERO_BYTE + MAX_BYTE)) - ZERO_BYTE


@cython.final
cdef class Direction:
    """The workspace of one direction of a layer. It writes its half of each row of `outputs`."""

    cdef DenseKernel layer
    cdef const uint8_t[:, ::1] inputs
    cdef uint8_t[:, ::1] outputs
    cdef const int[::1] bounds
    cdef bint is_backward
    cdef int width
    cdef vector[uint8_t] joined  # for each sentence, x[t] and then h[t - 1]
    cdef vector[int] sums
    cdef vector[float] cells

    def __init__(self, DenseKernel layer, inputs, outputs, bounds, bint is_backward):
        self.layer, self.inputs, self.outputs, self.bounds = layer, inputs, outputs, bounds
        self.is_backward = is_backward
        self.width = layer.n_outputs // 4
        if layer.n_inputs != self.inputs.shape[1] + self.width:
            raise ValueError("the inputs do not fit the layer")
        self.joined.resize(BLOCK_ROWS * layer.n_inputs)
        self.sums.resize(BLOCK_ROWS * layer.matrix.stride)
        self.cells.resize(BLOCK_ROWS * self.width)

    cdef void run(self, const int* sentences, int count) noexcept nogil:
        """The sentences come longest first, so those that have ended are always the last rows."""
        cdef int width = self.width, n_inputs = self.inputs.shape[1], t, row
        cdef int[BLOCK_ROWS] words
        cdef uint8_t* h
        memset(self.joined.data(), ZERO_BYTE, self.joined.size())
        memset(self.cells.data(), 0, sizeof(float) * self.cells.size())
        for t in range(self.length(sentences[0])):
            while self.length(sentences[count - 1]) <= t:
                count -= 1
            for row in range(count):
                if self.is_backward:
                    words[row] = self.bounds[sentences[row] + 1] - 1 - t
                else:
                    words[row] = self.bounds[sentences[row]] + t
                memcpy(&self.joined[row * self.layer.n_inputs], &self.inputs[words[row], 0],
                       n_inputs)
            self.layer.matrix.times(self.joined.data(), count, self.sums.data())
            for row in range(count):
                h = &self.joined[row * self.layer.n_inputs + n_inputs]
                step_cells(self.layer.outputs(self.sums.data(), row), width,
                           &self.cells[row * width], h)
                memcpy(&self.outputs[words[row], self.is_backward * width], h, width)

    cdef inline int length(self, int sentence) noexcept nogil:
        return self.bounds[sentence + 1] - self.bounds[sentence]
