"""Brown clusters, from batches of words to a bit-string for each word."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import chain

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

_WORDS_PER_SUM = 1 << 21


def build_clusters(
    batches: Iterable[Batch],
    options: BrownOptions,
    watch: Callable[[range], Iterable[int]] = iter,
) -> Clusters:
    """The text is one stream, across sentence ends. `watch` may show the words go by."""
    vocabulary = Vocabulary(link_form)
    matrix = _count_bigrams(vocabulary.number(batch["form"]) for batch in batches)
    forms, totals = vocabulary.strings(), matrix.sum(axis=0)
    kept = np.argsort(-totals, kind="stable")[: (totals >= options.min_count).sum()]
    if not len(kept):
        raise MstlinkError(
            f"No word occurs {options.min_count} times in {counted(int(totals.sum()), 'word')}. "
            "Give more text, or lower --min-count."
        )
    bits = brown_paths(matrix[kept][:, kept], totals[kept], options.clusters, watch)
    return Clusters([forms[word] for word in kept.tolist()], bits, totals[kept].tolist())


def _count_bigrams(runs: Iterable[Array]) -> sparse.csr_array:
    """[first, second] for words numbered from 1. Word 0 comes before them all."""
    matrix, held, size = sparse.csr_array((1, 1), dtype=np.int64), [np.zeros(1, np.int32)], 0
    for run in chain(runs, [None]):
        if run is not None:
            held.append(run)
            if (size := size + len(run)) < _WORDS_PER_SUM:
                continue
        words = np.concatenate(held)
        matrix.resize((max(matrix.shape[0], int(words.max()) + 1),) * 2)
        ones = np.ones(len(words) - 1, np.int64)
        matrix += sparse.csr_array((ones, (words[:-1], words[1:])), matrix.shape)
        held, size = [words[-1:]], 0
    return matrix


def brown_paths(
    bigrams: sparse.csr_array,
    counts: Array,
    clusters: int,
    watch: Callable[[range], Iterable[int]] = iter,
) -> list[str]:
    """Each word's path from the top of the hierarchy. Words come commonest first."""
    words, size = len(counts), min(clusters, len(counts)) + 1
    window, free, sides = Window(size), list(range(size))[::-1], (bigrams, bigrams.T.tocsr())
    slots = np.full(words, size)  # of each word; `size` until it enters
    members: dict[int, list[int]] = {}

    def by_slot(side: sparse.csr_array, word: int) -> Array:
        row = slice(*side.indptr[word : word + 2])
        return np.bincount(slots[side.indices[row]], side.data[row], size + 1).astype(np.int64)

    for word in watch(range(words)):
        slot = slots[word] = free.pop()
        members[slot] = [word]
        window.add(slot, counts[word], *(by_slot(side, word) for side in sides))
        if not free:
            kept, freed = window.merge_best()
            slots[members[freed]] = kept
            members[kept] += members.pop(freed)
            free.append(freed)
    paths = paths_of(members, [window.merge_best() for _ in range(len(members) - 1)])
    return [paths[slot] for slot in slots.tolist()]
