"""Runs an encoder's linear layers in 8 bits, on the kernel of the `accurate` preset's network.

A few of an encoder's dimensions are far larger than the rest, and would leave those no precision.
So they are multiplied as floats (Dettmers et al., 2022). Each token's other inputs are spread over
the range of an activation:

    x = low + step * byte      W x = step * W (byte - ZERO) + (low + step * ZERO) * W 1
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from mstlink.kernels.network.dense import HIGHEST, STEPS, ZERO, DenseLayer
from mstlink.stages.network.dense import Dense

_N_OUTLIERS = 15


class ByteLinear(nn.Module):
    def __init__(self, layer: Dense, bias: Tensor | None) -> None:
        super().__init__()
        self._layer = layer
        self._row_sums = torch.from_numpy(layer.float_weights.sum(axis=1))
        self._bias = torch.zeros(layer.n_outputs) if bias is None else bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.float().flatten(0, -2)
        outliers = rows[::4].abs().mean(0).topk(min(_N_OUTLIERS, rows.shape[1] // 4)).indices
        rest = rows.index_fill(1, outliers, 0)
        low, high = rest.amin(1, keepdim=True), rest.amax(1, keepdim=True)
        step = ((high - low) / HIGHEST).clamp(min=1e-12)
        activations = rest.sub_(low - step / 2).div_(step).to(torch.uint8).clamp_(max=HIGHEST)
        values = torch.from_numpy(DenseLayer(self._layer).values(activations.contiguous().numpy()))
        # What the bytes give for an outlier is taken off it, and the last input is the offset.
        floats = torch.cat([rows[:, outliers] - low - step * activations[:, outliers], low], 1)
        floats[:, -1:] += step * ZERO
        columns = self._layer.weights[:, outliers.numpy()] * (self._layer.scales[:, None] * STEPS)
        weights = torch.cat([torch.from_numpy(columns), self._row_sums[:, None]], 1)
        values = torch.addcmul(self._bias, values, step * STEPS, out=values)
        return values.addmm_(floats, weights.T).view(*inputs.shape[:-1], -1)


def use_bytes(network: nn.Module, layers: Mapping[str, Dense]) -> None:
    """Replaces each linear layer whose weights are among these, by their tensors' names."""
    for name, module in list(network.named_modules()):
        if type(module) is nn.Linear and f"{name}.weight" in layers:
            network.set_submodule(name, ByteLinear(layers[f"{name}.weight"], module.bias))
