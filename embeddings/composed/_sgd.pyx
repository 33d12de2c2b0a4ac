"""AdaGrad on skip-gram's loss (Mikolov et al. 2013), with negative samples from the same block.

A block is B arcs with the same relation r. Each dependent m[i] is scored with every head h[j]:

    score(i, j) = sum over d of  H[h[j], d] * D[m[i], d] * R[r, d]
    p(i, j)     = 1 / (1 + (B - 1) * exp(-score(i, j)))
    loss        = - sum over i of (log p(i, i) + sum over j != i of log(1 - p(i, j)))

A true arc has B - 1 false ones, so the best score is a pair's pointwise mutual information (Levy
and Goldberg 2014). Sharing the samples means that a word's row is read and written only once.
"""

from libc.math cimport expf, log, sqrtf
from libc.string cimport memset

cdef enum:
    BLOCK = 8
    SIZE = 32

BLOCK_SIZE = BLOCK
VECTOR_SIZE = SIZE


cdef inline void step(float* row, const float* gradient, float rate) noexcept nogil:
    """A row's last number is its sum of mean squared gradients."""
    cdef float squares[BLOCK]
    cdef int d, lane
    memset(squares, 0, sizeof(squares))
    for d in range(<int>SIZE // <int>BLOCK):  # in lanes, which the compiler can add at once
        for lane in range(<int>BLOCK):
            squares[lane] += gradient[BLOCK * d + lane] * gradient[BLOCK * d + lane]
    for lane in range(1, <int>BLOCK):
        squares[0] += squares[lane]
    row[<int>SIZE] += squares[0] / <int>SIZE
    rate /= sqrtf(row[<int>SIZE])
    for d in range(<int>SIZE):
        row[d] += rate * gradient[d]


cdef float train_block(float* table, const int* arcs, float rate) noexcept nogil:
    """Returns p(0, 0), from before the step."""
    cdef float heads[BLOCK][SIZE]
    cdef float heads_by_dimension[SIZE][BLOCK]
    cdef float dependents[BLOCK][SIZE]
    cdef float queries[BLOCK][SIZE]  # D * R
    cdef float errors[BLOCK][BLOCK]  # the gradient for each score
    cdef float scores[BLOCK]
    cdef float gradient[SIZE]
    cdef float relation_gradient[SIZE]
    cdef float* relation = table + <size_t>arcs[2] * (SIZE + 1)
    cdef float one = 1
    cdef int i, j, d
    for i in range(<int>BLOCK):
        for d in range(<int>SIZE):
            heads[i][d] = table[<size_t>arcs[3 * i] * (SIZE + 1) + d]
            dependents[i][d] = table[<size_t>arcs[3 * i + 1] * (SIZE + 1) + d]
            queries[i][d] = dependents[i][d] * relation[d]
        for d in range(<int>SIZE):
            heads_by_dimension[d][i] = heads[i][d]
    for i in range(<int>BLOCK):
        memset(scores, 0, sizeof(scores))
        for d in range(<int>SIZE):
            for j in range(<int>BLOCK):
                scores[j] += queries[i][d] * heads_by_dimension[d][j]
        for j in range(<int>BLOCK):
            errors[i][j] = (i == j) - one / (one + <int>(BLOCK - 1) * expf(-scores[j]))
    for j in range(<int>BLOCK):
        memset(gradient, 0, sizeof(gradient))
        for i in range(<int>BLOCK):
            for d in range(<int>SIZE):
                gradient[d] += errors[i][j] * queries[i][d]
        step(table + <size_t>arcs[3 * j] * (SIZE + 1), gradient, rate)
    memset(relation_gradient, 0, sizeof(relation_gradient))
    for i in range(<int>BLOCK):
        memset(gradient, 0, sizeof(gradient))
        for j in range(<int>BLOCK):
            for d in range(<int>SIZE):
                gradient[d] += errors[i][j] * heads[j][d]
        for d in range(<int>SIZE):
            relation_gradient[d] += gradient[d] * dependents[i][d]
            gradient[d] *= relation[d]
        step(table + <size_t>arcs[3 * i + 1] * (SIZE + 1), gradient, rate)
    step(relation, relation_gradient, rate)
    return one - errors[0][0]


def train_blocks(float[:, ::1] table, const int[:, :, ::1] blocks, float rate):
    """Takes a step for each block, in place, and returns a sample's mean of -log p(i, i).

    An arc is three rows of `table`: those of its head, its dependent and its relation.
    """
    cdef Py_ssize_t block
    cdef double loss = 0
    if table.shape[1] != SIZE + 1 or blocks.shape[1] != BLOCK or blocks.shape[2] != 3:
        raise ValueError("the table or the blocks have the wrong shape")
    with nogil:
        for block in range(blocks.shape[0]):
            loss -= log(1e-9 + train_block(&table[0, 0], &blocks[block, 0, 0], rate))
    return loss / max(blocks.shape[0], 1)
