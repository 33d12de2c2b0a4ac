"""Names each arc of a finished tree."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mstlink.attributes import Attributes, take
from mstlink.checks import require
from mstlink.corpora.arrays import Ints
from mstlink.corpora.column import Column
from mstlink.corpora.trees import parents_of
from mstlink.features.program import padded
from mstlink.kernels.relatives import ROLES, find_relatives, survey_families
from mstlink.stages.classifier import Classifier, table_bits
from mstlink.tables import Lists, by_frequency, joint_hashes

_EPOCHS = 5
_NOBODY = 0x632BE5AB


@dataclass(frozen=True, eq=False)
class Labeller:
    labels: Sequence[str]
    classifier: Classifier  # menu 0 has the labels seen below a word, menu 1 those of roots

    def __post_init__(self) -> None:
        require(len(self.labels) == len(self.classifier.parts), "labels")
        require(len(self.classifier.menus) == 2, "label menus")

    @classmethod
    def train(cls, templates: Sequence[str], words: Attributes, heads: Ints, seed: int) -> Labeller:
        column = words.columns["label"]
        examples, gold = by_frequency(column.hashes())
        menus = Lists.of([np.unique(gold[where]).tolist() for where in (heads > 0, heads == 0)])
        classifier = Classifier(
            templates,
            Lists.of([[label] for label in range(len(examples))]),
            menus,
            table_bits(len(words) * 40, 21),
            shared=padded(len(examples), 16),
        )
        arcs = _describe_arcs(words, heads, classifier.columns)
        return cls(
            column[examples].strings(), classifier.fit(arcs, heads == 0, gold, _EPOCHS, seed)
        )

    @cached_property
    def _column(self) -> Column:
        return Column.of(self.labels)

    def label(self, words: Attributes, heads: Ints) -> Column:
        arcs = _describe_arcs(words, heads, self.classifier.columns)
        return self._column[self.classifier.choose(arcs, heads == 0)]


def _describe_arcs(words: Attributes, heads: Ints, names: Sequence[str]) -> Attributes:
    parents = parents_of(heads, words.bounds)
    relatives, distances, children = find_relatives(parents)
    family, leaves, twins = survey_families(parents, words["upos"])
    numbers = {"distance": distances, "direction": np.sign(distances), "children": children}
    own = {name: joint_hashes([values + 8]) for name, values in numbers.items()}
    own |= {"family": family, "leaves": leaves, "twins": joint_hashes([twins])}
    arcs = Attributes({}, words.bounds)
    for name in names:
        role, _, attribute = name.rpartition(".")
        values = own[attribute] if attribute in own else words[attribute]
        arcs[name] = take(values, relatives[ROLES.index(role)], _NOBODY) if role else values
    return arcs
