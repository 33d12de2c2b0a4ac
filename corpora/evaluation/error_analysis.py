"""Where a system's mistakes are: by label, by length, and by where the wrong head lies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from mstlink.corpora.arrays import Array
from mstlink.corpora.evaluation.attachment import Attachments
from mstlink.corpora.evaluation.matching import Matching

Records: TypeAlias = list[dict[str, Any]]
_ARC_LENGTHS = {"root": 0, "1": 1, "2": 2, "3": 3, "4-6": 6, "7-10": 10, "11+": np.inf}
_SENTENCE_LENGTHS = {"1-10": 10, "11-20": 20, "21-30": 30, "31-40": 40, "41+": np.inf}
# How a wrong head is related to the word in the gold tree, by (distance, rise).
_RELATIONS = {
    (2, 0): "sister",
    (2, 2): "grandparent",
    (1, -1): "child",
    (2, -2): "grandchild",
    (3, 1): "aunt",
    (3, -1): "niece",
    (3, 3): "great-grandparent",
    (4, 0): "cousin",
}


@dataclass(frozen=True)
class Details:
    """Each table is a list of rows. Words are grouped by their gold label or length.

    The error map (Kádár et al. 2021) places each wrong head in the gold tree, by its `distance`
    from the word and by how much nearer to the root it is, its `rise`.
    """

    labels: Records
    arc_lengths: Records
    sentence_lengths: Records
    error_map: Records

    def __str__(self) -> str:
        titles = {
            "By label (LAS is its recall)": self.labels,
            "By arc length": self.arc_lengths,
            "By sentence length": self.sentence_lengths,
        }
        tables = [_table(title, rows) for title, rows in titles.items()]
        return "\n\n".join([*tables, error_map_text(self.error_map)])


class DetailCounts:
    """The counts behind `Details`, summed over the windows of two files."""

    def __init__(self) -> None:
        self._labels = _GroupCounts()
        self._arc_lengths = _GroupCounts()
        self._sentence_lengths = _GroupCounts()
        self._predicted_labels = Counter[str]()
        self._errors = Counter[tuple[int, int]]()

    def add(self, window: Matching) -> None:
        parents = window.gold_parents
        arc_lengths = np.where(parents < 0, 0, abs(parents - np.arange(len(parents))))
        sentence_ids = window.sentence_indices()
        sizes = np.bincount(sentence_ids)[sentence_ids]
        self._labels.add(window.labels(window.gold), window.attachments)
        self._arc_lengths.add(_binned(arc_lengths, _ARC_LENGTHS), window.attachments)
        self._sentence_lengths.add(_binned(sizes, _SENTENCE_LENGTHS), window.attachments)
        self._predicted_labels.update(window.labels(window.system)[~window.system_skipped])
        self._errors.update(_wrong_heads(window))

    def details(self) -> Details:
        labels = self._labels.rows("label", self._labels.words)
        for row in labels:
            n_correct = row["las"] * row["words"]
            total = self._predicted_labels[row["label"]]
            row["precision"] = n_correct / total if total else 0.0
        return Details(
            sorted(labels, key=lambda row: -row["words"]),
            self._arc_lengths.rows("length", _ARC_LENGTHS),
            self._sentence_lengths.rows("length", _SENTENCE_LENGTHS),
            _error_map(self._errors),
        )


class _GroupCounts:
    """For each group of gold words: those that are scored, attached and labelled."""

    def __init__(self) -> None:
        self.words = Counter[str]()
        self._attached = Counter[str]()
        self._labelled = Counter[str]()

    def add(self, groups: Array, attachments: Attachments) -> None:
        self.words.update(groups[attachments.scored].tolist())
        self._attached.update(groups[attachments.attached].tolist())
        self._labelled.update(groups[attachments.labelled].tolist())

    def rows(self, key: str, names: Iterable[str]) -> Records:
        return [
            {
                key: name,
                "words": self.words[name],
                "uas": 100 * self._attached[name] / self.words[name],
                "las": 100 * self._labelled[name] / self.words[name],
            }
            for name in names
            if self.words[name]
        ]


def error_map_text(rows: Records) -> str:
    return _table("Error map: where wrong heads lie in the gold tree", rows[:12])


def _binned(values: Array, bins: dict[str, Any]) -> Array:
    names: Array = np.array(list(bins))[np.searchsorted(list(bins.values()), values)]
    return names


def _wrong_heads(window: Matching) -> Iterator[tuple[int, int]]:
    """The distance and rise of each wrong head that is the root or in the same gold sentence."""
    parents = window.gold_parents.tolist()
    sentence_ids = window.sentence_indices()
    wrong = window.attachments.scored & ~window.attachments.attached & (window.system_parents >= -1)

    def path_to_root(word: int) -> set[int]:
        ancestors = set()
        while word >= 0:
            ancestors.add(word)
            word = parents[word]
        return ancestors

    for word in np.flatnonzero(wrong).tolist():
        head = int(window.system_parents[word])
        if head < 0 or sentence_ids[head] == sentence_ids[word]:
            word_path, head_path = path_to_root(word), path_to_root(head)
            yield len(word_path ^ head_path), len(word_path) - len(head_path)


def _error_map(errors: Counter[tuple[int, int]]) -> Records:
    return [
        {
            "relation": _RELATIONS.get((distance, rise), "other"),
            "distance": distance,
            "rise": rise,
            "errors": count,
            "share": 100 * count / errors.total(),
        }
        for (distance, rise), count in sorted(errors.items(), key=lambda item: (-item[1], item[0]))
    ]


def _table(title: str, rows: Records) -> str:
    if not rows:
        return f"{title}\nnone"
    names = [{"uas": "UAS", "las": "LAS"}.get(name, name) for name in rows[0]]
    cells = [[f"{v:.2f}" if isinstance(v, float) else str(v) for v in row.values()] for row in rows]
    width = max(len(row[0]) for row in (names, *cells))
    lines = [row[0].ljust(width) + "".join(c.rjust(11) for c in row[1:]) for row in (names, *cells)]
    return "\n".join([title, *lines])
