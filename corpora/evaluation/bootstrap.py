"""The paired bootstrap over sentences (Efron and Tibshirani 1994)."""

from collections.abc import Iterator

import numpy as np

from mstlink.corpora.arrays import Array

SAMPLES = 1_000_000
RATIO_SAMPLES = 20_000
_CELLS_PER_DRAW = 1 << 22


def p_value(gains: Array, samples: int = SAMPLES) -> float:
    """The share of resampled test sets on which the sentences' `gains` sum to 0 or less."""
    losses = sum(int((sums <= 1e-9).sum()) for sums in _resampled(np.round(gains, 13), samples))
    return (losses + 1) / (samples + 1)


def ratio_p_value(system: Array, baseline: Array, samples: int = RATIO_SAMPLES) -> float:
    """The same for a ratio of sums, such as F1. A sentence's row is (numerator, denominator)."""
    losses = 0
    for sums in _resampled(np.hstack([system, baseline]).astype(float), samples):
        losses += int((sums[:, 0] * sums[:, 3] <= sums[:, 2] * sums[:, 1]).sum())
    return (losses + 1) / (samples + 1)


def _resampled(rows: Array, samples: int) -> Iterator[Array]:
    """The sum of each sample's rows, for a block of samples at a time.

    Rows take few values, so a sample is one multinomial draw of how often each value comes.
    """
    values, counts = np.unique(rows, axis=0, return_counts=True)
    rng = np.random.default_rng(0)
    step = max(_CELLS_PER_DRAW // len(values), 1)
    for start in range(0, samples, step):
        yield rng.multinomial(len(rows), counts / len(rows), min(step, samples - start)) @ values
