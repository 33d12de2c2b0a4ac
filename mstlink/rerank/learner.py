"""A log-linear model of which tree in a list is the best, with a margin and an L2 penalty."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from mstlink.corpora.arrays import Array
from mstlink.corpora.evaluation.evalb import BracketCounts
from mstlink.rerank.examples import Examples

L2 = 40.0
MIN_LISTS = 2  # a feature gets a weight if it varies in this many lists
_SCORE_UNIT = 0.1  # log probabilities are large beside counts, which would slow L-BFGS


class Fit(NamedTuple):
    weights: Array  # for each feature
    score_weight: float


def costs(examples: Examples) -> Array:
    """How far each tree's F1 is below the best in its list, times the number of gold brackets."""
    f1, gold = examples.f1, BracketCounts(*examples.tallies.T).gold
    cost: Array = (examples.highest(f1) - f1) * examples.highest(np.asarray(gold))
    return cost


class Objective:
    """With s a tree's score under the weights, each list adds

        log sum(all trees) exp(s + cost)  -  log sum(trees of no cost) exp(s)

    The penalty is l2 / 2 * |w|^2. It spares the first weight, which is the base parser's.
    """

    def __init__(self, examples: Examples, l2: float) -> None:
        self.examples, self.l2, self.costs = examples, l2, costs(examples)

    def __call__(self, point: Array) -> tuple[float, Array]:
        """The value and the gradient."""
        examples, weights = self.examples, point[1:]
        totals = examples.totals(weights, point[0] * _SCORE_UNIT)
        of_all, expected = self._softmax(totals + self.costs)
        of_best, wanted = self._softmax(np.where(self.costs == 0, totals, -np.inf))
        excess = expected - wanted
        slopes = examples.features.T @ (examples.patterns.T @ excess.astype(np.float32))
        gradient = np.append(_SCORE_UNIT * excess @ examples.scores, slopes + self.l2 * weights)
        return of_all - of_best + self.l2 / 2 * float(weights @ weights), gradient

    def _softmax(self, totals: Array) -> tuple[float, Array]:
        """The sum of each list's log-sum-exp, and each tree's share of its list."""
        starts, highest = self.examples.bounds[:-1], self.examples.highest(totals)
        powers = np.exp(totals - highest)
        sums = np.add.reduceat(powers, starts)
        shares = powers / np.repeat(sums, np.diff(self.examples.bounds))
        return float((highest[starts] + np.log(sums)).sum()), shares


def fit(examples: Examples, l2: float = L2) -> Fit:
    kept = np.flatnonzero(examples.lists_per_feature() >= MIN_LISTS)
    start = np.append(1 / _SCORE_UNIT, np.zeros(len(kept)))
    options = {"maxiter": 200, "ftol": 1e-5, "maxcor": 5}
    with threadpool_limits(1):  # so that sums, and so models, are the same on any number of cores
        objective = Objective(examples.of_features(kept), l2)
        point = minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
    weights = np.zeros(len(examples.keys), np.float32)
    weights[kept] = point[1:]
    return Fit(weights, float(point[0] * _SCORE_UNIT))
