"""The paired bootstrap over sentences (Efron and Tibshirani 1994)."""

import numpy as np

from mstlink.corpora.arrays import Array

SAMPLES = 1_000_000
_CELLS_PER_DRAW = 1 << 22


def p_value(gains: Array, samples: int = SAMPLES) -> float:
    """The share of resampled test sets on which the sentences' `gains` sum to 0 or less.

    Gains take few values, so a sample is one multinomial draw of how often each value comes.
    """
    values, counts = np.unique(np.round(gains, 13), return_counts=True)
    random, losses, step = np.random.default_rng(0), 0, max(_CELLS_PER_DRAW // len(values), 1)
    for start in range(0, samples, step):
        drawn = random.multinomial(len(gains), counts / len(gains), min(step, samples - start))
        losses += int((drawn @ values <= 1e-9).sum())
    return (losses + 1) / (samples + 1)
