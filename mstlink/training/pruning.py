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
from mstlink.stages.parsing.factored_model import Factors
from mstlink.stages.parsing.pruner import NO_SLACK, Candidates, CoarseModel, Pruner
from mstlink.training.presets import Pruning

_RATES = (0.05, 0.05)  # of the first pass and of the second
_LEARNING_REACH = 6.0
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
    factors = Factors.untrained(
        {"arc": templates["pruner"]}, table_bits(size * 4, 18), words, links
    )
    tags, bits = factors.vocabularies["upos"].limit + 2, table_bits(size * 8, 19)
    profiles = CoarseModel(templates["as_child"], templates["as_head"], tags, bits)
    slack = NO_SLACK if projective else pruning.slack
    return Pruner(
        profiles, factors, pruning.reach, pruning.margin, slack, pruning.most, pruning.trust
    )


class PrunerLearner:
    """`pruner` starts as the one given, trained or not, and changes with each lesson."""

    def __init__(self, start: Pruner, seed: int) -> None:
        sizes = start.profiles.size, start.factors.layout.size
        self._first, self._second = map(AdaGrad, sizes, _RATES)
        if start.profiles.weights and start.factors.weights:
            self._first.start_from(start.profiles.weights, _TRAINED_SQUARES)
            self._second.start_from(start.factors.weights, _TRAINED_SQUARES)
        profiles = replace(start.profiles, weights=self._first.weights)
        factors = replace(start.factors, weights=self._second.weights)
        self.pruner = replace(start, profiles=profiles, factors=factors)
        self._random = np.random.default_rng(seed)

    def learn(self, words: Attributes, gold: Ints, epochs: int) -> Pruner:
        learning = replace(self.pruner, reach=_LEARNING_REACH, slack=0)
        cascade = learning.cascade(words, words.bounds)
        for _ in range(epochs):
            order = self._random.permutation(len(words.bounds) - 1).astype(np.int32)
            cascade.train(gold, order, self._first, self._second)
        return self.pruner


def practice_candidates(
    pruner: Pruner, words: Attributes, gold: Ints, margin: float, most: int
) -> Candidates:
    """They include the gold heads.

    A pruner is far surer of its training sentences than of new ones, so their candidates are
    chosen more loosely. Otherwise the parser would have few mistakes to learn from.
    """
    return replace(pruner, reach=margin + 1, margin=margin, most=most).prune(
        words, words.bounds, gold
    )
