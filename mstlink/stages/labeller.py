"""Names each arc of a finished tree."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mstlink.attributes import Attributes, take
from mstlink.checks import require
from mstlink.corpora.arrays import Ints, run_starts
from mstlink.corpora.column import Column
from mstlink.corpora.trees import parents_of
from mstlink.features.program import padded
from mstlink.kernels.relatives import ROLES, find_relatives, survey_families
from mstlink.stages.classifier import Classifier, table_bits
from mstlink.stages.lexicon import Level, Lexicon
from mstlink.tables import Lists, by_frequency, joint_hashes

_EPOCHS = 5
_MOST_SHARED = 64
_NOBODY = 0x632BE5AB
# Only labels seen in such a place are offered. Where there is just one, nothing is scored.
_LEVELS = [Level(key, 200, most=1 << 16) for key in ("upos h.upos direction", "upos root", "root")]
_KEYS = ["upos", "h.upos", "direction", "root"]


@dataclass(frozen=True, eq=False)
class Labeller:
    labels: Sequence[str]
    classifier: Classifier
    lexicon: Lexicon

    def __post_init__(self) -> None:
        require(len(self.labels) == len(self.classifier.parts), "labels")
        require(self.lexicon.table.limit <= len(self.classifier.menus), "label lexicon")

    @classmethod
    def train(cls, templates: Sequence[str], words: Attributes, heads: Ints, seed: int) -> Labeller:
        column = words.columns["label"]
        examples, gold = by_frequency(column.hashes())
        parts = Lists.of([[label] for label in range(len(examples))])
        bits = table_bits(len(words) * len(templates), 21)
        blank = Classifier(
            templates, parts, Lists.of([]), bits, min(padded(len(examples), 16), _MOST_SHARED)
        )
        arcs = _describe_arcs(words, heads, [*blank.columns, *_KEYS])
        lexicon, menus = Lexicon.learn(_LEVELS, arcs, gold)
        classifier = replace(blank, menus=menus).fit(arcs, lexicon.menus(arcs), gold, _EPOCHS, seed)
        return cls(column[examples].strings(), classifier, lexicon)

    @cached_property
    def _column(self) -> Column:
        return Column.of(self.labels)

    def label(self, words: Attributes, heads: Ints) -> Column:
        arcs = _describe_arcs(words, heads, [*self.classifier.columns, *_KEYS])
        return self._column[self.classifier.choose(arcs, self.lexicon.menus(arcs))]


def _describe_arcs(words: Attributes, heads: Ints, names: Sequence[str]) -> Attributes:
    parents = parents_of(heads, words.bounds)
    found, distances, children = find_relatives(parents)
    relatives = dict(zip(ROLES, found, strict=True))
    edges = relatives["edge"]
    relatives["before"] = np.where(edges > run_starts(words.bounds), edges - 1, -1)
    family, leaves, twins = survey_families(parents, words["upos"])
    numbers = {"distance": distances, "direction": np.sign(distances), "children": children}
    numbers["root"] = parents < 0
    own = {name: joint_hashes([values + 8]) for name, values in numbers.items()}
    own |= {"family": family, "leaves": leaves, "twins": joint_hashes([twins])}
    arcs = Attributes({}, words.bounds)
    for name in dict.fromkeys(names):
        role, _, attribute = name.rpartition(".")
        values = own[attribute] if attribute in own else words[attribute]
        arcs[name] = take(values, relatives[role], _NOBODY) if role else values
    return arcs
