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
from mstlink.rerank.features import Extractor


@dataclass(frozen=True, eq=False)
class Examples:
    """The trees' feature counts are the product `patterns @ features`.

    One choice in a list, such as where a PP goes, moves dozens of features together. Those with
    the same count in each tree share a pattern, which makes the product several times cheaper.
    """

    bounds: Ints  # of each list's trees
    scores: Array  # for each tree: its log probability, less the first tree's
    tallies: Array  # and its `BracketCounts` against the gold tree
    patterns: sparse.csr_array  # trees by patterns
    features: sparse.csr_array  # patterns by features
    keys: Array  # for each feature
    templates: Array

    @classmethod
    def of(cls, pairs: Iterable[tuple[NBest, Node | None]], extract: Extractor) -> Examples:
        """A list with no tree gets an empty one, which EVALB skips."""
        scores, tallies, blocks, keys, templates, rows, patterns = [], [], [], [], [], [], 0
        for nbest, gold in pairs:
            wanted = COLLINS.bracketing(gold)
            found = [*map(COLLINS.bracketing, nbest.trees)] or [COLLINS.bracketing(None)]
            tallies.append(np.array([BracketCounts.of(wanted, tree) for tree in found], np.int32))
            scores.append(np.array(nbest.scores or [0.0]) - (nbest.scores or [0.0])[0])
            varying = extract(nbest.trees)
            distinct, numbers = _distinct_rows(varying.counts.reshape(-1, len(scores[-1])))
            blocks.append(sparse.coo_array(distinct.T))
            keys.append(varying.keys)
            templates.append(varying.templates.astype(np.int16))
            rows.append(numbers + patterns)
            patterns += len(distinct)
        all_keys, firsts, columns = np.unique(np.concatenate(keys), True, True)
        places = (np.concatenate(rows), columns.astype(np.int32))
        return cls(
            bounds_of(list(map(len, scores))),
            np.concatenate(scores),
            np.concatenate(tallies),
            sparse.csr_array(sparse.block_diag(blocks, "csr")),
            sparse.csr_array(
                (np.ones(len(columns), np.float32), places), (patterns, len(all_keys))
            ),
            all_keys,
            np.concatenate(templates)[firsts],
        )

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def f1(self) -> Array:
        """Each tree's own F1, from 0 to 1."""
        tally = BracketCounts(*self.tallies.T)
        f1: Array = 2 * tally.matched / np.maximum(tally.gold + tally.system, 1)
        return f1

    def of_lists(self, chosen: Array) -> Examples:
        trees, bounds = select_runs(self.bounds, chosen)
        patterns = self.patterns[trees]
        used = np.flatnonzero(np.bincount(patterns.indices))
        parts = (self.scores[trees], self.tallies[trees], patterns[:, used], self.features[used])
        return Examples(bounds, *parts, self.keys, self.templates)

    def of_features(self, chosen: Array) -> Examples:
        keys, templates = self.keys[chosen], self.templates[chosen]
        return replace(self, features=self.features[:, chosen], keys=keys, templates=templates)

    def lists_per_feature(self) -> Array:
        """In how many lists each feature varies."""
        return np.bincount(self.features.indices, minlength=len(self.keys))

    def totals(self, weights: Array, score_weight: float) -> Array:
        """Each tree's score under a model."""
        of_features = self.patterns @ (self.features @ weights.astype(np.float32))
        totals: Array = of_features + score_weight * self.scores
        return totals

    def highest(self, values: Array) -> Array:
        """For each tree, the highest value in its list."""
        return np.repeat(np.maximum.reduceat(values, self.bounds[:-1]), np.diff(self.bounds))

    def best(self, totals: Array) -> Array:
        """The first of the highest trees in each list."""
        found = np.flatnonzero(totals == self.highest(totals))
        return found[np.searchsorted(found, self.bounds[:-1])]


def _distinct_rows(counts: Array) -> tuple[Array, Array]:
    """As `np.unique(axis=0)`, but faster for comparing each row as one string of bytes."""
    counts = np.ascontiguousarray(counts, np.float32)
    _, firsts, numbers = np.unique(counts.view(f"V{4 * counts.shape[1]}").ravel(), True, True)
    return counts[firsts], numbers.astype(np.int32)
