"""What EVALB counts in a tree, as its parameter files set out."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, compress, product
from typing import NamedTuple

from mstlink.corpora.constituency.brackets import Node
from mstlink.corpora.errors import InputError
from mstlink.corpora.io.files import Source, name_of
from mstlink.corpora.io.lines import numbered_lines

_REMEDY = "Give a parameter file, with lines such as `DELETE_LABEL TOP`"
_QUOTES = ("'", '"', "/")  # the only words to which QUOTE_LABEL applies
_SETTING = re.compile(
    r"(DEBUG|MAX_ERROR|CUTOFF_LEN) [0-9]{1,9}|LABELED [01]"
    r"|(DELETE_LABEL(_FOR_LENGTH)?|QUOTE_LABEL) \S+|EQ_(LABEL|WORD) \S+ \S+"
)


class FlatTree(NamedTuple):
    """A tree before any deletion. A phrase is (start, end, category)."""

    words: list[str]
    tags: list[str]
    phrases: list[tuple[int, int, str]]

    @classmethod
    def of(cls, tree: Node | None) -> FlatTree:
        tags: list[str] = []
        phrases = []

        def visit(node: Node) -> None:
            if node.children:
                start = len(tags)
                for child in node.children:
                    visit(child)
                phrases.append((start, len(tags), _category(node.label)))
            else:
                tags.append(node.label)

        if tree is None:
            return cls([], [], [])
        visit(tree)
        return cls(list(tree.words), tags, phrases)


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
    quote_tags: frozenset[str] = frozenset()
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
            quote_tags=frozenset(tag for (tag,) in settings.get("QUOTE_LABEL", ())),
            equal_labels=_merged(settings.get("EQ_LABEL", [])),
            equal_words=_merged(settings.get("EQ_WORD", [])),
            labelled=settings.get("LABELED", [["1"]])[-1] == ["1"],
            cutoff=int(settings.get("CUTOFF_LEN", [["40"]])[-1][0]),
        )

    def bracketing(self, tree: Node | None) -> Bracketing:
        flat = FlatTree.of(tree)
        return self._bracketing(flat, self._is_kept(flat))

    def bracketings(self, gold: FlatTree, system: FlatTree) -> tuple[Bracketing, Bracketing]:
        """If the trees are left with different numbers of words, deleted quotes may be put back.

        A `'` may be a closing quote in one tree, which deletes it, and a possessive in the other.
        """
        gold_kept, system_kept = self._is_kept(gold), self._is_kept(system)
        if any(system_kept) and sum(gold_kept) != sum(system_kept):
            for s, g in product(self._quotes(system), self._quotes(gold)):
                at_same_place = sum(gold_kept[:g]) == sum(system_kept[:s])
                one_is_deleted = (gold.tags[g] in self.deleted) != (system.tags[s] in self.deleted)
                if at_same_place and one_is_deleted:
                    gold_kept[g] = system_kept[s] = True
        return self._bracketing(gold, gold_kept), self._bracketing(system, system_kept)

    def _is_kept(self, tree: FlatTree) -> list[bool]:
        return [tag not in self.deleted for tag in tree.tags]

    def _quotes(self, tree: FlatTree) -> list[int]:
        tagged = enumerate(zip(tree.words, tree.tags, strict=True))
        return [i for i, (word, tag) in tagged if word in _QUOTES and tag in self.quote_tags]

    def _bracketing(self, tree: FlatTree, is_kept: list[bool]) -> Bracketing:
        kept_before = list(accumulate(is_kept, initial=0))
        brackets = []
        for start, end, label in tree.phrases:
            if kept_before[start] < kept_before[end] and label not in self.deleted:
                compared = self.equal_labels.get(label, label) if self.labelled else ""
                brackets.append((kept_before[start], kept_before[end], compared))
        return Bracketing(
            length=sum(tag not in self.deleted_for_length for tag in tree.tags),
            words=[self.equal_words.get(word, word) for word in compress(tree.words, is_kept)],
            tags=[self.equal_labels.get(tag, tag) for tag in compress(tree.tags, is_kept)],
            brackets=Counter(brackets),
        )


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
