"""A log-linear model of which tree in a list is the best (Charniak and Johnson 2005).

It is trained with the softmax-margin loss (Gimpel and Smith 2010) and an L2 penalty.
"""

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
_SCORE_UNIT = 0.1  # log probabilities are much larger than counts, which would slow L-BFGS


class Fit(NamedTuple):
    weights: Array  # for each feature
    score_weight: float


def costs(examples: Examples) -> Array:
    """How far each tree's F1 is below the best in its list, times the number of gold brackets."""
    f1 = examples.f1
    gold = BracketCounts(*examples.bracket_counts.T).gold
    cost: Array = (examples.list_maxima(f1) - f1) * examples.list_maxima(np.asarray(gold))
    return cost


class Objective:
    """With s a tree's score under the weights, each list adds

        log sum(all trees) exp(s + cost)  -  log sum(trees of no cost) exp(s)

    The penalty is l2 / 2 * |w|^2. It omits the first weight, that of the base parser's score.
    """

    def __init__(self, examples: Examples, l2: float) -> None:
        self.examples = examples
        self.l2 = l2
        self.costs = costs(examples)

    def __call__(self, parameters: Array) -> tuple[float, Array]:
        """The value and the gradient."""
        examples = self.examples
        weights = parameters[1:]
        scores = examples.model_scores(weights, parameters[0] * _SCORE_UNIT)
        log_sum_all, probs = self._softmax(scores + self.costs)
        log_sum_best, target_probs = self._softmax(np.where(self.costs == 0, scores, -np.inf))
        residuals = probs - target_probs
        slopes = examples.features.T @ (examples.patterns.T @ residuals.astype(np.float32))
        gradient = np.append(
            _SCORE_UNIT * residuals @ examples.base_scores, slopes + self.l2 * weights
        )
        return log_sum_all - log_sum_best + self.l2 / 2 * float(weights @ weights), gradient

    def _softmax(self, scores: Array) -> tuple[float, Array]:
        """The sum of each list's log-sum-exp, and each tree's probability within its list."""
        starts = self.examples.bounds[:-1]
        highest = self.examples.list_maxima(scores)
        powers = np.exp(scores - highest)
        sums = np.add.reduceat(powers, starts)
        probs = powers / np.repeat(sums, np.diff(self.examples.bounds))
        return float((highest[starts] + np.log(sums)).sum()), probs


def fit(examples: Examples, l2: float = L2) -> Fit:
    kept = np.flatnonzero(examples.lists_per_feature() >= MIN_LISTS)
    start = np.append(1 / _SCORE_UNIT, np.zeros(len(kept)))
    options = {"maxiter": 200, "ftol": 1e-5, "maxcor": 5}
    with threadpool_limits(1):  # so that sums, and so models, are the same on any number of cores
        objective = Objective(examples.select_features(kept), l2)
        parameters = minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
    weights = np.zeros(len(examples.keys), np.float32)
    weights[kept] = parameters[1:]
    return Fit(weights, float(parameters[0] * _SCORE_UNIT))
