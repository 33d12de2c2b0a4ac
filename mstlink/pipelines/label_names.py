"""Lets one labeller serve several annotation schemes, by renaming its labels at the edges."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mstlink.corpora.arrays import Floats, Ints, Mask
from mstlink.corpora.column import Column
from mstlink.corpora.records import stored_as
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.parsing.labeller import Labeller
from mstlink.storage.checks import require


@stored_as("LabelNames", renamed="renamed")
@dataclass(frozen=True, eq=False)
class LabelNames:
    """A *label* is the labeller's own, and a *name* is what users read and write.

    A label that is not in `renamed` is its own name. Several labels may share a name.
    """

    renamed: Mapping[str, str]

    def __post_init__(self) -> None:
        require(all(name.split() == [name] for name in self.renamed.values()), "label names")

    def only(self, labels: Collection[str]) -> LabelNames | None:
        """The names of just these labels, or None if none of them is renamed."""
        renamed = {label: name for label, name in self.renamed.items() if label in labels}
        return LabelNames(renamed) if renamed else None

    def of(self, labels: Sequence[str]) -> list[str]:
        return [self.renamed.get(label, label) for label in labels]

    def labels_of(self, names: Column, labeller: Labeller) -> Column:
        """For each name, the commonest label that has it. An unknown name stays as it is."""
        labels = labeller.labels[::-1]  # so that the commonest comes last, and wins
        commonest = dict(zip(self.of(labels), labels, strict=True))
        distinct, numbers = names.distinct()
        return Column.of(commonest.get(name, name) for name in distinct.strings())[numbers]

    def likeliest_labels(
        self, names: Column, labeller: Labeller, words: Attributes, heads: Ints
    ) -> Column:
        """For each word's name, the label with that name that the labeller scores highest."""
        labels = self.labels_of(names, labeller)
        shared, has_name = self._shared(labeller.numbers_of(labels), labeller)
        scores = np.where(has_name, labeller.scores(words, heads, shared), -np.inf)
        has_candidate = np.isfinite(scores).any(axis=1)
        best = labeller.column[scores.argmax(axis=1)[has_candidate]]
        return labels.replaced(shared[has_candidate], best)

    def probabilities(
        self, labels: Ints, labeller: Labeller, words: Attributes, heads: Ints, temperature: float
    ) -> Floats:
        """The probability of each label's name, which is the sum over all labels that have it."""
        probs: Floats = labeller.probabilities(words, heads, [temperature], labels)[0]
        shared, has_name = self._shared(labels, labeller)
        scores = labeller.scores(words, heads, shared)
        odds = np.exp((scores - scores.max(axis=1, keepdims=True)) / temperature)
        probs[shared] = (odds * has_name).sum(axis=1) / odds.sum(axis=1)
        return probs

    def _shared(self, labels: Ints, labeller: Labeller) -> tuple[Ints, Mask]:
        """The words whose label shares its name, and for each a row of the labels that have it."""
        names = self.of(labeller.labels)
        counts = Counter(names)
        shared_labels = [label for label, name in enumerate(names) if counts[name] > 1]
        shared = np.flatnonzero(np.isin(labels, shared_labels)).astype(np.int32)
        same_name = np.equal.outer(names, names)
        return shared, same_name[labels[shared]]
