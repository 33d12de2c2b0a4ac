"""The four losses of Kádár et al. (2021), each as one number for each sentence.

`mask` is true for the root and the words, and false for padding.
"""

import torch
from torch import Tensor

from mstlink.neural.scores import arc_scores

_MASKED_SCORE = -1e9


def mae(distances: Tensor, gold_distances: Tensor, mask: Tensor) -> Tensor:
    """Eq. 7: the mean error over all pairs of nodes."""
    pairs = _other_nodes(mask) & mask[:, :, None]
    return ((distances - gold_distances).abs() * pairs).sum((1, 2)) / pairs.sum((1, 2))


def mle(scores: Tensor, heads: Tensor, mask: Tensor, temperature: float) -> Tensor:
    """Eq. 14: the sum over words of -log p(gold head)."""
    probs = log_probs(scores, mask, temperature)
    return _sum_over_words(-probs.gather(2, heads[:, :, None])[:, :, 0], mask)


def triplet(scores: Tensor, heads: Tensor, mask: Tensor, margin: float) -> Tensor:
    """Eq. 15: log(1 + sum over wrong heads k of exp(margin + psi(i, k) - psi(i, head))).

    That is Eq. 14 at temperature 1, with the margin subtracted from the gold head's score.
    """
    margins = torch.zeros_like(scores).scatter(2, heads[:, :, None], margin)
    return mle(scores - margins, heads, mask, 1)


def ce(scores: Tensor, gold_distances: Tensor, mask: Tensor, temperature: float) -> Tensor:
    """Eq. 16: the cross-entropy against the head probabilities of an isometric embedding."""
    target_probs = log_probs(arc_scores(gold_distances), mask, temperature).exp()
    return _sum_over_words(-(target_probs * log_probs(scores, mask, temperature)).sum(2), mask)


def log_probs(scores: Tensor, mask: Tensor, temperature: float) -> Tensor:
    """Eq. 13: a softmax over the other nodes of the sentence."""
    return (scores / temperature).masked_fill(~_other_nodes(mask), _MASKED_SCORE).log_softmax(2)


def _other_nodes(mask: Tensor) -> Tensor:
    diagonal = torch.eye(mask.shape[1], dtype=torch.bool, device=mask.device)
    return mask[:, None, :] & ~diagonal


def _sum_over_words(losses: Tensor, mask: Tensor) -> Tensor:
    return losses.masked_fill(~mask, 0)[:, 1:].sum(1)
