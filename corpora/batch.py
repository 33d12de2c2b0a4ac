"""Some thousands of words in columns: what readers make, stages add to, and writers consume."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from mstlink.corpora.arrays import Ints
from mstlink.corpora.column import Column
from mstlink.corpora.errors import InputError
from mstlink.corpora.formats import mst
from mstlink.corpora.formats._rows import read_numbers
from mstlink.corpora.formats.registry import LAYOUTS
from mstlink.corpora.formats.rows import Rows
from mstlink.corpora.sentence import Sentence

if TYPE_CHECKING:
    from mstlink.corpora.treebank import Treebank


@dataclass(frozen=True, eq=False)
class Batch:
    """A table as read, with the columns that have been predicted since.

    `batch["form"]` is a column; the fields are form, lemma, upos, xpos, feats, head, label, misc.
    """

    rows_: Rows
    predicted: Mapping[str, Column] = field(default_factory=dict)
    prefer_predicted: bool = False  # in CoNLL 2009, which keeps both gold and predicted cells

    def __len__(self) -> int:
        """The number of words."""
        return len(self.rows_.cells)

    def __iter__(self) -> Iterator[Sentence]:
        return (Sentence(self, index) for index in range(len(self.bounds) - 1))

    def __getitem__(self, name: str) -> Column:
        if name in self.predicted:
            return self.predicted[name]
        if name not in self._read:
            self._read[name] = self._read_column(name)
        return self._read[name]

    @cached_property
    def _read(self) -> dict[str, Column]:
        return {}

    def _read_column(self, name: str) -> Column:
        layout = LAYOUTS[self.rows_.format]
        cells = [layout.gold.get(name), layout.predicted.get(name, layout.gold.get(name))]
        if cells[0] == cells[1]:
            return self.rows_.column(cells[0])
        first, second = map(self.rows_.column, cells[::-1] if self.prefer_predicted else cells)
        return second.where(first.is_blank(), first)

    @property
    def bounds(self) -> Ints:
        """Each sentence's first word, then the number of words."""
        return self.rows_.bounds

    @cached_property
    def heads(self) -> Ints:
        """Heads counted from 1 in each sentence; 0 for the root, -1 for anything but a number."""
        column = self["head"]
        return read_numbers(column.data, column.starts, column.ends)

    def with_columns(self, columns: Mapping[str, Column]) -> Batch:
        return replace(self, predicted={**self.predicted, **columns})

    def with_trees(self, heads: Ints, labels: Column) -> Batch:
        numerals = Column.of(map(str, range(int(heads.max(initial=0)) + 1)))
        return self.with_columns({"head": numerals[heads], "label": labels})

    def to_bytes(self, sentence: int | None = None) -> bytes:
        """One sentence or all, in the format read, with the predicted columns filled in."""
        cells = LAYOUTS[self.rows_.format].predicted
        changes = {cells[name]: new for name, new in self.predicted.items() if name in cells}
        text = self.rows_.rewrite(changes, sentence)
        return mst.from_conllu(text) if self.rows_.format == "mst" else text

    def sentence_of(self, word: int) -> Sentence:
        return Sentence(self, int(np.searchsorted(self.bounds, word, "right")) - 1)

    def place(self, word: int) -> str:
        """`file:line` of a word."""
        return f"{self.rows_.path}:{self.rows_.lines[word]}"

    def error(self, word: int, cause: str, remedy: str) -> InputError:
        return InputError(self.rows_.path, int(self.rows_.lines[word]), cause, remedy)


def coarse_tags(words: Batch | Treebank) -> Column:
    """UPOS, or XPOS where there is none."""
    return words["xpos"].where(words["upos"].is_blank(), words["upos"])
