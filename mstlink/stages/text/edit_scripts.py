"""Learns to edit words: a form into its lemma, or a multiword token into its words.

Each edit script is a class for a classifier to predict (Chrupała, 2006).
"""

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
    """The script that keeps the longest stretch of `source`, favouring its start."""
    lower = may_lower and target == target.lower()
    if lower:  # character by character, as the kernel does
        source = "".join(character.lower()[0] for character in source)
    start = target_start = 0
    size = len(commonprefix([source, target]))
    if size < 3 and size < len(source):
        match = SequenceMatcher(a=source[:100], b=target[:100], autojunk=False).find_longest_match()
        if match.size >= 3:
            start, target_start, size = match
    return EditScript(
        lower=lower,
        cut_front=start,
        cut_back=len(source) - start - size,
        prefix=target[:target_start],
        suffix=target[target_start + size :],
    )


@stored_as("Rewriter", cuts="cuts", affixes="affixes", classifier="classifier", lexicon="lexicon")
@dataclass(frozen=True, eq=False)
class EditScriptClassifier:
    cuts: Ints  # each script's lower, cut_front and cut_back; script 0 changes nothing
    affixes: Sequence[str]  # each script's prefix and suffix
    classifier: Classifier
    lexicon: Lexicon

    def __post_init__(self) -> None:
        n_scripts = len(self.classifier.class_components)
        require_array(self.cuts, np.int32, (n_scripts, 3), "edit scripts")
        require_below(self.cuts, 1 << 24, "edit scripts")
        require(len(self.affixes) == 2 * n_scripts and "\n" not in "".join(self.affixes), "affixes")
        require(self.lexicon.table.limit <= len(self.classifier.candidate_classes), "edit lexicon")

    @classmethod
    def lemmatizer(cls, words: Attributes, seed: int) -> EditScriptClassifier:
        lemmas = words.columns["lemma"]
        targets = words.columns["form"].where(lemmas.is_blank(), lemmas)
        word_levels = [
            BackoffLevel("form tag", min_count=1, max_classes=1),
            BackoffLevel("lower upos", min_count=1, max_classes=2),
        ]
        return cls._train("lemmatizer", words, targets, word_levels, " upos", seed)

    @classmethod
    def expander(cls, tokens: Attributes, words: Column, seed: int) -> EditScriptClassifier:
        """`words` has each token's words, separated by tabs."""
        word_levels = [BackoffLevel("lower", min_count=3)]
        return cls._train("expander", tokens, words, word_levels, "", seed)

    @classmethod
    def _train(
        cls,
        name: str,
        items: Attributes,
        targets: Column,
        word_levels: list[BackoffLevel],
        tag: str,
        seed: int,
    ) -> EditScriptClassifier:
        """Backs off from `word_levels` to affixes. `tag` is appended to the key of each affix."""
        _, examples, pairs = np.unique(
            joint_keys([items["form"], targets.hashes()]), return_index=True, return_inverse=True
        )
        numbers = {EditScript(): 0}
        scripts = [
            numbers.setdefault(script_between(source, target, name == "lemmatizer"), len(numbers))
            for source, target in zip(
                items.columns["form"][examples].strings(), targets[examples].strings(), strict=True
            )
        ]
        gold = np.array(scripts, np.int32)[pairs]
        cuts = np.array(
            [(script.lower, script.cut_front, script.cut_back) for script in numbers], np.int32
        )
        rare = frequencies(items["lower"]) <= 4 * _RARE
        front, back = cuts[gold, 1], cuts[gold, 2]
        prefixed = rare & (front > 0)
        levels = [
            *word_levels,
            BackoffLevel(
                f"prefix2 suffix1{tag}", min_count=1 << 30, examples=prefixed, max_classes=3
            ),
        ]
        for size in range(6, 0, -1):
            # A script is a candidate only for a suffix that contains all that it cuts.
            fits = rare & (back <= size) & (front == 0)
            levels.append(
                BackoffLevel(f"suffix{size}{tag}", min_count=60, examples=fits, max_classes=8)
            )
        uncut = back + front == 0
        levels.append(BackoffLevel(f"casing{tag}", min_count=1, examples=uncut, max_classes=3))
        lexicon, candidates = Lexicon.learn(levels, items, gold)
        classifier = Classifier(
            built_in("raw_text")[name],
            class_components=Lists.of([[script] for script in range(len(cuts))]),
            candidate_classes=candidates,
            bits=table_bits(int(rare.sum()) * 8, max_bits=19),
            max_candidates=16,
        ).fit(items, lexicon.candidate_lists(items, min_count=_RARE), gold, _EPOCHS, seed)
        affixes = [affix for script in numbers for affix in (script.prefix, script.suffix)]
        return cls(cuts, affixes, classifier, lexicon)

    @cached_property
    def _affixes(self) -> Column:
        return Column.of(self.affixes)

    def apply(self, items: Attributes) -> Column:
        scripts = self.classifier.predict(items, self.lexicon.candidate_lists(items))
        data, bounds = rewrite(items.columns["form"], scripts, self.cuts, self._affixes)
        return Column(data, bounds[:-1], bounds[1:])
