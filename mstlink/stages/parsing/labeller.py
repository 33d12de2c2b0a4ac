"""Names each arc of a finished tree."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mstlink.corpora.arrays import Floats, Ints, Mask, run_starts
from mstlink.corpora.column import Column
from mstlink.corpora.records import stored_as
from mstlink.corpora.trees import parents_of
from mstlink.features.program import padded
from mstlink.kernels.linear.relatives import ROLES, find_relatives, survey_families
from mstlink.stages.common.attributes import Attributes, take
from mstlink.stages.common.classifier import Classifier, table_bits
from mstlink.stages.common.lexicon import BackoffLevel, Lexicon
from mstlink.stages.common.tables import KeyTable, Lists, by_frequency, joint_hashes
from mstlink.storage.checks import require

_EPOCHS, _FURTHER_EPOCHS = 5, 3
_MOST_SHARED = 64
_NOBODY = 0x632BE5AB
# Only labels seen in such a place are offered. Where there is just one, nothing is scored.
_LEVELS = [
    BackoffLevel(key, 200, max_classes=1 << 16)
    for key in ("upos h.upos direction", "upos root", "root")
]
_KEYS = ["upos", "h.upos", "direction", "root"]


@stored_as("Labeller", labels="labels", classifier="classifier", lexicon="lexicon")
@dataclass(frozen=True, eq=False)
class Labeller:
    labels: Sequence[str]
    classifier: Classifier
    lexicon: Lexicon

    def __post_init__(self) -> None:
        require(len(self.labels) == len(self.classifier.class_components), "labels")
        require(self.lexicon.table.limit <= len(self.classifier.candidate_classes), "label lexicon")

    @classmethod
    def train(
        cls,
        templates: Sequence[str],
        words: Attributes,
        heads: Ints,
        seed: int,
        known: Mask | None = None,
    ) -> Labeller:
        """It learns from the words that are `known`; by default, all."""
        column = words.columns["label"][slice(None) if known is None else known]
        labels = column[by_frequency(column.hashes())[0]].strings()
        bits, shared = table_bits(len(words) * len(templates), 21), padded(len(labels), 16)
        blank = Classifier(templates, _parts(labels), Lists.of([]), bits, min(shared, _MOST_SHARED))
        arcs, gold = (
            describe_arcs(words, heads, [*blank.columns, *_KEYS]),
            _classes(labels, words, known),
        )
        levels = [replace(level, examples=gold >= 0) for level in _LEVELS]
        lexicon, menus = Lexicon.learn(levels, arcs, gold)
        classifier = replace(blank, candidate_classes=menus).fit(
            arcs, lexicon.candidate_lists(arcs), gold, _EPOCHS, seed
        )
        return cls(labels, classifier, lexicon)

    def extended(self, words: Attributes, heads: Ints, known: Mask) -> Labeller:
        """With these words' labels, each on offer in the places where it was seen."""
        seen = words.columns["label"][known].distinct()[0].strings()
        labels = list(dict.fromkeys([*self.labels, *(label for label in seen if label != "_")]))
        arcs, gold = describe_arcs(words, heads, _KEYS), _classes(labels, words, known)
        lexicon, menus = self.lexicon.merged(self.classifier.candidate_classes, arcs, gold)
        return Labeller(labels, self.classifier.with_classes(_parts(labels), menus), lexicon)

    def continued(
        self,
        words: Attributes,
        heads: Ints,
        seed: int,
        known: Mask | None = None,
        epochs: int = _FURTHER_EPOCHS,
    ) -> Labeller:
        """After more training. A label that it lacks teaches it nothing."""
        arcs, menus = self._questions(words, heads)
        gold = _classes(self.labels, words, known)
        return replace(self, classifier=self.classifier.fit(arcs, menus, gold, epochs, seed))

    @cached_property
    def _column(self) -> Column:
        return Column.of(self.labels)

    def label(self, words: Attributes, heads: Ints) -> Column:
        return self._column[self.classifier.predict(*self._questions(words, heads))]

    def probabilities(
        self, words: Attributes, heads: Ints, temperatures: Sequence[float]
    ) -> Floats:
        """A row for each temperature, with the probability of each label that `label` gives."""
        return self.classifier.probabilities(*self._questions(words, heads), temperatures)

    def _questions(self, words: Attributes, heads: Ints) -> tuple[Attributes, Ints]:
        arcs = describe_arcs(words, heads, [*self.classifier.columns, *_KEYS])
        return arcs, self.lexicon.candidate_lists(arcs)


def _parts(labels: Sequence[str]) -> Lists:
    return Lists.of([[label] for label in range(len(labels))])


def _classes(labels: Sequence[str], words: Attributes, known: Mask | None) -> Ints:
    found = KeyTable.of(Column.of(labels).hashes()).find(words.columns["label"].hashes())
    return found if known is None else np.where(known, found, -1)


def describe_arcs(words: Attributes, heads: Ints, names: Sequence[str]) -> Attributes:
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
