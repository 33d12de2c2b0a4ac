"""Brown clusters, from batches of words to a bit-string for each word."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from scipy import sparse

from mstlink.corpora.arrays import Array
from mstlink.corpora.batch import Batch
from mstlink.corpora.errors import MstlinkError, counted
from mstlink.embeddings._brown import Window
from mstlink.embeddings.counting import count_keys
from mstlink.embeddings.forms import link_form
from mstlink.embeddings.options import BrownOptions
from mstlink.embeddings.paths import Clusters
from mstlink.embeddings.spool import Vocabulary
from mstlink.embeddings.ward import paths_of


def build_clusters(
    batches: Iterable[Batch],
    options: BrownOptions,
    scratch: Path,
    watch: Callable[[range], Iterable[int]] = iter,
) -> Clusters:
    """The text is one stream, across sentence ends. `watch` may show the words go by."""
    vocabulary = Vocabulary(link_form)

    def bigrams() -> Iterator[Array]:
        last = 0
        for batch in filter(len, batches):
            words = vocabulary.number(batch["form"]).astype(np.int64)
            yield np.append(last, words[:-1]) << 32 | words
            last = words[-1]

    keys, counts = count_keys(bigrams(), 1, scratch)
    forms, firsts, seconds = vocabulary.strings(), keys >> 32, keys & 0xFFFFFFFF
    totals = np.bincount(seconds, counts, len(forms)).astype(np.int64)
    kept = np.argsort(-totals, kind="stable")[: (totals >= options.min_count).sum()]
    if not len(kept):
        raise MstlinkError(
            f"No word occurs {options.min_count} times in {counted(int(totals.sum()), 'word')}. "
            "Give more text, or lower --min-count."
        )
    matrix = sparse.csr_array((counts, (firsts, seconds)), (len(forms), len(forms)))
    bits = brown_paths(matrix[kept][:, kept], totals[kept], options.clusters, watch)
    return Clusters([forms[word] for word in kept.tolist()], bits, totals[kept].tolist())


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
