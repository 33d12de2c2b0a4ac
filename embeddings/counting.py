"""Counts links, and back-off links, in which one of the two words gives way to its tag.

Each part of the text is counted alone, into a file sorted by key. Keys are hashes, so any range of
them, a *pile*, holds an even share of every file, and piles are added up apart from each other.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from mstlink.corpora.arrays import Array
from mstlink.corpora.io.outputs import atomic_file
from mstlink.embeddings.pairs import Counts
from mstlink.embeddings.spool import Part, Spool, strings_in

# What is read of the head and of the dependent. A key's top two bits are its kind's index.
KINDS = (("forms", "forms"), ("forms", "tags"), ("tags", "forms"))
_KIND_SHIFT = 62
_ROW = np.dtype([("key", "<u8"), *((name, "<u4") for name in ("count", "right", "head", "own"))])
_TOTAL = np.dtype([("key", "<u8"), ("count", "<i8"), ("right", "<i8")])
_BYTES_PER_ROW = 120  # while a pile is added up


def write_counts(part: Part, path: Path) -> None:
    tables = []
    for kind, (head, dependent) in enumerate(KINDS):
        keys, examples, owners, counts = np.unique(part.keys(head, dependent), True, True, True)
        rows = np.empty(len(keys), _ROW)
        rows["key"], rows["count"] = keys | np.uint64(kind << _KIND_SHIFT), counts
        rows["right"] = np.bincount(owners, part.offsets > 0)
        rows["head"] = part.above(part.numbers[head])[examples]
        rows["own"] = part.numbers[dependent][examples]
        tables.append(rows)
    with atomic_file(path) as stream:
        np.save(stream, np.concatenate(tables))


@dataclass(frozen=True)
class Pile:
    files: Sequence[Path]
    low: int
    high: int
    least: int

    def add_up(self) -> Array:
        """The totals of this range's keys that occur at least `least` times."""
        rows = np.concatenate([np.empty(0, _ROW), *map(self._share, self.files)])
        keys, owners = np.unique(rows["key"], return_inverse=True)
        totals = np.empty(len(keys), _TOTAL)
        totals["key"] = keys
        for name in ("count", "right"):
            totals[name] = np.bincount(owners, rows[name], len(keys))
        frequent: Array = totals[totals["count"] >= self.least]
        return frequent

    def _share(self, file: Path) -> Array:
        rows = np.load(file, mmap_mode="r")
        start, end = (bisect_left(rows["key"], np.uint64(key)) for key in (self.low, self.high))
        return np.array(rows[start:end])


def piles_of(files: Sequence[Path], least: int, memory: int, workers: int) -> list[Pile]:
    """Enough piles for each to fit in `memory` bytes, and for every worker to have some."""
    rows = sum(file.stat().st_size for file in files) // _ROW.itemsize
    count = len(KINDS) * max(math.ceil(rows * _BYTES_PER_ROW / memory), workers)
    edges = [(len(KINDS) << _KIND_SHIFT) * pile // count for pile in range(count + 1)]
    return [Pile(files, low, high, least) for low, high in pairwise(edges)]


def name_totals(
    piles: Sequence[Array], spool: Spool, most: int | None
) -> tuple[Array, list[Counts]]:
    """The keys of the links, and the counts of each kind with their words, commonest first."""
    totals = np.sort(np.concatenate(piles), order="key", kind="stable")
    kinds = totals["key"] >> np.uint64(_KIND_SHIFT)
    order = np.argsort(-totals["count"], kind="stable")
    kept = [order[kinds[order] == kind][:most] for kind in range(len(KINDS))]
    words = _words_of(np.ascontiguousarray(totals["key"]), np.concatenate(kept), spool)
    return totals["key"][kept[0]], [
        Counts(*words[:, rows].tolist(), *(totals[n][rows].tolist() for n in ("count", "right")))
        for rows in kept
    ]


def _words_of(keys: Array, wanted: Array, spool: Spool) -> Array:
    """The head and the dependent of some of the rising `keys`, from any part that has them."""
    words, unnamed = np.empty((2, len(keys)), object), np.zeros(len(keys), bool)
    unnamed[wanted] = True
    for path in spool.paths if len(keys) else ():
        rows = np.load(path.with_suffix(".npy"))
        strings = {field: np.array(values, object) for field, values in strings_in(path).items()}
        found = np.searchsorted(keys, rows["key"]).clip(max=len(keys) - 1)
        new = (keys[found] == rows["key"]) & unnamed[found]
        for kind, (head, dependent) in enumerate(KINDS):
            some = new & (rows["key"] >> np.uint64(_KIND_SHIFT) == kind)
            words[0, found[some]] = strings[head][rows["head"][some]]
            words[1, found[some]] = strings[dependent][rows["own"][some]]
        unnamed[found[new]] = False
    return words
