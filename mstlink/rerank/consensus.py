"""Chooses the tree whose expected F1 is highest, which is minimum Bayes risk decoding.

Where a model is unsure, the tree that shares most with the likely ones is a safer guess than the
single likeliest.
"""

from collections.abc import Sequence

import numpy as np

from mstlink.corpora.arrays import Array
from mstlink.corpora.constituency.brackets import Node
from mstlink.corpora.evaluation.evalb_rules import COLLINS

CHOICES = ("consensus", "highest")
SHARPNESS = 0.6  # under 1, since scores that were trained with a margin are too sure


def brackets_of(trees: Sequence[Node]) -> Array:
    """For each tree and each bracket in the list, whether the tree has it."""
    numbers: dict[object, int] = {}
    rows = [
        [numbers.setdefault(bracket, len(numbers)) for bracket in COLLINS.bracketing(tree).brackets]
        for tree in trees
    ]
    has = np.zeros((len(trees), len(numbers)), bool)
    for tree, row in enumerate(rows):
        has[tree, row] = True
    return has


def consensus(brackets: Array, totals: Array) -> int:
    """The i that maximises sum(j) p(j) * 2 * shared(i, j) / (size(i) + size(j)).

    Trees j of one size are summed first, so that time and memory are linear in the list's length.
    """
    probs = np.exp(SHARPNESS * (totals - totals.max()))
    has, own = brackets.astype(float), brackets.sum(axis=1)
    sizes = np.unique(own)
    expected = has.T @ (probs[:, None] * (own[:, None] == sizes))  # by bracket and size
    f1 = (2 * (has @ expected) / np.maximum(own[:, None] + sizes, 1)).sum(axis=1)
    return int(np.where(f1 >= f1.max() - 1e-9, totals, -np.inf).argmax())
