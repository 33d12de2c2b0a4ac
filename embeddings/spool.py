"""Parsed text as integers on disk, so that it can be read twice in little memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mstlink.corpora.arrays import Array, Ints, run_starts
from mstlink.corpora.batch import Batch
from mstlink.corpora.column import Column
from mstlink.corpora.trees import parents_of
from mstlink.embeddings.forms import ROOT, link_form

DISTANCES = [f"{sign}{size}" for sign in "-+" for size in (1, 2, 3, 4, 5, "6-10", "11+")]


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
    labels: Ints
    distances: Ints  # indices into DISTANCES

    def above(self, values: Array, root: int = 0) -> Array:
        """For each word, its head's value."""
        taken: Array = np.append(values, root)[self.parents]
        return taken

    @property
    def links(self) -> Array:
        """Each arc's key: the head's number in the upper half, the dependent's in the lower."""
        keys: Array = self.above(self.forms).astype(np.int64) << 32 | self.forms
        return keys


class Spool:
    def __init__(self, path: Path) -> None:
        self.forms, self.labels = Vocabulary(link_form), Vocabulary()
        self.words = self.sentences = 0
        self._path, self._batches = path, 0
        path.touch()

    def add(self, batch: Batch) -> None:
        offsets = np.arange(len(batch)) - run_starts(batch.bounds) + 1 - batch.heads
        lengths = np.abs(offsets)
        arcs = Arcs(
            parents_of(batch.heads, batch.bounds),
            self.forms.number(batch["form"]),
            self.labels.number(batch["label"]),
            np.minimum(lengths, 6) - 1 + (lengths > 10) + 7 * (offsets > 0),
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
