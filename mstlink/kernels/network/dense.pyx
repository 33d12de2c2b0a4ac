"""A dense layer, on activations and weights of one byte each.

    value[j] = scale[j] * (sum over i of weight[j][i] * (input[i] - ZERO)) + bias[j]

The sum is exact, and the scales are fixed in training. So a row's values do not depend on the rows
that are multiplied with it. products.h and arithmetic.h have the loops.
"""

cimport cython
from libc.stdint cimport int8_t, uint8_t, uintptr_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from mstlink.kernels.network.arithmetic cimport (
    MAX_BYTE, STEPS_PER_ONE, TILE_INPUTS, TILE_OUTPUTS, TILE_SIZE, ZERO_BYTE, Matrix, Outputs,
    multiply, quantise, rescale,
)

import numpy as np

ZERO, STEPS, HIGHEST, INPUT_MULTIPLE = ZERO_BYTE, STEPS_PER_ONE, MAX_BYTE, TILE_INPUTS
LONG_RUN = 32  # inputs. A longer run would gain little speed, and need coarser weights.
MAX_LANE_SUM = 32767 // MAX_BYTE


def lane_sums(weights, int run):
    """For each output, the largest sum of weights of one sign that meet in a lane of 16 bits.

    In a run of inputs, one lane takes the first two of every four, and another the last two.
    """
    padded = np.pad(weights.astype(np.float32), [(0, 0), (0, -weights.shape[1] % run)])
    in_lanes = padded.reshape(len(weights), -1, run // 4, 2, 2).swapaxes(2, 3)
    in_lanes = in_lanes.reshape(len(weights), -1, run // 2)
    larger_side = (np.abs(in_lanes).sum(axis=2) + np.abs(in_lanes.sum(axis=2))) / 2
    return larger_side.max(axis=1)


cdef inline int index_of_highest(const float* values, int count) noexcept nogil:
    """Eight maxima are kept apart, so that no comparison waits for the one before it."""
    cdef float[8] highest
    cdef int i, k
    for k in range(8):
        highest[k] = values[0]
    for i in range(count // 8):
        for k in range(8):
            highest[k] = max(highest[k], values[8 * i + k])
    for i in range(count // 8 * 8, count):
        highest[0] = max(highest[0], values[i])
    for k in range(1, 8):
        highest[0] = max(highest[0], highest[k])
    for i in range(count):
        if values[i] == highest[0]:
            return i
    return 0


@cython.final
cdef class PackedMatrix:
    """Weights in the order in which they are read. A row of sums has `stride` places."""

    cdef int pack(self, const int8_t* weights, int n_outputs, int n_inputs,
                  int run) except -1 nogil:
        cdef int j, i, total
        cdef int8_t* tile
        self.n_inputs, self.run = n_inputs, run
        self.stride = (n_outputs + <int>TILE_OUTPUTS - 1) // <int>TILE_OUTPUTS * <int>TILE_OUTPUTS
        self.memory.resize(self.stride * n_inputs + TILE_SIZE)
        self.tiles = &self.memory[<int>TILE_SIZE - <uintptr_t>self.memory.data() % <int>TILE_SIZE]
        self.starts.resize(self.stride)
        for j in range(n_outputs):
            tile = &self.tiles[j // <int>TILE_OUTPUTS * <int>TILE_OUTPUTS * n_inputs
                               + j % <int>TILE_OUTPUTS * <int>TILE_INPUTS]
            for i in range(n_inputs // <int>TILE_INPUTS):
                memcpy(tile + i * TILE_SIZE, weights + i * TILE_INPUTS, TILE_INPUTS)
            total = 0
            for i in range(n_inputs):
                total += weights[i]
            self.starts[j] = -<int>ZERO_BYTE * total  # as if ZERO were taken off each input
            weights += n_inputs
        return 0

    cdef void times(self, const uint8_t* inputs, int n_rows, int* sums) noexcept nogil:
        multiply(Matrix(self.tiles, self.starts.data(), self.n_inputs, self.stride, self.run),
                 inputs, n_rows, sums)


@cython.final
cdef class DenseKernel:
    """Runs a `stages.network.dense.Dense`. It never changes, so threads may share it."""

    def __init__(self, const int8_t[:, ::1] weights, scales, biases):
        self.n_outputs, self.n_inputs = weights.shape[0], weights.shape[1]
        self.scales, self.biases = scales, biases
        self.matrix = PackedMatrix()
        run = LONG_RUN
        while lane_sums(np.asarray(weights), run).max() > MAX_LANE_SUM:
            run //= 2
        self.matrix.pack(&weights[0, 0], self.n_outputs, self.n_inputs, run)

    def values(self, inputs):
        """A row of floats for each row of inputs."""
        return self.run(inputs, VALUES, np.empty((len(inputs), self.n_outputs), np.float32))

    def activations(self, inputs, bint relu=False):
        """The values as bytes, which another layer can read."""
        output = np.empty((len(inputs), self.n_outputs), np.uint8)
        return self.run(inputs, RELU if relu else ACTIVATIONS, output)

    def best(self, inputs):
        """The index of each row's highest value."""
        return self.run(inputs, BEST, np.empty((len(inputs), 1), np.int32))[:, 0]

    cdef Outputs outputs(self, const int* sums, int row) noexcept nogil:
        return Outputs(sums + row * self.matrix.stride, &self.scales[0], &self.biases[0])

    cdef object run(self, const uint8_t[:, ::1] inputs, Result result, output):
        if inputs.shape[1] != self.n_inputs:
            raise ValueError("the inputs do not fit the layer")
        cdef uint8_t[:, ::1] out = output.view(np.uint8)
        cdef vector[int] sums = vector[int](BLOCK_ROWS * self.matrix.stride)
        cdef vector[float] values = vector[float](self.n_outputs)
        cdef int row, in_block, best, n_rows = inputs.shape[0]
        with nogil:
            for row in range(n_rows):
                in_block = row % <int>BLOCK_ROWS
                if in_block == 0:
                    self.matrix.times(&inputs[row, 0], min(<int>BLOCK_ROWS, n_rows - row),
                                      sums.data())
                rescale(self.outputs(sums.data(), in_block), self.n_outputs, values.data())
                if result == VALUES:
                    memcpy(&out[row, 0], values.data(), out.shape[1])
                elif result == BEST:
                    best = index_of_highest(values.data(), self.n_outputs)
                    memcpy(&out[row, 0], &best, sizeof(best))
                else:
                    quantise(values.data(), self.n_outputs,
                             <int>ZERO_BYTE if result == RELU else 0, &out[row, 0])
        return output
