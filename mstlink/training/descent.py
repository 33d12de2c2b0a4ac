"""Gradient descent in PyTorch, for the small network and for the structure-preserving parser."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mstlink.corpora.arrays import Array
from mstlink.geometry.batching import PaddedBatch
from mstlink.log import bar
from mstlink.training.checkpoint import Checkpoint

MIN_STEPS = 20  # in a pass, so that a small treebank is not one batch
_MAX_SAVING_SHARE = 0.03  # of the training time, spent on checkpoints


class Descent:
    """Each learning rate rises to its optimiser's own over the share `warm_up` of the run, and
    then falls linearly to 0.
    """

    def __init__(
        self, network: nn.Module, optimisers: Sequence[torch.optim.Optimizer], warm_up: float
    ) -> None:
        self._network, self._optimisers, self._warm_up = network, optimisers, warm_up
        self._rates = [[group["lr"] for group in each.param_groups] for each in optimisers]
        self._next_save = 0.0

    def run(
        self,
        batches: Sequence[PaddedBatch],
        loss_of: Callable[[PaddedBatch, float], Tensor],
        progress: tuple[float, float],
        title: str,
    ) -> float:
        """One pass, over this span of the run's progress from 0 to 1. Returns the mean loss.

        `loss_of` is given a batch and the progress.
        """
        self._network.train()
        shares = np.linspace(*progress, 2 * len(batches) + 1)[1::2]
        total = torch.zeros(())
        for share, batch in zip(shares.tolist(), bar(title, batches), strict=True):
            self._network.zero_grad()
            loss = loss_of(batch, share)
            loss.backward()
            parameters = self._network.parameters()
            dense = [p for p in parameters if p.grad is not None and not p.grad.is_sparse]
            nn.utils.clip_grad_norm_(dense, 1.0, foreach=True)
            factor = min(share / self._warm_up, (1 - share) / (1 - self._warm_up))
            for optimiser, rates in zip(self._optimisers, self._rates, strict=True):
                for group, rate in zip(optimiser.param_groups, rates, strict=True):
                    group["lr"] = rate * factor
                optimiser.step()
            total = total + loss.detach()
        return float(total) / len(batches)

    def weights(self) -> dict[str, Array]:
        """Those that training changes."""
        parameters = self._network.named_parameters()
        return as_arrays({name: tensor for name, tensor in parameters if tensor.requires_grad})

    def set_weights(self, weights: Mapping[str, Array]) -> None:
        self._network.load_state_dict(_tensors(weights), strict=False)

    def save(self, checkpoint: Checkpoint, name: str, **others: Any) -> None:
        """Keeps the weights, the optimisers' moments and `others`, unless it did so just now."""
        start = time.monotonic()
        if checkpoint.store and start >= self._next_save:
            states = [optimiser.state_dict()["state"] for optimiser in self._optimisers]
            moments = [[(i, as_arrays(of_one)) for i, of_one in each.items()] for each in states]
            checkpoint.save(name, {"weights": self.weights(), "moments": moments, **others})
            self._next_save = start + (time.monotonic() - start) / _MAX_SAVING_SHARE

    def restore(self, state: Mapping[str, Any]) -> None:
        self.set_weights(state["weights"])
        for optimiser, moments in zip(self._optimisers, state["moments"], strict=True):
            restored = {index: _tensors(arrays) for index, arrays in moments}
            for of_one in restored.values():
                of_one["step"] = int(of_one["step"])
            optimiser.load_state_dict(optimiser.state_dict() | {"state": restored})


def as_arrays(tensors: Mapping[str, Any]) -> dict[str, Array]:
    return {
        name: np.array(torch.as_tensor(value).detach().cpu().numpy(), np.float32, ndmin=1)
        for name, value in tensors.items()
    }


def _tensors(arrays: Mapping[str, Array]) -> dict[str, Any]:
    return {name: torch.tensor(array) for name, array in arrays.items()}
