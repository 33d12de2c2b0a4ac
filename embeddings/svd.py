"""A fast alternative to skip-gram (Levy and Goldberg 2014).

It factorises the matrix of positive pointwise mutual information by SVD.
"""

import numpy as np
from scipy import sparse

from mstlink.corpora.arrays import Floats
from mstlink.embeddings.tuples import Tuples

_MAX_CONTEXTS = 1000


def svd_vectors(tuples: Tuples, dimensions: int, window: int) -> Floats:
    """A vector for each link, from the commonest contexts within `window` of it.

    Contexts are so few that the singular vectors come at once from their small Gram matrix.
    """
    contexts = np.delete(tuples.rows[:, max(2 - window, 0) : 3 + window], min(window, 2), axis=1)
    counts = np.bincount(contexts.ravel())
    kept = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MAX_CONTEXTS)]
    ones = np.ones(contexts.size, np.float32)
    targets = np.repeat(tuples.rows[:, 2], contexts.shape[1])
    matrix = sparse.csr_array((ones, (targets, contexts.ravel())), (tuples.targets, len(counts)))
    matrix = matrix[:, kept]
    totals = np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
    context_probs = (counts[kept] / counts[kept].sum()).astype(np.float32)
    matrix.data = np.maximum(np.log(matrix.data / totals / context_probs[matrix.indices]), 0)
    _, axes = np.linalg.eigh((matrix.T @ matrix).toarray().astype(np.float64))
    axes = axes[:, ::-1][:, :dimensions]
    axes = np.pad(axes, ((0, 0), (0, dimensions - axes.shape[1]))).astype(np.float32)
    vectors: Floats = matrix @ axes
    return vectors
