"""Checked trees held in memory, for training."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mstlink.corpora.arrays import Array, Ints, bounds_of, select_runs
from mstlink.corpora.batch import Batch
from mstlink.corpora.column import Column
from mstlink.corpora.errors import InputError, counted, warn
from mstlink.corpora.formats.columns import FIELDS
from mstlink.corpora.io.files import Source, name_of
from mstlink.corpora.reading import read_batches
from mstlink.corpora.sentence import Sentence, sentences_in
from mstlink.corpora.text.nfc import composed_column
from mstlink.corpora.trees import check_trees, extra_roots


@dataclass(frozen=True, eq=False)
class Treebank:
    """Like a batch it has columns, `bounds` and `heads`, but it may span files and be divided."""

    columns: Mapping[str, Column]
    heads: Ints
    bounds: Ints
    sentences: Sequence[Sentence]
    paths: Column  # with `lines`, where each word was read
    lines: Ints

    @classmethod
    def of(cls, batches: Sequence[Batch]) -> Treebank:
        paths = Column.of(batch.rows.path for batch in batches)
        return cls(
            {name: _packed([batch[name] for batch in batches]) for name in FIELDS},
            np.concatenate([batch.heads for batch in batches]),
            bounds_of(np.concatenate([np.diff(batch.bounds) for batch in batches])),
            [sentence for batch in batches for sentence in sentences_in(batch)],
            paths[np.repeat(np.arange(len(batches)), [len(batch) for batch in batches])],
            np.concatenate([batch.rows.lines for batch in batches]),
        )

    @classmethod
    def read(
        cls,
        sources: Sequence[Source],
        format: str = "auto",
        encoding: str | None = None,
        partial: bool = False,
    ) -> Treebank:
        """With `partial`, a head may be `_`, and is then -1."""
        treebank = cls.of([b for s in sources for b in _checked(s, format, encoding, partial)])
        if (treebank.heads < 0).all():
            raise InputError(name_of(sources[0]), None, "no word has a head", "Give some heads")
        roots = extra_roots(treebank.heads, treebank.bounds)
        if len(roots):
            warn(
                f"{treebank.place(roots[0])}: a second root ({counted(len(roots), 'extra root')} "
                "in all). The parser will give every sentence one root."
            )
        return treebank

    def __len__(self) -> int:
        """The number of words."""
        return len(self.heads)

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def place(self, word: int) -> str:
        return f"{self.paths[word : word + 1].strings()[0]}:{self.lines[word]}"

    def with_columns(self, columns: Mapping[str, Column]) -> Treebank:
        return replace(self, columns={**self.columns, **columns})

    def select(self, mask: Array) -> Treebank:
        """The sentences that a mask picks."""
        words, bounds = select_runs(self.bounds, mask)
        return Treebank(
            {name: column[words] for name, column in self.columns.items()},
            self.heads[words],
            bounds,
            [self.sentences[index] for index in np.flatnonzero(mask).tolist()],
            self.paths[words],
            self.lines[words],
        )

    def folds(self, count: int) -> Ints:
        """A fold for each sentence. Folds are contiguous, so a document is seldom in two."""
        sentences = len(self.sentences)
        return (np.arange(sentences) * min(count, sentences) // sentences).astype(np.int32)


def _checked(source: Source, format: str, encoding: str | None, partial: bool) -> Iterator[Batch]:
    words = 0
    for batch in read_batches(source, format, encoding):
        check_trees(batch, partial)
        words += len(batch)
        yield batch
    if not words:
        raise InputError(name_of(source), None, "no sentences in the file", "Give a treebank")


def _packed(columns: Sequence[Column]) -> Column:
    """The columns joined, without the rest of the text that each one points into."""
    return Column.join([composed_column(column) for column in columns])
