"""Lists with their features and bracket counts, as the matrices that a learner reads."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from mstlink.corpora.arrays import Array, Ints, bounds_of, select_runs
from mstlink.corpora.constituency.brackets import Node
from mstlink.corpora.constituency.nbest import NBest
from mstlink.corpora.evaluation.evalb import BracketCounts
from mstlink.corpora.evaluation.evalb_rules import COLLINS
from mstlink.rerank.features import FeatureExtractor


@dataclass(frozen=True, eq=False)
class Examples:
    """The trees' feature counts are the product `patterns @ features`.

    One choice in a list, such as where a PP goes, moves dozens of features together. Those with
    the same count in each tree share a pattern, which makes the product several times cheaper.
    """

    bounds: Ints  # of each list's trees
    base_scores: Array  # for each tree: its log probability, less the first tree's
    bracket_counts: Array  # and its `BracketCounts` against the gold tree
    patterns: sparse.csr_array  # trees by patterns
    features: sparse.csr_array  # patterns by features
    keys: Array  # for each feature
    templates: Array

    @classmethod
    def of(cls, pairs: Iterable[tuple[NBest, Node | None]], extract: FeatureExtractor) -> Examples:
        """A list with no tree gets an empty one, which EVALB skips."""
        scores, bracket_counts = [], []  # an array for each list, by tree
        keys, templates, rows = [], [], []  # an array for each list, by feature
        blocks = []
        n_patterns = 0
        for nbest, gold in pairs:
            gold_brackets = COLLINS.bracketing(gold)
            candidates = [*map(COLLINS.bracketing, nbest.trees)] or [COLLINS.bracketing(None)]
            bracket_counts.append(
                np.array([BracketCounts.of(gold_brackets, tree) for tree in candidates], np.int32)
            )
            scores.append(np.array(nbest.scores or [0.0]) - (nbest.scores or [0.0])[0])
            varying = extract(nbest.trees)
            distinct, pattern_ids = _distinct_rows(varying.counts.reshape(-1, len(scores[-1])))
            blocks.append(sparse.coo_array(distinct.T))
            keys.append(varying.keys)
            templates.append(varying.templates.astype(np.int16))
            rows.append(pattern_ids + n_patterns)
            n_patterns += len(distinct)
        all_keys, firsts, columns = np.unique(
            np.concatenate(keys), return_index=True, return_inverse=True
        )
        coordinates = (np.concatenate(rows), columns.astype(np.int32))
        return cls(
            bounds=bounds_of(list(map(len, scores))),
            base_scores=np.concatenate(scores),
            bracket_counts=np.concatenate(bracket_counts),
            patterns=sparse.csr_array(sparse.block_diag(blocks, "csr")),
            features=sparse.csr_array(
                (np.ones(len(columns), np.float32), coordinates), (n_patterns, len(all_keys))
            ),
            keys=all_keys,
            templates=np.concatenate(templates)[firsts],
        )

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def f1(self) -> Array:
        """Each tree's F1, from 0 to 1."""
        counts = BracketCounts(*self.bracket_counts.T)
        f1: Array = 2 * counts.matched / np.maximum(counts.gold + counts.system, 1)
        return f1

    def select_lists(self, indices: Array) -> Examples:
        trees, bounds = select_runs(self.bounds, indices)
        patterns = self.patterns[trees]
        used = np.flatnonzero(np.bincount(patterns.indices))
        return replace(
            self,
            bounds=bounds,
            base_scores=self.base_scores[trees],
            bracket_counts=self.bracket_counts[trees],
            patterns=patterns[:, used],
            features=self.features[used],
        )

    def select_features(self, indices: Array) -> Examples:
        keys, templates = self.keys[indices], self.templates[indices]
        return replace(self, features=self.features[:, indices], keys=keys, templates=templates)

    def lists_per_feature(self) -> Array:
        """In how many lists each feature varies."""
        return np.bincount(self.features.indices, minlength=len(self.keys))

    def model_scores(self, weights: Array, score_weight: float) -> Array:
        """Each tree's score under a model."""
        feature_scores = self.patterns @ (self.features @ weights.astype(np.float32))
        scores: Array = feature_scores + score_weight * self.base_scores
        return scores

    def list_maxima(self, values: Array) -> Array:
        """For each tree, the highest value in its list."""
        return np.repeat(np.maximum.reduceat(values, self.bounds[:-1]), np.diff(self.bounds))

    def best(self, scores: Array) -> Array:
        """The index of each list's highest-scoring tree; the first, if several tie."""
        maxima = np.flatnonzero(scores == self.list_maxima(scores))
        return maxima[np.searchsorted(maxima, self.bounds[:-1])]


def _distinct_rows(counts: Array) -> tuple[Array, Array]:
    """As `np.unique(axis=0)`, but faster because it compares each row as one string of bytes."""
    counts = np.ascontiguousarray(counts, np.float32)
    rows = counts.view(f"V{4 * counts.shape[1]}").ravel()
    _, firsts, inverse = np.unique(rows, return_index=True, return_inverse=True)
    return counts[firsts], inverse.astype(np.int32)
