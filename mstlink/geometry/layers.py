"""The parts that the small network and the neural parsers share."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn

from mstlink.stages.common.whole_tags import WholeTags, tag_components


class TagLayer(nn.Linear):
    """Scores whole tags. A tag's weights are its own plus those of its UPOS, its XPOS and each of
    its features, so a rare tag learns from others.
    """

    components: Tensor

    def __init__(self, width: int, tags: WholeTags) -> None:
        super().__init__(width, len(tags["upos"]))
        lists = tag_components(tags, [1] * len(tags["upos"]))
        matrix = np.zeros((len(lists), lists.items.max() + 1), np.float32)
        matrix[np.repeat(np.arange(len(lists)), np.diff(lists.bounds)), lists.items] = 1
        self.register_buffer("components", torch.from_numpy(matrix), persistent=False)
        self.component_weights = nn.Parameter(torch.zeros(matrix.shape[1], width))

    def forward(self, input: Tensor) -> Tensor:
        return nn.functional.linear(input, self._summed_weights(), self.bias)

    def folded(self) -> nn.Linear:
        """A plain layer that gives the same scores."""
        layer = nn.Linear(self.in_features, self.out_features)
        layer.load_state_dict({"weight": self._summed_weights(), "bias": self.bias})
        return layer

    def _summed_weights(self) -> Tensor:
        return self.weight + self.components @ self.component_weights


class Reversal:
    """Reverses each sentence within its row, so that padding comes last in both directions.

    PyTorch's packed sequences are several times slower on a CPU.
    """

    def __init__(self, lengths: Tensor, width: int) -> None:
        positions = torch.arange(width, device=lengths.device)
        sources = (lengths[:, None] - 1 - positions) % width
        starts = torch.arange(len(lengths), device=lengths.device)[:, None] * width
        self._index = (starts + sources).flatten()

    def __call__(self, states: Tensor) -> Tensor:
        return states.flatten(0, 1).index_select(0, self._index).view(states.shape)
