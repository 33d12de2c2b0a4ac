"""Where a system's mistakes are: by label, by length, and by where the wrong head lies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from mstlink.corpora.arrays import Array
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

    @classmethod
    def of(cls, match: Matching) -> Details:
        parents = np.array(match.gold.parents)
        arc_lengths = np.where(parents < 0, 0, abs(parents - np.arange(len(parents))))
        sentence_ids = match.gold.sentence_indices()
        sizes = np.bincount(sentence_ids)[sentence_ids]
        labels = _rows(match, "label", match.gold_labels, match.gold_labels[~match.gold_skipped])
        n_predicted = Counter(match.system_labels[~match.system_skipped].tolist())
        for row in labels:
            n_correct = row["las"] * row["words"]
            total = n_predicted[row["label"]]
            row["precision"] = n_correct / total if total else 0.0
        return cls(
            sorted(labels, key=lambda row: -row["words"]),
            _rows(match, "length", _binned(arc_lengths, _ARC_LENGTHS), list(_ARC_LENGTHS)),
            _rows(match, "length", _binned(sizes, _SENTENCE_LENGTHS), list(_SENTENCE_LENGTHS)),
            _error_map(match),
        )

    def __str__(self) -> str:
        titles = {
            "By label (LAS is its recall)": self.labels,
            "By arc length": self.arc_lengths,
            "By sentence length": self.sentence_lengths,
        }
        tables = [_table(title, rows) for title, rows in titles.items()]
        return "\n\n".join([*tables, error_map_text(self.error_map)])


def error_map_text(rows: Records) -> str:
    return _table("Error map: where wrong heads lie in the gold tree", rows[:12])


def _binned(values: Array, bins: dict[str, Any]) -> Array:
    names: Array = np.array(list(bins))[np.searchsorted(list(bins.values()), values)]
    return names


def _rows(match: Matching, key: str, groups: Array, names: Sequence[str] | Array) -> Records:
    selections = (
        ~match.gold_skipped,
        match.gold_words[match.attached],
        match.gold_words[match.labelled],
    )
    words, attached, labelled = (Counter(groups[selection].tolist()) for selection in selections)
    return [
        {
            key: name,
            "words": words[name],
            "uas": 100 * attached[name] / words[name],
            "las": 100 * labelled[name] / words[name],
        }
        for name in dict.fromkeys(map(str, names))
        if words[name]
    ]


def _error_map(match: Matching) -> Records:
    """A head that is no gold word, or is in another gold sentence, has no place in the map."""
    parents = match.gold.parents
    sentence_ids = match.gold.sentence_indices()
    errors = Counter[tuple[int, int]]()
    wrong = ~match.attached & ~match.gold_skipped[match.gold_words] & (match.system_heads >= -1)

    def path_to_root(word: int) -> set[int]:
        ancestors = set()
        while word >= 0:
            ancestors.add(word)
            word = parents[word]
        return ancestors

    for word, head in zip(
        match.gold_words[wrong].tolist(), match.system_heads[wrong].tolist(), strict=True
    ):
        if head < 0 or sentence_ids[head] == sentence_ids[word]:
            word_path, head_path = path_to_root(word), path_to_root(head)
            distance = len(word_path ^ head_path)
            rise = len(word_path) - len(head_path)
            errors[distance, rise] += 1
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
