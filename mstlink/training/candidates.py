"""Learns tag dictionaries: the classes that go with each word, suffix or prefix."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mstlink.corpora.arrays import Array, Hashes, Ints, Mask, bounds_of, run_starts
from mstlink.kernels.common.joint_keys import joint_hashes, joint_keys
from mstlink.kernels.linear.backoff import DEPTH_SHIFT
from mstlink.kernels.words.words import Words
from mstlink.stages.common.candidates import AmbiguityClasses, CandidateTable
from mstlink.stages.common.containers import KeyTable, Lists

_FOLDS = 10


@dataclass(frozen=True)
class BackoffLevel:
    """A step of backing off, from a whole word to ever shorter affixes."""

    key: str  # attributes, separated by spaces
    min_count: int  # a key seen this often ends the backing off
    examples: Mask | None = None  # the training items that count; by default all
    max_classes: int = 32  # in one candidate list
    min_share: float = 0  # of its key's examples, for a class to be a candidate


def learn_candidates(
    levels: Sequence[BackoffLevel], items: Words, classes: Ints
) -> tuple[CandidateTable, Lists]:
    """The table, and the lists of candidate classes that it refers to."""
    all_keys, totals, sizes, candidates = [], [], [], []
    n_classes = int(classes.max(initial=0)) + 1
    for depth, level in enumerate(levels):
        examples = slice(None) if level.examples is None else level.examples
        keys, numbers, key_counts = np.unique(
            _keys(level.key, depth, items, examples), return_inverse=True, return_counts=True
        )
        pairs, counts = np.unique(numbers * n_classes + classes[examples], return_counts=True)
        frequent = counts >= level.min_share * key_counts[pairs // n_classes]
        pairs, counts = pairs[frequent], counts[frequent]
        pairs = pairs[np.lexsort((-counts, pairs // n_classes))]
        size = np.bincount(pairs // n_classes, minlength=len(keys))
        rank = np.arange(len(pairs)) - run_starts(bounds_of(size))
        candidates.append(pairs[rank < level.max_classes] % n_classes)
        sizes.append(np.minimum(size, level.max_classes))
        all_keys.append(keys)
        totals.append(key_counts)
    table = CandidateTable(
        [level.key for level in levels],
        [level.min_count for level in levels],
        KeyTable.of(np.concatenate(all_keys)),
        np.concatenate(totals).astype(np.int32),
    )
    bounds = bounds_of(np.concatenate(sizes))
    return table, Lists(bounds, np.concatenate(candidates).astype(np.int32))


def merged_candidates(
    old: CandidateTable, candidates: Lists, items: Words, classes: Ints
) -> tuple[CandidateTable, Lists]:
    """Adds the keys and classes of more items. Items whose class is -1 are left out."""
    lists = [candidates.items[start:end].tolist() for start, end in pairwise(candidates.bounds)]
    counts = old.counts.tolist()
    new_keys: dict[int, int] = {}
    labelled = classes >= 0
    for depth, attributes in enumerate(old.keys):
        keys = _keys(attributes, depth, items, labelled)
        rows = (keys.tolist(), old.table.find(keys).tolist(), classes[labelled].tolist())
        for key, number, gold in zip(*rows, strict=True):
            if number < 0:
                number = new_keys.setdefault(key, len(lists))
            if number == len(lists):
                lists.append([])
                counts.append(0)
            counts[number] += 1
            if gold not in lists[number]:
                lists[number].append(gold)
    table = old.table.extended(np.array(list(new_keys), np.uint64))
    return replace(old, table=table, counts=np.array(counts, np.int32)), Lists.of(lists)


def _keys(key: str, depth: int, items: Words, rows: Array | slice) -> Array:
    return joint_keys(items[name][rows] for name in key.split()) + np.uint64(depth << DEPTH_SHIFT)


def ambiguity_classes(
    words: Hashes, values: Hashes, share: float
) -> tuple[AmbiguityClasses, Hashes]:
    """The classes, and each training word's class as the other folds give it (jackknifing).

    A word's class has the values that make up more than `share` of its occurrences.
    If a word's fold were counted too, no training word would be unknown or have a surprising
    value, and a classifier would rely on the classes too much.
    """
    folds = np.arange(len(words)) * _FOLDS // len(words)
    keys, word_numbers = np.unique(words, return_inverse=True)
    pairs, pair_numbers = np.unique(word_numbers << 32 | values, return_inverse=True)
    pair_words = pairs >> 32
    value_hashes = joint_hashes([pairs & 0xFFFFFFFF])
    cells = pair_numbers * _FOLDS + folds
    counts = np.bincount(cells, minlength=len(pairs) * _FOLDS).reshape(-1, _FOLDS)

    def classes_from(pair_counts: Array) -> Hashes:
        frequent = pair_counts > share * np.bincount(pair_words, pair_counts)[pair_words]
        sums = np.bincount(pair_words, np.where(frequent, value_hashes, 0)).astype(np.int64)
        return (sums & 0xFFFFFF).astype(np.uint32)

    total = counts.sum(axis=1)
    held_out = np.array([classes_from(total - counts[:, fold]) for fold in range(_FOLDS)])
    return AmbiguityClasses(KeyTable.of(keys, classes_from(total))), held_out[folds, word_numbers]


def frequencies(values: Array) -> Array:
    """How often each item's value occurs."""
    _, numbers, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[numbers]
