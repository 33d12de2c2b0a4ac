"""Predicts UPOS, XPOS and FEATS together, so that they always form a tag seen in training."""

from __future__ import annotations

from dataclasses import dataclass

from mstlink.corpora.formats.columns import TAG_FIELDS
from mstlink.engine.tagger import LinearTaggerStage
from mstlink.stages.common.candidates import AmbiguityClasses, CandidateTable
from mstlink.stages.common.classifier import Classifier
from mstlink.stages.common.whole_tags import WholeTags
from mstlink.stages.text.known_words import WordCounts
from mstlink.storage.checks import require


@dataclass(frozen=True, eq=False)
class Tagger:
    tags: WholeTags
    classifier: Classifier
    candidates: CandidateTable
    ambiguity_classes: AmbiguityClasses  # each word's frequent tags: the attribute `known`
    usual_casing: WordCounts  # the attribute `usual`

    def __post_init__(self) -> None:
        n_classes = len(self.classifier.class_components)
        n_lists = len(self.classifier.candidate_classes)
        require(all(len(self.tags[name]) == n_classes for name in TAG_FIELDS), "tags")
        require(self.candidates.table.limit <= n_lists, "candidate tags")

    def stage(self) -> LinearTaggerStage:
        return LinearTaggerStage(self)
