"""The four losses, each as one number for each sentence. `present` marks the root and the words."""

import torch
from torch import Tensor

from mstlink.neural.scores import arc_scores

_NEVER = -1e9


def mae(distances: Tensor, true: Tensor, present: Tensor) -> Tensor:
    """Eq. 7: the mean error over all pairs of nodes."""
    pairs = _others(present) & present[:, :, None]
    return ((distances - true).abs() * pairs).sum((1, 2)) / pairs.sum((1, 2))


def mle(scores: Tensor, heads: Tensor, present: Tensor, temperature: float) -> Tensor:
    """Eq. 14: the sum over words of -log p(true head)."""
    probs = log_probs(scores, present, temperature)
    return _over_words(-probs.gather(2, heads[:, :, None])[:, :, 0], present)


def triplet(scores: Tensor, heads: Tensor, present: Tensor, margin: float) -> Tensor:
    """Eq. 15: log(1 + sum over wrong heads k of exp(margin + psi(i, k) - psi(i, head))).

    That is Eq. 14 at temperature 1, once the true head has given up the margin.
    """
    handicap = torch.zeros_like(scores).scatter(2, heads[:, :, None], margin)
    return mle(scores - handicap, heads, present, 1)


def ce(scores: Tensor, true: Tensor, present: Tensor, temperature: float) -> Tensor:
    """Eq. 16: the cross-entropy from what an isometric embedding would give."""
    wanted = log_probs(arc_scores(true), present, temperature).exp()
    return _over_words(-(wanted * log_probs(scores, present, temperature)).sum(2), present)


def log_probs(scores: Tensor, present: Tensor, temperature: float) -> Tensor:
    """Eq. 13: a softmax over the other nodes of the sentence."""
    return (scores / temperature).masked_fill(~_others(present), _NEVER).log_softmax(2)


def _others(present: Tensor) -> Tensor:
    same = torch.eye(present.shape[1], dtype=torch.bool, device=present.device)
    return present[:, None, :] & ~same


def _over_words(losses: Tensor, present: Tensor) -> Tensor:
    return losses.masked_fill(~present, 0)[:, 1:].sum(1)
