import numpy as np
import pytest
from scipy.optimize import nnls

from mstlink.kernels.mira import Mira

ONE, SIZE = 4096, 30


def random_rivals(random, k):
    """Slots repeat, as they do when a tree fires a feature twice."""
    return [
        (random.integers(1, SIZE, 12).tolist(), random.choice([-1, 1], 12).tolist(), loss)
        for loss in random.integers(1, 3, k).tolist()
    ]


def naive_step(weights, rivals):
    """The dual of MIRA's problem, as non-negative least squares."""
    differences = np.array([np.bincount(slots, values, SIZE) for slots, values, _ in rivals])
    residuals = [loss for *_, loss in rivals] - differences @ weights
    root = np.linalg.cholesky(differences @ differences.T)
    return weights + nnls(root.T, np.linalg.solve(root, residuals))[0] @ differences


@pytest.mark.parametrize("k", [1, 2, 5])
@pytest.mark.parametrize("seed", range(5))
def test_steps_and_their_mean_match_the_quadratic_program(k, seed):
    random, mira, history = np.random.default_rng(seed), Mira(SIZE), [np.zeros(SIZE)]
    for _ in range(10):
        rivals = random_rivals(random, k)
        mira.learn(rivals)
        history.append(naive_step(history[-1], rivals))
        assert mira.weights / ONE == pytest.approx(history[-1], abs=1 / ONE)
    assert mira.averaged() / ONE == pytest.approx(np.mean(history[1:], axis=0), abs=1 / ONE)


def test_a_rival_with_the_same_features_changes_nothing():
    mira = Mira(SIZE)
    mira.learn([([3, 3], [1, -1], 5)])
    assert not mira.weights.any()


def test_huge_weights_saturate_and_do_not_wrap():
    mira = Mira(SIZE)
    mira.learn([([1, 2], [1, -1], 1000)])
    assert mira.weights[1:3].tolist() == [32767, -32767]
