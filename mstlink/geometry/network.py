"""From the words' states to scores of arcs and of labels (Kádár et al. 2021, section 4.1)."""

from __future__ import annotations

from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn

from mstlink.geometry.architecture import Architecture, Hyperparameters
from mstlink.geometry.batching import PaddedBatch
from mstlink.geometry.bilstm import BiLSTM
from mstlink.geometry.precision import mixed_precision
from mstlink.geometry.scores import arc_scores, vector_distances


class Biaffine(nn.Module):
    """Biaffine attention (Dozat and Manning 2017), which is Eqs. 18 and 19 of Kádár et al.

    One MLP projects a word as a dependent, another as a head, and a bilinear form joins them.
    """

    def __init__(self, width: int, size: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.as_dependent, self.as_head = (
            nn.Sequential(
                nn.Dropout(dropout), nn.Linear(width, size), nn.ReLU(), nn.Dropout(dropout)
            )
            for _ in range(2)
        )
        self.form = nn.Parameter(torch.zeros(size + 1, outputs, size + 1))

    def _project(self, dependents: Tensor, heads: Tensor) -> tuple[Tensor, Tensor]:
        dependent, head = (
            nn.functional.pad(side, (0, 1), value=1)
            for side in (self.as_dependent(dependents), self.as_head(heads))
        )
        return (dependent @ self.form.flatten(1)).unflatten(-1, self.form.shape[1:]), head

    def score_all_pairs(self, states: Tensor) -> Tensor:
        dependent, head = self._project(states, states)
        return dependent[:, :, 0] @ head.mT

    def score_given_heads(self, states: Tensor, heads: Tensor) -> Tensor:
        """The outputs for each word with the given head."""
        with mixed_precision(states.device):
            dependent, head = self._project(states, states.take_along_dim(heads[:, :, None], 1))
            return (dependent @ head[..., None])[..., 0].float()


class Network(nn.Module):
    """`reader` is a `BiLSTM` or a `PretrainedEncoder`.

    With a `tagger`, the network also tags, and with a `splitter` it scores each word as the end of
    a sentence.
    """

    def __init__(
        self,
        reader: Any,
        architecture: Architecture,
        n_labels: int,
        hyperparameters: Hyperparameters,
        tagger: nn.Linear | None,
        splitter: nn.Linear | None,
    ) -> None:
        super().__init__()
        self.reader = reader
        self.architecture = architecture
        self._top_dropout = hyperparameters.top_dropout
        self.tagger, self.splitter = tagger, splitter
        self.labeller = Biaffine(
            reader.width, architecture.biaffine_dim, n_labels, hyperparameters.dropout
        )
        if architecture.scorer == "biaffine":
            self.attacher = Biaffine(
                reader.width, architecture.biaffine_dim, 1, hyperparameters.dropout
            )
            return
        first = nn.Linear(reader.width, architecture.tree_dim)
        second = nn.Linear(architecture.tree_dim, architecture.tree_dim)
        for layer in (first, second):
            nn.init.uniform_(layer.weight, -0.05, 0.05)
            nn.init.zeros_(layer.bias)
        self.mlp = nn.Sequential(first, nn.LeakyReLU(), second)

    @property
    def device(self) -> torch.device:
        return self.labeller.form.device

    def encode(self, inputs: Any, batch: PaddedBatch) -> Tensor:
        """A state for each position in the batch. `inputs` comes from the reader's `to_ids`."""
        recurrent_on_gpu = self.device.type != "cpu" and isinstance(self.reader, BiLSTM)
        # cuDNN chooses the precision of an LSTM itself.
        with nullcontext() if recurrent_on_gpu else mixed_precision(self.device):
            states: Tensor = self.reader(inputs, batch)
        return states.float()

    def embed(self, states: Tensor) -> Tensor:
        """Eq. 22. A sentence's words share one dropout mask, so their vectors stay comparable.

        The scale makes distances start near those of trees, whatever the width of the space.
        """
        mask = nn.functional.dropout(
            torch.ones_like(states[:, :1]), self._top_dropout, self.training
        )
        if self.architecture.metric == "l1":
            scale = 64 / self.architecture.tree_dim
        else:
            scale = 8 / self.architecture.tree_dim**0.5
        vectors: Tensor = self.mlp(states * mask) * min(scale, 1)
        return vectors

    def score_arcs(self, states: Tensor) -> tuple[Tensor, Tensor | None]:
        """[sentence, dependent, head], and the distances that the scores come from, if any."""
        if self.architecture.scorer == "biaffine":
            return self.attacher.score_all_pairs(states), None
        distances = vector_distances(self.embed(states), self.architecture.metric)
        return arc_scores(distances), distances
