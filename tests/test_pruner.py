import numpy as np
import pytest
from helpers import all_trees

from mstlink.kernels.decoder import Decoder
from mstlink.kernels.graph import Graph
from mstlink.kernels.marginals import MaxMarginals


@pytest.mark.parametrize("n", range(1, 6))
def test_max_marginals_match_brute_force(n):
    chart, trees = MaxMarginals(), np.array(all_trees(n, True))
    for seed in range(10):
        arc = np.random.default_rng(seed).integers(-99, 1, (n + 1, n + 1))
        scores, lags = arc[trees, range(1, n + 1)].sum(axis=1), chart.of(arc)
        for m in range(1, n + 1):
            for h in set(range(n + 1)) - {m}:
                assert lags[h, m] == scores[trees[:, m - 1] == h].max() - scores.max()


@pytest.mark.parametrize("n", [15, 16, 17, 18, 35])
def test_max_marginals_wider_than_a_vector_match_the_decoder(n):
    random = np.random.default_rng(n)
    arc = random.integers(-99, 1, (n + 1, n + 1))

    def best(scores):
        (heads,) = Decoder(Graph.from_scores(scores), True).best_trees()
        return scores[heads, range(1, n + 1)].sum()

    lags = MaxMarginals().of(arc)
    for h, m in random.integers([0, 1], n + 1, (150, 2)).tolist():
        if h != m:
            forced = arc * 1.0
            forced[np.arange(n + 1) != h, m] = -np.inf
            assert lags[h, m] == best(forced) - best(arc * 1.0)
