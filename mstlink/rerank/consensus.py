"""Chooses the tree whose expected F1 is highest, which is minimum Bayes risk decoding.

When the model is unsure, the tree that shares most brackets with the other likely trees tends to
score better than the single most likely tree (Goodman 1996; Titov and Henderson 2006).
"""

from collections.abc import Sequence

import numpy as np

from mstlink.corpora.arrays import Array
from mstlink.corpora.constituency.brackets import Node
from mstlink.corpora.evaluation.evalb_rules import COLLINS

CHOICES = ("consensus", "highest")
SCORE_SCALE = 0.6  # under 1, since scores that were trained with a margin are overconfident


def brackets_of(trees: Sequence[Node]) -> Array:
    """For each tree and each bracket in the list, whether the tree has it."""
    bracket_ids: dict[object, int] = {}
    rows = [
        [
            bracket_ids.setdefault(bracket, len(bracket_ids))
            for bracket in COLLINS.bracketing(tree).brackets
        ]
        for tree in trees
    ]
    has_bracket = np.zeros((len(trees), len(bracket_ids)), bool)
    for tree, row in enumerate(rows):
        has_bracket[tree, row] = True
    return has_bracket


def consensus(brackets: Array, scores: Array) -> int:
    """The i that maximises sum(j) p(j) * 2 * shared(i, j) / (size(i) + size(j)).

    Trees j of one size are summed first, so that time and memory are linear in the list's length.
    """
    probs = np.exp(SCORE_SCALE * (scores - scores.max()))
    has_bracket = brackets.astype(float)
    tree_sizes = brackets.sum(axis=1)
    sizes = np.unique(tree_sizes)
    # The expected count of each bracket among the trees of each size.
    expected = has_bracket.T @ np.where(tree_sizes[:, None] == sizes, probs[:, None], 0)
    f1 = (2 * (has_bracket @ expected) / np.maximum(tree_sizes[:, None] + sizes, 1)).sum(axis=1)
    return int(np.where(f1 >= f1.max() - 1e-9, scores, -np.inf).argmax())
