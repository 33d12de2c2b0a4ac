"""What training saw with each word, suffix or prefix."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mstlink.corpora.arrays import Array, Hashes, Ints, Mask, bounds_of, run_starts
from mstlink.corpora.records import stored_as
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.common.tables import KeyTable, Lists, joint_hashes, joint_keys
from mstlink.storage.checks import require, require_array


@dataclass(frozen=True)
class BackoffLevel:
    """A step of backing off, from a whole word to ever shorter pieces of it."""

    key: str  # attributes, separated by spaces
    min_count: int  # a key seen this often ends the backing off
    examples: Mask | None = None  # the training items that count; by default all
    max_classes: int = 32  # classes in one menu


@stored_as("Lexicon", keys="keys", min_counts="enough", table="table", counts="counts")
@dataclass(frozen=True, eq=False)
class Lexicon:
    """Finds each item's menus: for every level, the classes seen with its key, commonest first."""

    keys: Sequence[str]
    min_counts: Sequence[int]
    table: KeyTable
    counts: Ints  # how often each menu's key was seen

    def __post_init__(self) -> None:
        require_array(self.counts, np.int32, (self.table.limit,), "menu counts")
        require(len(self.keys) == len(self.min_counts), "lexicon levels")

    @classmethod
    def learn(
        cls, levels: Sequence[BackoffLevel], items: Attributes, classes: Ints
    ) -> tuple[Lexicon, Lists]:
        """The lexicon, and the menus that it refers to."""
        all_keys, totals, sizes, offers = [], [], [], []
        span = int(classes.max(initial=0)) + 1
        for depth, level in enumerate(levels):
            examples = slice(None) if level.examples is None else level.examples
            keys, numbers, seen = np.unique(
                _keys(level.key, depth, items, examples), return_inverse=True, return_counts=True
            )
            pairs, counts = np.unique(numbers * span + classes[examples], return_counts=True)
            pairs = pairs[np.lexsort((-counts, pairs // span))]
            size = np.bincount(pairs // span, minlength=len(keys))
            rank = np.arange(len(pairs)) - run_starts(bounds_of(size))
            offers.append(pairs[rank < level.max_classes] % span)
            sizes.append(np.minimum(size, level.max_classes))
            all_keys.append(keys)
            totals.append(seen)
        lexicon = cls(
            [level.key for level in levels],
            [level.min_count for level in levels],
            KeyTable.of(np.concatenate(all_keys)),
            np.concatenate(totals).astype(np.int32),
        )
        return lexicon, Lists(
            bounds_of(np.concatenate(sizes)), np.concatenate(offers).astype(np.int32)
        )

    def merged(self, menus: Lists, items: Attributes, classes: Ints) -> tuple[Lexicon, Lists]:
        """With the keys and classes of more items, but those whose class is -1."""
        lists = [some.tolist() for some in np.split(menus.items, menus.bounds[1:-1])][: len(menus)]
        counts, new = self.counts.tolist(), dict[int, int]()
        for depth, key in enumerate(self.keys):
            keys = _keys(key, depth, items, classes >= 0)
            rows = (keys.tolist(), self.table.find(keys).tolist(), classes[classes >= 0].tolist())
            for own, menu, seen in zip(*rows, strict=True):
                if menu < 0 and (menu := new.setdefault(own, len(lists))) == len(lists):
                    lists.append([])
                    counts.append(0)
                counts[menu] += 1
                lists[menu] += [seen] * (seen not in lists[menu])
        table = self.table.extended(np.array(list(new), np.uint64))
        return replace(self, table=table, counts=np.array(counts, np.int32)), Lists.of(lists)

    def candidate_lists(self, items: Attributes, at_least: int = 0) -> Ints:
        """A row of menu numbers for each item. `at_least` raises every level's `enough`."""
        menus = np.full((len(items), len(self.keys)), -1, np.int32)
        undecided = np.arange(len(items))
        for depth, (key, enough) in enumerate(zip(self.keys, self.min_counts, strict=True)):
            found = menus[undecided, depth] = self.table.find(_keys(key, depth, items, undecided))
            undecided = undecided[(found < 0) | (self.counts[found] < max(enough, at_least))]
        return menus


def _keys(key: str, depth: int, items: Attributes, chosen: Array | slice) -> Array:
    return joint_keys(items[name][chosen] for name in key.split()) + np.uint64(depth << 56)


@stored_as("Summary", table="table")
@dataclass(frozen=True, eq=False)
class AmbiguityClasses:
    """For each word, one hash of the set of values that it often had in training."""

    table: KeyTable

    @classmethod
    def learn(
        cls, words: Hashes, values: Hashes, share: float, counted: Mask | None = None
    ) -> tuple[AmbiguityClasses, Hashes]:
        """The summary, and each training word's hash as the other tenths of the data give it.

        With its own tenth counted, no training word would be new or have a surprising value, and
        a classifier would learn to trust the summary too much.
        """
        folds = np.arange(len(words)) * 10 // len(words)
        keys, word_numbers = np.unique(words, return_inverse=True)
        pairs, pair_numbers = np.unique(word_numbers << 32 | values, return_inverse=True)
        owner, marks = pairs >> 32, joint_hashes([pairs & 0xFFFFFFFF])
        weights = np.ones(len(words)) if counted is None else counted
        counts = np.bincount(pair_numbers * 10 + folds, weights, len(pairs) * 10).reshape(-1, 10)

        def summarise(seen: Array) -> Hashes:
            often = seen > share * np.bincount(owner, seen)[owner]
            sums = np.bincount(owner, marks * often).astype(np.int64)
            return (sums & 0xFFFFFF).astype(np.uint32)

        total = counts.sum(axis=1)
        held_out = np.array([summarise(total - counts[:, fold]) for fold in range(10)])
        return cls(KeyTable.of(keys, summarise(total))), held_out[folds, word_numbers]

    def of(self, words: Hashes) -> Hashes:
        return np.maximum(self.table.find(words), 0).astype(np.uint32)


def usual_casing(words: Attributes, starts: Ints) -> tuple[AmbiguityClasses, Hashes]:
    """How each word is capitalised when it is not one of the sentence `starts`."""
    inside = np.ones(len(words), bool)
    inside[starts] = False
    return AmbiguityClasses.learn(words["lower"], words["casing"], 0.25, inside)


def frequencies(values: Array) -> Array:
    """How often each item's value occurs."""
    _, numbers, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[numbers]
