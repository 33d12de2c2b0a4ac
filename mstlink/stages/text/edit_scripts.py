"""Learns to edit words: a form into its lemma, or a multiword token into its words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from mstlink.corpora.arrays import Ints
from mstlink.corpora.column import Column
from mstlink.corpora.records import stored_as
from mstlink.features.templates import built_in
from mstlink.kernels.text.edit_scripts import rewrite
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.common.classifier import Classifier, table_bits
from mstlink.stages.common.lexicon import BackoffLevel, Lexicon, frequencies
from mstlink.stages.common.tables import Lists, joint_keys
from mstlink.storage.checks import require, require_array, require_below

_EPOCHS = 5
_RARE = 5


class EditScript(NamedTuple):
    lower: bool = False
    cut_front: int = 0
    cut_back: int = 0
    prefix: str = ""
    suffix: str = ""


def script_between(source: str, target: str, may_lower: bool) -> EditScript:
    """The rule that keeps the longest stretch of `source`, favouring its start."""
    lower = may_lower and target == target.lower()
    if lower:  # character by character, as the kernel does
        source = "".join(character.lower()[0] for character in source)
    start, target_start, size = 0, 0, len(commonprefix([source, target]))
    if size < 3 and size < len(source):
        match = SequenceMatcher(None, source[:100], target[:100], False).find_longest_match()
        if match.size >= 3:
            start, target_start, size = match
    back = len(source) - start - size
    return EditScript(lower, start, back, target[:target_start], target[target_start + size :])


@stored_as("Rewriter", cuts="cuts", affixes="affixes", classifier="classifier", lexicon="lexicon")
@dataclass(frozen=True, eq=False)
class EditScriptClassifier:
    cuts: Ints  # each rule's lower, cut_front and cut_back; rule 0 changes nothing
    affixes: Sequence[str]  # each rule's prefix and suffix
    classifier: Classifier
    lexicon: Lexicon

    def __post_init__(self) -> None:
        rules = len(self.classifier.class_components)
        require_array(self.cuts, np.int32, (rules, 3), "rules")
        require_below(self.cuts, 1 << 24, "rules")
        require(len(self.affixes) == 2 * rules and "\n" not in "".join(self.affixes), "affixes")
        require(self.lexicon.table.limit <= len(self.classifier.candidate_classes), "rule lexicon")

    @classmethod
    def lemmatizer(cls, words: Attributes, seed: int) -> EditScriptClassifier:
        lemmas = words.columns["lemma"]
        targets = words.columns["form"].where(lemmas.is_blank(), lemmas)
        whole = [
            BackoffLevel("form tag", 1, max_classes=1),
            BackoffLevel("lower upos", 1, max_classes=2),
        ]
        return cls._train("lemmatizer", words, targets, whole, " upos", seed)

    @classmethod
    def expander(cls, tokens: Attributes, words: Column, seed: int) -> EditScriptClassifier:
        """`words` has each token's words, separated by tabs."""
        return cls._train("expander", tokens, words, [BackoffLevel("lower", 3)], "", seed)

    @classmethod
    def _train(
        cls,
        name: str,
        items: Attributes,
        targets: Column,
        levels: list[BackoffLevel],
        tag: str,
        seed: int,
    ) -> EditScriptClassifier:
        _, examples, pairs = np.unique(
            joint_keys([items["form"], targets.hashes()]), return_index=True, return_inverse=True
        )
        numbers = {EditScript(): 0}
        rules = [
            numbers.setdefault(script_between(source, target, name == "lemmatizer"), len(numbers))
            for source, target in zip(
                items.columns["form"][examples].strings(), targets[examples].strings(), strict=True
            )
        ]
        gold = np.array(rules, np.int32)[pairs]
        cuts = np.array([rule[:3] for rule in numbers], np.int32)
        rare = frequencies(items["lower"]) <= 4 * _RARE
        front, back = cuts[gold, 1], cuts[gold, 2]
        # A rule is offered only for an ending that holds all that it cuts.
        levels += [
            BackoffLevel(f"suffix{size}{tag}", 60, rare & (back <= size) & (front == 0), 8)
            for size in range(6, 0, -1)
        ]
        levels.insert(-6, BackoffLevel(f"prefix2 suffix1{tag}", 1 << 30, rare & (front > 0), 3))
        levels.append(BackoffLevel(f"casing{tag}", 1, back + front == 0, 3))
        lexicon, menus = Lexicon.learn(levels, items, gold)
        classifier = Classifier(
            built_in("raw_text")[name],
            Lists.of([[rule] for rule in range(len(cuts))]),
            menus,
            table_bits(int(rare.sum()) * 8, 19),
            max_candidates=16,
        ).fit(items, lexicon.candidate_lists(items, at_least=_RARE), gold, _EPOCHS, seed)
        return cls(cuts, [affix for rule in numbers for affix in rule[3:]], classifier, lexicon)

    @cached_property
    def _affixes(self) -> Column:
        return Column.of(self.affixes)

    def apply(self, items: Attributes) -> Column:
        rules = self.classifier.predict(items, self.lexicon.candidate_lists(items))
        data, bounds = rewrite(items.columns["form"], rules, self.cuts, self._affixes)
        return Column(data, bounds[:-1], bounds[1:])
