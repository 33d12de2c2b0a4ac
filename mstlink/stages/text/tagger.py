"""Predicts UPOS, XPOS and FEATS together, so that they always form a tag seen in training."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mstlink.corpora.column import Column
from mstlink.corpora.formats.columns import TAG_FIELDS
from mstlink.corpora.records import stored_as
from mstlink.features.program import padded
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.common.classifier import Classifier, table_bits
from mstlink.stages.common.lexicon import (
    AmbiguityClasses,
    BackoffLevel,
    Lexicon,
    frequencies,
    usual_casing,
)
from mstlink.stages.common.tables import Lists, by_frequency, joint_keys
from mstlink.storage.checks import require

_EPOCHS = 6
_MAX_CANDIDATES = 24
_MOST_SHARED = 128
_ENOUGH = 20


@stored_as(
    "Tagger", tags="tags", classifier="classifier", lexicon="lexicon", known="known", usual="usual"
)
@dataclass(frozen=True, eq=False)
class Tagger:
    tags: Mapping[str, Sequence[str]]  # for each field, its value in each class
    classifier: Classifier
    lexicon: Lexicon
    known: AmbiguityClasses
    usual: AmbiguityClasses

    def __post_init__(self) -> None:
        require(
            all(
                len(self.tags[name]) == len(self.classifier.class_components) for name in TAG_FIELDS
            ),
            "tags",
        )
        require(
            self.lexicon.table.limit <= len(self.classifier.candidate_classes), "tagger lexicon"
        )

    @classmethod
    def train(cls, templates: Sequence[str], words: Attributes, seed: int) -> Tagger:
        fields = [words.columns[name] for name in TAG_FIELDS]
        examples, gold = by_frequency(joint_keys(column.hashes() for column in fields))
        tags = {name: words.columns[name][examples].strings() for name in TAG_FIELDS}
        rare = frequencies(words["lower"]) <= 10
        levels = [
            BackoffLevel("lower", _ENOUGH),
            BackoffLevel("suffix4 casing", 50, rare, 10),
            BackoffLevel("suffix3 casing", 100, rare, 12),
            BackoffLevel("suffix2 casing", 200, rare, 16),
            BackoffLevel("suffix1 casing", 400, rare, 20),
            BackoffLevel("shape", 400, rare),
            BackoffLevel("casing", 1),
        ]
        lexicon, menus = Lexicon.learn(levels, words, gold)
        known, words["known"] = AmbiguityClasses.learn(words["lower"], words["tag"], 0.03)
        usual, words["usual"] = usual_casing(words, words.bounds[:-1])
        parts = _parts(tags, np.bincount(gold).tolist())
        classifier = Classifier(
            templates,
            parts,
            menus,
            table_bits(len(words) * 80, 22),
            shared=min(padded(int(parts.items.max()) + 1, 16), _MOST_SHARED),
            max_candidates=_MAX_CANDIDATES,
            history={name: words[name][examples] for name in ("upos", "tag")},
        ).fit(words, lexicon.candidate_lists(words), gold, _EPOCHS, seed)
        return cls(tags, classifier, lexicon, known, usual)

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {name: Column.of(tags) for name, tags in self.tags.items() if set(tags) != {"_"}}

    def tag(self, words: Attributes) -> dict[str, Column]:
        """A column for each field that had values in training."""
        words["known"], words["usual"] = (
            self.known.of(words["lower"]),
            self.usual.of(words["lower"]),
        )
        classes = self.classifier.predict(words, self.lexicon.candidate_lists(words))
        return {name: column[classes] for name, column in self.columns.items()}


def _parts(tags: Mapping[str, Sequence[str]], counts: Sequence[int]) -> Lists:
    """Each tag's parts, numbered from the commonest. Rare tags learn through shared parts."""
    bundles, seen = [], Counter[tuple[str, str]]()
    for upos, xpos, feats, count in zip(*(tags[name] for name in TAG_FIELDS), counts, strict=True):
        bundle = [("upos", upos), ("xpos", xpos), *(("feat", item) for item in feats.split("|"))]
        if len(morphemes := xpos.split("+")) > 1:
            bundle += [("first", morphemes[0]), ("last", morphemes[-1])]
        bundles.append(list(dict.fromkeys(bundle)))
        seen.update(dict.fromkeys(bundle, count))
    numbers = {part: number for number, (part, _) in enumerate(seen.most_common())}
    return Lists.of([[numbers[part] for part in bundle] for bundle in bundles])
