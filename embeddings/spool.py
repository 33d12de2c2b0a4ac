"""Parsed text as integers on disk, so that it can be read twice in little memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mstlink.corpora.arrays import Array, Ints, run_starts
from mstlink.corpora.batch import Batch, coarse_tags
from mstlink.corpora.column import Column
from mstlink.corpora.trees import parents_of
from mstlink.embeddings.forms import ROOT, link_form

DISTANCES = [f"{sign}{size}" for sign in "-+" for size in (1, 2, 3, 4, 5, "6-10", "11+")]


def distance_bins(offsets: Any) -> Any:
    """The index in DISTANCES of a dependent's position less its head's, or of an array of them."""
    return np.minimum(abs(offsets), 6) - 1 + (abs(offsets) > 10) + 7 * (offsets > 0)


class Vocabulary:
    """Numbers strings in order of appearance. The root's is 0."""

    def __init__(self, spell: Callable[[str], str] = str) -> None:
        self._spell, self._numbers = spell, {ROOT: 0}

    def number(self, column: Column) -> Ints:
        values, indices = column.distinct()
        numbers = self._numbers
        found = [numbers.setdefault(s, len(numbers)) for s in map(self._spell, values.strings())]
        return np.array(found, np.int32)[indices]

    def strings(self) -> list[str]:
        return list(self._numbers)


class Arcs(NamedTuple):
    """One arc for each word of a batch."""

    parents: Ints  # indices into these arrays; -1 for the root
    forms: Ints
    tags: Ints
    labels: Ints
    distances: Ints  # indices into DISTANCES

    def above(self, values: Array, root: int = 0) -> Array:
        """For each word, its head's value."""
        taken: Array = np.append(values, root)[self.parents]
        return taken

    @property
    def rightward(self) -> Array:
        return self.distances >= len(DISTANCES) // 2

    def pairs(self, head: str, dependent: str) -> Array:
        """Each arc's key: a field of its head in the upper half, and one of its own below."""
        keys: Array = self.above(getattr(self, head)).astype(np.int64) << 32 | getattr(
            self, dependent
        )
        return keys


class Spool:
    def __init__(self, path: Path) -> None:
        self.words = self.sentences = 0
        self._path, self._batches = path, 0
        self._vocabularies = {
            "forms": Vocabulary(link_form),
            "tags": Vocabulary(),
            "labels": Vocabulary(),
        }
        path.write_bytes(b"")

    @classmethod
    def of(cls, batches: Iterable[Batch], path: Path) -> Spool:
        spool = cls(path)
        for batch in filter(len, batches):
            spool.add(batch)
        return spool

    def strings(self, field: str) -> list[str]:
        """What the numbers in a field of `Arcs` stand for."""
        return self._vocabularies[field].strings()

    def add(self, batch: Batch) -> None:
        offsets = np.arange(len(batch)) - run_starts(batch.bounds) + 1 - batch.heads
        arcs = Arcs(
            parents_of(batch.heads, batch.bounds),
            self._vocabularies["forms"].number(batch["form"]),
            self._vocabularies["tags"].number(coarse_tags(batch)),
            self._vocabularies["labels"].number(batch["label"]),
            distance_bins(offsets),
        )
        with self._path.open("ab") as stream:
            np.save(stream, np.array(arcs, np.int32))
        self._batches += 1
        self.words += len(batch)
        self.sentences += len(batch.bounds) - 1

    def __iter__(self) -> Iterator[Arcs]:
        with self._path.open("rb") as stream:
            for _ in range(self._batches):
                yield Arcs(*np.load(stream))
