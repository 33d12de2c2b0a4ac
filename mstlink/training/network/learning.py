"""Trains the network with Adam, on the cross-entropy of each word's tag, head and label."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from mstlink.corpora.arrays import Array, Ints
from mstlink.corpora.formats.columns import TAG_FIELDS
from mstlink.geometry.batching import PaddedBatch, padded_batches
from mstlink.geometry.predicting import device_named
from mstlink.training.descent import MIN_STEPS, Descent
from mstlink.training.network.examples import Examples, Vocabulary
from mstlink.training.network.float_network import FloatNetwork, as_floats
from mstlink.training.network.sizes import NetworkSize

_BATCH_WORDS = 800
_WARM_UP = 0.03
_EMBEDDING_RATE = 2  # times that of the other weights
_EMBEDDING_EPSILON = 1e-4  # large, so that a row's few tiny gradients do not make full steps
_WEIGHT_DECAY = 0.05
_MASKED_SCORE = -1e4


class NetworkLearner:
    def __init__(
        self, size: NetworkSize, vocabulary: Vocabulary, rate: float, seed: int, device: str | None
    ) -> None:
        torch.manual_seed(seed % (1 << 62))
        inputs = vocabulary.inputs
        self._device = device_named(device)
        tags = vocabulary.tags or dict.fromkeys(TAG_FIELDS, "_")
        self.network = FloatNetwork(
            size, inputs.n_rows, inputs.link_width, tags, len(vocabulary.labels)
        ).to(self._device)
        table = self.network.embeddings.weight
        dense = [p for p in self.network.parameters() if p is not table]
        optimisers = (
            torch.optim.AdamW(dense, rate, (0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True),
            torch.optim.SparseAdam(
                [table], _EMBEDDING_RATE * rate, (0.5, 0.98), _EMBEDDING_EPSILON
            ),
        )
        self.descent = Descent(self.network, optimisers, _WARM_UP)

    def learn(
        self,
        examples: Examples,
        dropout: float,
        progress: tuple[float, float],
        random: np.random.Generator,
        title: str,
    ) -> float:
        """One pass, over this span of the whole run's progress from 0 to 1. Returns the loss."""
        torch.manual_seed(int(random.integers(1 << 62)))
        self.network.dropout = dropout
        n_words = len(examples.heads)
        batch_words = min(_BATCH_WORDS, n_words // MIN_STEPS)
        batches = list(padded_batches(examples.bounds, np.ones(n_words), batch_words, random))

        def loss_of(batch: PaddedBatch, _: float) -> Tensor:
            return self._loss(examples, batch) / max(batch_words, int(batch.lengths.sum()))

        return self.descent.run(batches, loss_of, progress, title)

    @torch.inference_mode()
    def best_heads(self, examples: Examples) -> Ints:
        """Each word's best head, whether or not they make a tree."""
        self.network.eval()
        heads = np.zeros_like(examples.heads)
        for batch in padded_batches(examples.bounds, np.ones(len(heads)), 4 * _BATCH_WORDS):
            best = self._head_log_probs(self._states(examples, batch), batch).argmax(2)
            words = batch.words[:, 1:]
            heads[words[words >= 0]] = best.cpu().numpy()[words >= 0]
        return heads

    def _loss(self, examples: Examples, batch: PaddedBatch) -> Tensor:
        states = self._states(examples, batch)
        is_padding = torch.from_numpy(~batch.mask[:, 1:]).to(self._device)
        heads, next_heads, tags, labels = (
            self._padded(answers, batch).long().masked_fill(is_padding, -1)
            for answers in (examples.heads, examples.next_heads, examples.tags, examples.labels)
        )
        log_probs = self._head_log_probs(states, batch)
        of_heads = log_probs.gather(2, torch.stack([heads, next_heads], 2).clamp(min=0))
        shares = self._padded(examples.next_shares, batch)
        loss = -(torch.lerp(of_heads[:, :, 0], of_heads[:, :, 1], shares) * (heads >= 0)).sum()
        positions = as_floats(self._padded(examples.arc_positions, batch))
        label_scores = self.network.label_scores(states, heads.clamp(min=0), positions)
        for scores, gold in ((self.network.tag_scores(states), tags), (label_scores, labels)):
            loss = loss + torch.nn.functional.cross_entropy(
                scores.flatten(0, 1), gold.flatten(), ignore_index=-1, reduction="sum"
            )
        return loss

    def _states(self, examples: Examples, batch: PaddedBatch) -> Tensor:
        rows = self._padded(examples.rows, batch).long()
        link_vectors = as_floats(self._padded(examples.link_vectors, batch))
        lengths = torch.from_numpy(batch.lengths - 1).to(self._device)
        return self.network.states(rows, link_vectors, lengths)

    def _head_log_probs(self, states: Tensor, batch: PaddedBatch) -> Tensor:
        is_other = ~np.eye(batch.words.shape[1], dtype=bool)[1:]
        allowed = torch.from_numpy(batch.mask[:, None, :] & is_other).to(self._device)
        return self.network.arc_scores(states).masked_fill(~allowed, _MASKED_SCORE).log_softmax(2)

    def _padded(self, values: Array, batch: PaddedBatch) -> Tensor:
        """Without the root's column, since the network does not read the root."""
        return torch.from_numpy(batch.pad(values)[:, 1:]).to(self._device)


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums that are split among threads round differently, and `jobs` must not change a model."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
