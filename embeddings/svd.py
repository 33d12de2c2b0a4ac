"""The shortcut to skip-gram: factorise the matrix of positive pointwise mutual information."""

import numpy as np
from scipy import sparse

from mstlink.corpora.arrays import Floats
from mstlink.embeddings.tuples import Tuples

_MOST_CONTEXTS = 1000


def svd_vectors(tuples: Tuples, dimensions: int, window: int) -> Floats:
    """A vector for each link, from the commonest contexts within `window` of it.

    Contexts are so few that the singular vectors come at once from their small Gram matrix.
    """
    around = np.delete(tuples.rows[:, max(2 - window, 0) : 3 + window], min(window, 2), axis=1)
    counts = np.bincount(around.ravel())
    kept = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MOST_CONTEXTS)]
    ones, owners = np.ones(around.size, np.float32), np.repeat(tuples.rows[:, 2], around.shape[1])
    matrix = sparse.csr_array((ones, (owners, around.ravel())), (tuples.targets, len(counts)))
    matrix = matrix[:, kept]
    totals = np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
    shares = (counts[kept] / counts[kept].sum()).astype(np.float32)
    matrix.data = np.maximum(np.log(matrix.data / totals / shares[matrix.indices]), 0)
    _, axes = np.linalg.eigh((matrix.T @ matrix).toarray().astype(np.float64))
    axes = axes[:, ::-1][:, :dimensions]
    axes = np.pad(axes, ((0, 0), (0, dimensions - axes.shape[1]))).astype(np.float32)
    vectors: Floats = matrix @ axes
    return vectors
