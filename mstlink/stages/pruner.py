"""Leaves each word a few candidate heads, so that second-order search is cheap."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mstlink.attributes import Attributes
from mstlink.checks import require
from mstlink.corpora.arrays import Array, Floats, Hashes, Ints, select_runs
from mstlink.kernels.pruning import prune, train_pruner
from mstlink.presets import Pruning
from mstlink.stages.classifier import table_bits
from mstlink.stages.factors import Factors

_RATE = 0.1
_FIRST_SQUARE = 0.1  # keeps AdaGrad's first step on a tiny gradient small


class Candidates(NamedTuple):
    """For each word, heads from the best down, ended by -1, and their scores below the best's."""

    heads: Ints
    behind: Floats


@dataclass(frozen=True, eq=False)
class Pruner:
    factors: Factors
    most: int  # heads for a word
    margin: float  # in logits below the best head
    trust: float  # the share of its score that the parser adds to an arc's

    def __post_init__(self) -> None:
        require(1 <= self.most <= 1000 and self.margin >= 0, "pruner")

    @classmethod
    def train(
        cls, templates: Sequence[str], words: Attributes, gold: Ints, pruning: Pruning, seed: int
    ) -> tuple[Pruner, Candidates]:
        """The pruner, and candidates for its own training data that include the gold heads.

        Each fold's candidates come from a pruner that has not seen it, so that the parser learns
        among the mistakes that it will meet later.
        """
        factors = Factors.untrained({"arc": templates}, table_bits(len(words) * 8, 19), words)
        matrix, bounds = factors.encode(words), words.bounds

        def fit(sentences: Array) -> Pruner:
            weights = np.zeros(factors.layout.size, np.float32)
            squares = np.full_like(weights, _FIRST_SQUARE)
            scorer, random = factors.scorer(weights), np.random.default_rng(seed)
            for _ in range(pruning.epochs):
                order = random.permutation(sentences).astype(np.int32)
                train_pruner(scorer, matrix, bounds, gold, order, weights, squares, _RATE)
            trained = replace(factors, weights=weights)
            return cls(trained, pruning.most, pruning.margin, pruning.trust)

        everything = np.arange(len(bounds) - 1)
        pruner, found = fit(everything), []
        folds = everything * pruning.folds // len(everything)
        for fold in np.unique(folds):
            rows, fold_bounds = select_runs(bounds, folds == fold)
            judge = fit(everything[folds != fold]) if folds.any() else pruner
            found.append(judge._prune(matrix[rows], fold_bounds, gold[rows]))
        heads, behind = map(np.concatenate, zip(*found, strict=True))
        return pruner, Candidates(heads, behind)

    def prune(self, words: Attributes, bounds: Ints) -> Candidates:
        return self._prune(self.factors.encode(words), bounds, None)

    def _prune(self, matrix: Hashes, bounds: Ints, gold: Ints | None) -> Candidates:
        return Candidates(*prune(self.factors.scorer(), matrix, bounds, self.most, self.margin, gold))
