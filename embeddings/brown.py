"""Brown clusters (Brown et al. 1992), from batches of words to a bit-string for each word."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np
from scipy import sparse

from mstlink.corpora.arrays import Array
from mstlink.corpora.batch import Batch
from mstlink.corpora.errors import MstlinkError, counted
from mstlink.embeddings._brown import Window
from mstlink.embeddings.forms import link_form
from mstlink.embeddings.options import BrownOptions
from mstlink.embeddings.paths import Clusters
from mstlink.embeddings.spool import Vocabulary
from mstlink.embeddings.ward import paths_of

_BUFFER_WORDS = 1 << 21


def build_clusters(
    batches: Iterable[Batch],
    options: BrownOptions,
    progress: Callable[[range], Iterable[int]] = iter,
) -> Clusters:
    """The text is one stream, across sentence ends. `progress` wraps the loop over words."""
    vocabulary = Vocabulary(link_form)
    matrix = _count_bigrams(vocabulary.number(batch["form"]) for batch in batches)
    forms = vocabulary.strings()
    totals = matrix.sum(axis=0)
    kept = np.argsort(-totals, kind="stable")[: (totals >= options.min_count).sum()]
    if not len(kept):
        raise MstlinkError(
            f"No word occurs {options.min_count} times in {counted(int(totals.sum()), 'word')}. "
            "Give more text, or lower --min-count."
        )
    bits = brown_paths(matrix[kept][:, kept], totals[kept], options.clusters, progress)
    return Clusters([forms[word] for word in kept.tolist()], bits, totals[kept].tolist())


def _count_bigrams(runs: Iterable[Array]) -> sparse.csr_array:
    """[first, second] for words numbered from 1. Word 0 comes before them all."""
    matrix = sparse.csr_array((1, 1), dtype=np.int64)
    buffer = [np.zeros(1, np.int32)]
    n_buffered = 0
    for run in runs:
        buffer.append(run)
        n_buffered += len(run)
        if n_buffered >= _BUFFER_WORDS:
            words = np.concatenate(buffer)
            matrix = _with_bigrams(matrix, words)
            buffer = [words[-1:]]
            n_buffered = 0
    return _with_bigrams(matrix, np.concatenate(buffer))


def _with_bigrams(matrix: sparse.csr_array, words: Array) -> sparse.csr_array:
    """Grows the matrix to fit these words, and adds their bigrams to it."""
    size = max(matrix.shape[0], int(words.max()) + 1)
    matrix.resize((size, size))
    ones = np.ones(len(words) - 1, np.int64)
    return matrix + sparse.csr_array((ones, (words[:-1], words[1:])), matrix.shape)


def brown_paths(
    bigrams: sparse.csr_array,
    counts: Array,
    clusters: int,
    progress: Callable[[range], Iterable[int]] = iter,
) -> list[str]:
    """Each word's path from the top of the hierarchy. Words come commonest first."""
    size = min(clusters, len(counts)) + 1
    window = Window(size)
    free = list(reversed(range(size)))
    successors, predecessors = bigrams, bigrams.T.tocsr()
    slots = np.full(len(counts), size)  # of each word; `size` until it enters
    members: dict[int, list[int]] = {}

    def by_slot(neighbours: sparse.csr_array, word: int) -> Array:
        row = slice(*neighbours.indptr[word : word + 2])
        totals = np.bincount(
            slots[neighbours.indices[row]], weights=neighbours.data[row], minlength=size + 1
        )
        return totals.astype(np.int64)

    for word in progress(range(len(counts))):
        slot = slots[word] = free.pop()
        members[slot] = [word]
        window.add(slot, counts[word], by_slot(successors, word), by_slot(predecessors, word))
        if not free:
            kept, freed = window.merge_best()
            slots[members[freed]] = kept
            members[kept] += members.pop(freed)
            free.append(freed)
    paths = paths_of(members, [window.merge_best() for _ in range(len(members) - 1)])
    return [paths[slot] for slot in slots.tolist()]
