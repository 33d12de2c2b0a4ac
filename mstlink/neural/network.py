"""From the words' states to scores of arcs and of labels (section 4.1 of the paper)."""

from __future__ import annotations

from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn

from mstlink.neural.architecture import Architecture, Hyperparameters
from mstlink.neural.batching import Grid
from mstlink.neural.bilstm import BiLSTM
from mstlink.neural.precision import halved
from mstlink.neural.scores import arc_scores, vector_distances


class Biaffine(nn.Module):
    """Eqs. 18 and 19: one MLP for a word as a head, another as a dependent, and a bilinear form."""

    def __init__(self, width: int, size: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.as_dependent, self.as_head = (
            nn.Sequential(
                nn.Dropout(dropout), nn.Linear(width, size), nn.ReLU(), nn.Dropout(dropout)
            )
            for _ in range(2)
        )
        self.form = nn.Parameter(torch.zeros(size + 1, outputs, size + 1))

    def _sides(self, dependents: Tensor, heads: Tensor) -> tuple[Tensor, Tensor]:
        own, other = (
            nn.functional.pad(side, (0, 1), value=1)
            for side in (self.as_dependent(dependents), self.as_head(heads))
        )
        return (own @ self.form.flatten(1)).unflatten(-1, self.form.shape[1:]), other

    def every_pair(self, states: Tensor) -> Tensor:
        own, other = self._sides(states, states)
        return own[:, :, 0] @ other.mT

    def under(self, states: Tensor, heads: Tensor) -> Tensor:
        """The outputs for each word with its own head."""
        with halved(states.device):
            own, other = self._sides(states, states.take_along_dim(heads[:, :, None], 1))
            return (own * other[:, :, None]).sum(3).float()


class Network(nn.Module):
    """`reader` is a `BiLSTM` or an `PretrainedEncoder`."""

    def __init__(
        self, reader: Any, architecture: Architecture, labels: int, hyperparameters: Hyperparameters
    ) -> None:
        super().__init__()
        self.reader, self.architecture, self._top_dropout = (
            reader,
            architecture,
            hyperparameters.top_dropout,
        )
        self.labeller = Biaffine(
            reader.width, architecture.biaffine, labels, hyperparameters.dropout
        )
        if architecture.scorer == "biaffine":
            self.attacher = Biaffine(
                reader.width, architecture.biaffine, 1, hyperparameters.dropout
            )
            return
        first, second = (
            nn.Linear(reader.width, architecture.space),
            nn.Linear(architecture.space, architecture.space),
        )
        for layer in (first, second):
            nn.init.uniform_(layer.weight, -0.05, 0.05)
            nn.init.zeros_(layer.bias)
        self.mlp = nn.Sequential(first, nn.LeakyReLU(), second)

    @property
    def device(self) -> torch.device:
        return self.labeller.form.device

    def read(self, numbered: Any, grid: Grid) -> Tensor:
        """A state for each cell of the grid, from what the reader's `number` gave."""
        recurrent_on_gpu = self.device.type != "cpu" and isinstance(self.reader, BiLSTM)
        with nullcontext() if recurrent_on_gpu else halved(self.device):  # cuDNN has its own way
            states: Tensor = self.reader(numbered, grid)
        return states.float()

    def embed(self, states: Tensor) -> Tensor:
        """Eq. 22. A sentence's words share one dropout mask, which keeps their distances whole.

        The scale makes distances start near those of trees, whatever the width of the space.
        """
        mask = nn.functional.dropout(
            torch.ones_like(states[:, :1]), self._top_dropout, self.training
        )
        scale = (
            64 / self.architecture.space
            if self.architecture.metric == "l1"
            else 8 / self.architecture.space**0.5
        )
        vectors: Tensor = self.mlp(states * mask) * min(scale, 1)
        return vectors

    def score_arcs(self, states: Tensor) -> tuple[Tensor, Tensor | None]:
        """[sentence, dependent, head], and the distances that the scores come from, if any."""
        if self.architecture.scorer == "biaffine":
            return self.attacher.every_pair(states), None
        distances = vector_distances(self.embed(states), self.architecture.metric)
        return arc_scores(distances), distances
