"""The network as PyTorch trains it. stages/network/ has the same layers in 8 bits.

Every activation is clamped to the range of a byte, so that rounding is the only difference.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn

from mstlink.engine.label_scorer import POSITION_WIDTH
from mstlink.geometry.layers import Reversal, TagLayer
from mstlink.kernels.network.dense import HIGHEST, STEPS, ZERO
from mstlink.kernels.parsing.network_scorer import MAX_DISTANCE, SCALE
from mstlink.stages.common.whole_tags import WholeTags
from mstlink.stages.network.outputs import N_DISTANCES
from mstlink.training.network.sizes import NetworkSize

_LOWEST, _HIGHEST = -ZERO / STEPS, (HIGHEST - ZERO) / STEPS


class FloatNetwork(nn.Module):
    """Tensors are [sentence, position, ...], with padding at the end of a sentence."""

    def __init__(
        self, size: NetworkSize, n_rows: int, link_width: int, tags: WholeTags, n_labels: int
    ) -> None:
        super().__init__()
        self.dropout = 0.0
        self.embeddings = nn.Embedding(n_rows, size.embedding, sparse=True)
        nn.init.normal_(self.embeddings.weight, std=0.03)
        width = 2 * size.hidden
        input_widths = [size.embedding + link_width] + [width] * (size.layers - 1)
        self.rightwards = nn.ModuleList(_lstm(n, size.hidden) for n in input_widths)
        self.leftwards = nn.ModuleList(_lstm(n, size.hidden) for n in input_widths)
        self.tag_hidden = nn.Linear(width, size.outputs)
        self.tag_output = TagLayer(size.outputs, tags)
        self.as_dependent = nn.Linear(width, size.outputs)
        self.as_head = nn.Linear(width, size.outputs)
        self.distances = nn.Linear(width, N_DISTANCES)
        self.label_hidden = nn.Linear(2 * width + POSITION_WIDTH, size.outputs)
        self.label_output = nn.Linear(size.outputs, n_labels)

    def states(self, rows: Tensor, link_vectors: Tensor, lengths: Tensor) -> Tensor:
        distinct, numbers = rows.flatten(0, 1).unique(return_inverse=True)
        sums = nn.functional.embedding_bag(numbers, self.embeddings(distinct), mode="sum")
        states = torch.cat([_clamped(sums.unflatten(0, rows.shape[:2])), link_vectors], 2)
        reverse = Reversal(lengths, rows.shape[1])
        for depth, lstms in enumerate(zip(self.rightwards, self.leftwards, strict=True)):
            inputs = self._dropped(states)
            outputs = torch.cat([lstms[0](inputs)[0], reverse(lstms[1](reverse(inputs))[0])], 2)
            states = _clamped(states + outputs) if depth else outputs
        return self._dropped(states)

    def tag_scores(self, states: Tensor) -> Tensor:
        scores: Tensor = self.tag_output(_clamped(self.tag_hidden(states)))
        return scores

    def arc_scores(self, states: Tensor) -> Tensor:
        """[sentence, dependent, head], where head 0 is the root."""
        products = _clamped(self.as_dependent(states)) @ _clamped(self.as_head(states)).mT
        distances = self.distances(states)
        positions = torch.arange(states.shape[1], device=states.device)
        offsets = (positions - positions[:, None]).clamp(-MAX_DISTANCE, MAX_DISTANCE)
        biases = distances.gather(2, (offsets + MAX_DISTANCE).expand_as(products))
        return torch.cat([distances[:, :, MAX_DISTANCE, None], SCALE * products + biases], 2)

    def label_scores(self, states: Tensor, heads: Tensor, arc_positions: Tensor) -> Tensor:
        with_root = nn.functional.pad(states, (0, 0, 1, 0))
        starts = torch.arange(len(heads), device=heads.device)[:, None] * with_root.shape[1]
        head_states = with_root.flatten(0, 1).index_select(0, (starts + heads).flatten())
        inputs = torch.cat([states, head_states.view_as(states), arc_positions], 2)
        scores: Tensor = self.label_output(_clamped(self.label_hidden(inputs), lowest=0))
        return scores

    def _dropped(self, states: Tensor) -> Tensor:
        """A sentence's words share one mask (Gal and Ghahramani, 2016)."""
        ones = torch.ones_like(states[:, :1])
        return states * nn.functional.dropout(ones, self.dropout, self.training)


def as_floats(activations: Tensor) -> Tensor:
    return (activations.float() - ZERO) / STEPS


def _clamped(values: Tensor, lowest: float = _LOWEST) -> Tensor:
    return nn.functional.hardtanh(values, lowest, _HIGHEST)


def _lstm(n_inputs: int, hidden: int) -> nn.LSTM:
    lstm = nn.LSTM(n_inputs, hidden, batch_first=True)
    for name, parameter in lstm.named_parameters():
        if name.startswith("weight"):
            for gate in parameter.chunk(4):
                nn.init.orthogonal_(gate)
    return lstm
