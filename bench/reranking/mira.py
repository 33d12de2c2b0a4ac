"""The parser's MIRA as a reranker's learner, to compare with the log-linear model."""

import numpy as np

from mstlink.kernels.linear.mira import Mira
from mstlink.rerank.examples import Examples
from mstlink.rerank.learner import MIN_LISTS, Fit, costs

EPOCHS = 3


def fit_mira(examples: Examples, score_weight: float) -> Fit:
    """The base parser's weight is fixed: among MIRA's one-byte weights it would dwarf the rest."""
    kept = np.flatnonzero(examples.lists_per_feature() >= MIN_LISTS)
    features = examples.features[:, kept]
    cost = costs(examples)
    lists = [slice(*examples.bounds[i : i + 2]) for i in range(len(examples))]
    counts = [examples.patterns[trees] @ features for trees in lists]
    mira = Mira(1 + len(kept))  # it leaves slot 0 unused
    random = np.random.default_rng(1)
    for _ in range(EPOCHS):
        for i in random.permutation(len(lists)):
            base = score_weight * examples.base_scores[lists[i]]
            loss = cost[lists[i]]
            scores = base + counts[i] @ mira.weights.values[1:] * mira.weights.unit
            oracle = np.where(loss == 0, scores, -np.inf).argmax()
            competitor = (scores + loss).argmax()
            difference = counts[i][[oracle]] - counts[i][[competitor]]
            slots, values = (difference.indices + 1).tolist(), difference.data.tolist()
            mira.learn([(slots, values, loss[competitor] + base[competitor] - base[oracle])])
    mean = mira.averaged()
    weights = np.zeros(len(examples.keys), np.float32)
    weights[kept] = mean.values[1:] * mean.unit
    return Fit(weights, score_weight)
