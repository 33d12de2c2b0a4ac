"""The parser's MIRA as a reranker's learner, to compare with the log-linear model."""

import numpy as np

from mstlink.kernels.linear.mira import Mira
from mstlink.rerank.examples import Examples
from mstlink.rerank.learner import MIN_LISTS, Fit, costs

EPOCHS = 3


def fit_mira(examples: Examples, score_weight: float) -> Fit:
    """The base parser's weight is fixed: among MIRA's one-byte weights it would dwarf the rest."""
    kept = np.flatnonzero(examples.lists_per_feature() >= MIN_LISTS)
    features, cost = examples.features[:, kept], costs(examples)
    lists = [slice(*examples.bounds[i : i + 2]) for i in range(len(examples))]
    counts = [examples.patterns[trees] @ features for trees in lists]
    mira, random = Mira(1 + len(kept)), np.random.default_rng(1)  # it leaves slot 0 unused
    for _ in range(EPOCHS):
        for i in random.permutation(len(lists)):
            base, loss = score_weight * examples.scores[lists[i]], cost[lists[i]]
            totals = base + counts[i] @ mira.weights.values[1:] * mira.weights.unit
            best, rival = np.where(loss == 0, totals, -np.inf).argmax(), (totals + loss).argmax()
            difference = counts[i][[best]] - counts[i][[rival]]
            slots, values = (difference.indices + 1).tolist(), difference.data.tolist()
            mira.learn([(slots, values, loss[rival] + base[rival] - base[best])])
    mean, weights = mira.averaged(), np.zeros(len(examples.keys), np.float32)
    weights[kept] = mean.values[1:] * mean.unit
    return Fit(weights, score_weight)
