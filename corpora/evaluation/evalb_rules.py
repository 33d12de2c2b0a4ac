"""What EVALB counts in a tree, as its parameter files set out."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from mstlink.corpora.constituency.brackets import Node
from mstlink.corpora.errors import InputError
from mstlink.corpora.io.files import Source, name_of
from mstlink.corpora.io.lines import numbered_lines

_REMEDY = "Give a parameter file, with lines such as `DELETE_LABEL TOP`"
_SETTING = re.compile(
    r"(DEBUG|MAX_ERROR|CUTOFF_LEN) [0-9]{1,9}|LABELED [01]"
    r"|DELETE_LABEL(_FOR_LENGTH)? \S+|EQ_(LABEL|WORD) \S+ \S+"
)


class Bracketing(NamedTuple):
    """What is left of a tree to compare. A bracket is (start, end, label)."""

    length: int
    words: list[str]
    tags: list[str]
    brackets: Counter[tuple[int, int, str]]


@dataclass(frozen=True)
class Rules:
    deleted: frozenset[str] = frozenset()
    deleted_for_length: frozenset[str] = frozenset()
    equal_labels: Mapping[str, str] = field(default_factory=dict)  # to a canonical label
    equal_words: Mapping[str, str] = field(default_factory=dict)
    labelled: bool = True
    cutoff: int = 40

    @classmethod
    def read(cls, source: Source) -> Rules:
        """DEBUG and MAX_ERROR are accepted, but have no effect."""
        settings: dict[str, list[list[str]]] = {}
        for line, text in numbered_lines(source):
            name, *values = text.split() or ["#"]
            if name.startswith("#"):
                continue
            if not _SETTING.fullmatch(" ".join([name, *values])):
                cause = f"{text.strip()[:40]!r} is not a setting of EVALB"
                raise InputError(name_of(source), line, cause, _REMEDY)
            settings.setdefault(name, []).append(values)
        if not settings:
            raise InputError(name_of(source), None, "there are no settings here", _REMEDY)
        return cls(
            deleted=frozenset(label for (label,) in settings.get("DELETE_LABEL", ())),
            deleted_for_length=frozenset(
                label for (label,) in settings.get("DELETE_LABEL_FOR_LENGTH", ())
            ),
            equal_labels=_merged(settings.get("EQ_LABEL", [])),
            equal_words=_merged(settings.get("EQ_WORD", [])),
            labelled=settings.get("LABELED", [["1"]])[-1] == ["1"],
            cutoff=int(settings.get("CUTOFF_LEN", [["40"]])[-1][0]),
        )

    def bracketing(self, tree: Node | None) -> Bracketing:
        words: list[str] = []
        tags: list[str] = []
        brackets, uncounted = [], []

        def visit(node: Node) -> None:
            start, label = len(words), node.label
            if node.children:
                for child in node.children:
                    visit(child)
                if len(words) == start:
                    return
                label = _category(label)
                if label not in self.deleted:
                    label = self.equal_labels.get(label, label) if self.labelled else ""
                    brackets.append((start, len(words), label))
                return
            if label in self.deleted_for_length:
                uncounted.append(node)
            if label not in self.deleted:
                words.append(self.equal_words.get(node.words[0], node.words[0]))
                tags.append(self.equal_labels.get(label, label))

        if tree:
            visit(tree)
        length = len(tree.words) - len(uncounted) if tree else 0
        return Bracketing(length, words, tags, Counter(brackets))


COLLINS = Rules(
    deleted=frozenset(["TOP", "-NONE-", ",", ":", "``", "''", "."]),
    deleted_for_length=frozenset(["-NONE-"]),
    equal_labels={"PRT": "ADVP"},
)


@lru_cache(1 << 12)
def _category(label: str) -> str:
    return label[0] + re.split("[-=]", label[1:])[0]


def _merged(pairs: list[list[str]]) -> dict[str, str]:
    """Maps each name to one member of its equivalence class."""
    names: dict[str, str] = {}
    for pair in pairs:
        kept, dropped = (names.setdefault(name, name) for name in pair)
        names = {
            name: kept if canonical == dropped else canonical for name, canonical in names.items()
        }
    return names
