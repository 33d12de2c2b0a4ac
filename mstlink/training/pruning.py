"""Trains the pruner, and has it choose the candidates that the parser learns among."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mstlink.corpora.arrays import Ints
from mstlink.features.links import LinkTable
from mstlink.kernels.parsing.pruning import AdaGrad
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.common.classifier import table_bits
from mstlink.stages.parsing.factored_model import FactoredModel
from mstlink.stages.parsing.pruner import FORBIDDING_PENALTY, Candidates, CoarseModel, Pruner
from mstlink.training.presets import Pruning

_RATES = (0.05, 0.05)  # of the first pass and of the second
_LEARNING_THRESHOLD = 6.0
_TRAINED_SQUARES = 4.0  # slows AdaGrad on weights that have learned already


def untrained_pruner(
    templates: Mapping[str, Sequence[str]],
    links: Mapping[str, LinkTable],
    words: Attributes,
    size: int,
    pruning: Pruning,
    projective: bool,
) -> Pruner:
    """Its tables suit `size` words."""
    fine_model = FactoredModel.untrained(
        {"arc": templates["pruner"]}, table_bits(size * 4, 18), words, links
    )
    tags, bits = fine_model.vocabularies["upos"].limit + 2, table_bits(size * 8, 19)
    coarse_model = CoarseModel(templates["as_child"], templates["as_head"], tags, bits)
    nonprojective_penalty = FORBIDDING_PENALTY if projective else pruning.nonprojective_penalty
    return Pruner(
        coarse_model,
        fine_model,
        pruning.coarse_threshold,
        pruning.fine_threshold,
        nonprojective_penalty,
        pruning.max_heads,
        pruning.pruner_weight,
    )


class PrunerLearner:
    """`pruner` starts as the one given, trained or not, and changes with each lesson."""

    def __init__(self, start: Pruner, seed: int) -> None:
        sizes = start.coarse_model.size, start.fine_model.layout.size
        self._first, self._second = map(AdaGrad, sizes, _RATES)
        if start.coarse_model.weights and start.fine_model.weights:
            self._first.start_from(start.coarse_model.weights, _TRAINED_SQUARES)
            self._second.start_from(start.fine_model.weights, _TRAINED_SQUARES)
        coarse_model = replace(start.coarse_model, weights=self._first.weights)
        fine_model = replace(start.fine_model, weights=self._second.weights)
        self.pruner = replace(start, coarse_model=coarse_model, fine_model=fine_model)
        self._random = np.random.default_rng(seed)

    def learn(self, words: Attributes, gold: Ints, epochs: int) -> Pruner:
        learning = replace(
            self.pruner, coarse_threshold=_LEARNING_THRESHOLD, nonprojective_penalty=0
        )
        cascade = learning.cascade(words, words.bounds)
        for _ in range(epochs):
            order = self._random.permutation(len(words.bounds) - 1).astype(np.int32)
            cascade.train(gold, order, self._first, self._second)
        return self.pruner


def training_candidates(
    pruner: Pruner, words: Attributes, gold: Ints, fine_threshold: float, max_heads: int
) -> Candidates:
    """They include the gold heads.

    A pruner is far surer of its training sentences than of new ones, so their candidates are
    chosen more loosely. Otherwise the parser would have few mistakes to learn from.
    """
    return replace(
        pruner,
        coarse_threshold=fine_threshold + 1,
        fine_threshold=fine_threshold,
        max_heads=max_heads,
    ).prune(words, words.bounds, gold)
