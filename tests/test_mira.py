import numpy as np
import pytest
from scipy.optimize import nnls

from mstlink.kernels.linear.mira import Mira

SIZE = 30


def random_competitors(random, k):
    """Slots repeat, as they do when a tree fires a feature twice."""
    return [
        (random.integers(1, SIZE, 12).tolist(), random.choice([-1, 1], 12).tolist(), loss)
        for loss in random.integers(1, 3, k).tolist()
    ]


def assert_close(weights, expected):
    assert weights.values == pytest.approx(expected / weights.unit, abs=1.01)
    assert np.abs(weights.values).max() > 40  # so the unit is a small one


def naive_step(weights, competitors, rates):
    """The dual of MIRA's problem, as non-negative least squares."""
    differences = np.array([np.bincount(slots, values, SIZE) for slots, values, _ in competitors])
    residuals = [loss for *_, loss in competitors] - differences @ weights
    root = np.linalg.cholesky(differences * rates @ differences.T)
    return weights + nnls(root.T, np.linalg.solve(root, residuals))[0] @ differences * rates


@pytest.mark.parametrize("k", [1, 2, 5])
@pytest.mark.parametrize("seed", range(5))
def test_steps_and_their_mean_match_the_quadratic_program(k, seed):
    random = np.random.default_rng(seed)
    mira = Mira(SIZE)
    history = [np.zeros(SIZE)]
    rates = random.choice([0.25, 1, 2], SIZE)
    for _ in range(10):
        competitors = random_competitors(random, k)
        mira.learn(competitors, rates)
        history.append(naive_step(history[-1], competitors, rates))
        assert_close(mira.weights, history[-1])
    assert_close(mira.averaged(), np.mean(history[1:], axis=0))


def test_a_competitor_with_the_same_features_changes_nothing():
    mira = Mira(SIZE)
    mira.learn([([3, 3], [1, -1], 5)])
    assert not mira.weights.values.any()


def test_weights_under_one_unit_still_add_up():
    mira = Mira(2001)
    mira.learn([([1], [1], 100)])
    mira.learn([(range(2, 2001), [1] * 1999, 200)])
    assert mira.weights.unit > 1 > 200 / 1999
    assert mira.weights.values[2:].sum() * mira.weights.unit == pytest.approx(200, rel=0.02)
