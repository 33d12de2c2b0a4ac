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
_KIN = {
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
    """Each table is a list of rows, by what the gold tree has.

    The error map (Kádár et al. 2021) places each wrong head in the gold tree, by its `distance`
    from the word and by how much nearer to the root it is, its `rise`.
    """

    labels: Records
    arc_lengths: Records
    sentence_lengths: Records
    error_map: Records

    @classmethod
    def of(cls, match: Matching) -> Details:
        truth, places = match.gold, np.arange(len(match.gold.words))
        parents, owners = np.array(truth.parents), truth.owners()
        spans, sizes = np.where(parents < 0, 0, abs(parents - places)), np.bincount(owners)[owners]
        labels = _rows(match, "label", match.gold_labels, match.gold_labels[~match.gold_skipped])
        given = Counter(match.system_labels[~match.system_skipped].tolist())
        for row in labels:
            right = row["las"] * row["words"]
            row["precision"] = right / given[row["label"]] if given[row["label"]] else 0.0
        return cls(
            sorted(labels, key=lambda row: -row["words"]),
            _rows(match, "length", _binned(spans, _ARC_LENGTHS), list(_ARC_LENGTHS)),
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
    counted = (
        ~match.gold_skipped,
        match.gold_words[match.attached],
        match.gold_words[match.labelled],
    )
    words, attached, labelled = (Counter(groups[some].tolist()) for some in counted)
    return [
        {
            key: name,
            "words": size,
            "uas": 100 * attached[name] / size,
            "las": 100 * labelled[name] / size,
        }
        for name in dict.fromkeys(map(str, names))
        if (size := words[name])
    ]


def _error_map(match: Matching) -> Records:
    """A head that is no gold word, or is in another gold sentence, has no place in the map."""
    parents, owners, found = match.gold.parents, match.gold.owners(), Counter[tuple[int, int]]()
    wrong = ~match.attached & ~match.gold_skipped[match.gold_words] & (match.system_heads >= -1)

    def path(word: int) -> set[int]:
        above = set()
        while word >= 0:
            above.add(word)
            word = parents[word]
        return above

    for word, head in zip(
        match.gold_words[wrong].tolist(), match.system_heads[wrong].tolist(), strict=True
    ):
        if head < 0 or owners[head] == owners[word]:
            own, other = path(word), path(head)
            found[len(own ^ other), len(own) - len(other)] += 1
    return [
        {"relation": _KIN.get(place, "other"), "distance": place[0], "rise": place[1]}
        | {"errors": count, "share": 100 * count / found.total()}
        for place, count in sorted(found.items(), key=lambda item: (-item[1], item[0]))
    ]


def _table(title: str, rows: Records) -> str:
    if not rows:
        return f"{title}\nnone"
    names = [{"uas": "UAS", "las": "LAS"}.get(name, name) for name in rows[0]]
    shown = [[f"{v:.2f}" if isinstance(v, float) else str(v) for v in row.values()] for row in rows]
    width = max(len(row[0]) for row in (names, *shown))
    lines = [row[0].ljust(width) + "".join(c.rjust(11) for c in row[1:]) for row in (names, *shown)]
    return "\n".join([title, *lines])
