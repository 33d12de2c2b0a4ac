"""Bit-strings for vectors: each one's path from the top of a hierarchy (Ward 1963).

Ward's method needs memory quadratic in its points, so k-means first reduces the vectors to cluster
centres. It is written here because the libraries' versions cannot weight a centre by its size.
"""

import warnings
from collections.abc import Iterable, Sequence

import numpy as np

from mstlink.corpora.arrays import Array, Floats


def bit_strings(vectors: Floats, clusters: int, seed: int) -> list[str]:
    assigned = np.arange(len(vectors))
    if len(vectors) > clusters:
        from sklearn.cluster import MiniBatchKMeans
        from threadpoolctl import threadpool_limits

        k_means = MiniBatchKMeans(clusters, batch_size=4096, max_iter=5, random_state=seed)
        # On several threads, sums are added in an order that changes from run to run.
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            assigned = np.unique(k_means.fit_predict(vectors), return_inverse=True)[1]
    sizes = np.bincount(assigned)
    centres = np.column_stack([np.bincount(assigned, values) / sizes for values in vectors.T])
    paths = ward_paths(centres, sizes)
    return [paths[cluster] for cluster in assigned.tolist()]


def ward_paths(centres: Array, sizes: Array) -> list[str]:
    """Merges the two clusters whose union adds least variance, until one is left:

    cost(a, b) = size(a) * size(b) / (size(a) + size(b)) * |centre(a) - centre(b)|^2
    """
    centres, sizes = centres.astype(np.float64), sizes.astype(np.float64)
    merges = []
    merged = np.zeros(len(sizes), bool)

    def costs_from(a: int) -> Array:
        costs: Array = sizes[a] * sizes / (sizes[a] + sizes) * ((centres - centres[a]) ** 2).sum(1)
        costs[merged] = costs[a] = np.inf
        return costs

    costs = np.array([costs_from(a) for a in range(len(sizes))])
    for _ in range(len(sizes) - 1):
        a, b = sorted(divmod(int(costs.argmin()), len(sizes)))
        merges.append((a, b))
        centres[a] = np.average(centres[[a, b]], axis=0, weights=sizes[[a, b]])
        sizes[a] += sizes[b]
        merged[b] = True
        costs[b] = costs[:, b] = np.inf
        costs[a] = costs[:, a] = costs_from(a)
    return list(paths_of(range(len(sizes)), merges).values())


def paths_of(leaves: Iterable[int], merges: Sequence[tuple[int, int]]) -> dict[int, str]:
    """Each leaf's bit-string. A merge joins two clusters under the first one's number."""
    paths = dict.fromkeys(leaves, "" if merges else "0")
    for a, b in reversed(merges):
        paths[a], paths[b] = paths[a] + "0", paths[a] + "1"
    return paths
