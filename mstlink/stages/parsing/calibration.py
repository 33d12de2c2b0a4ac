"""The temperatures that turn a model's scores into probabilities."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mstlink.corpora.arrays import Array, Mask
from mstlink.corpora.records import stored_as
from mstlink.storage.checks import require

TEMPERATURES = np.geomspace(0.08, 8, 14)  # that are tried
_SUREST = 1e-3  # a mistake costs no more than this probability would


@stored_as("Calibration", head="head", label="label", tree="tree")
@dataclass(frozen=True)
class Calibration:
    """The defaults are about what treebanks give."""

    head: float = 0.5
    label: float = 0.2
    tree: float = 0.4

    def __post_init__(self) -> None:
        require(all(0.01 <= value <= 100 for value in vars(self).values()), "temperature")


def best_temperature(probs: Array, right: Mask) -> float:
    """The one with the least log loss, where `probs` has a row for each of TEMPERATURES.

    A parabola through the best three finds it between those that were tried.
    """
    losses = -np.log(np.where(right, probs, 1 - probs).clip(_SUREST)).sum(axis=1)
    best = int(losses.argmin().clip(1, len(losses) - 2))
    before, own, after = losses[best - 1 : best + 2]
    shift = (before - after) / max(2 * (before - 2 * own + after), 1e-9)
    step = TEMPERATURES[1] / TEMPERATURES[0]
    return round(float(TEMPERATURES[best] * step ** np.clip(shift, -1, 1)), 3)
