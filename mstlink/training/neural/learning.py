"""Trains a network for a fixed number of epochs, and keeps the best on dev."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mstlink.corpora.arrays import Array
from mstlink.corpora.column import Column
from mstlink.corpora.errors import MstlinkError
from mstlink.corpora.treebank import Treebank
from mstlink.neural.architecture import ENCODER_RATE
from mstlink.neural.batching import Grid, grids
from mstlink.neural.network import Network
from mstlink.neural.predicting import Predictor
from mstlink.neural.scores import tree_distances
from mstlink.runs.progress import bar, log
from mstlink.stages.common.tables import KeyTable
from mstlink.training.checkpoint import Checkpoint
from mstlink.training.neural import losses
from mstlink.training.neural.options import GeometryOptions

_WARM_UP = 0.05  # of the run, after which the rate falls in a straight line to 0
# With a low temperature from the start, a model can make every distance under 1, where the farthest
# word scores best, and never get out. So the temperature falls from 1 over this share of the run.
_COOLING = 0.3
_MOST_SCORINGS = 30  # on dev
_LEAST_STEPS = 20  # in an epoch, so that a small treebank is not one batch
_SAVING_SHARE = 0.05  # of the time, at most
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


class Learner:
    """`options` must be settled. Each epoch has its own seed, so a resumed run is the same run."""

    def __init__(
        self, network: Network, train: Treebank, labels: Sequence[str], options: GeometryOptions
    ) -> None:
        self.network, self._train, self._options = network, train, options
        self._names = KeyTable.of(Column.of(labels).hashes())
        self._labels = self._names.find(train["label"].hashes())
        self._numbered = network.reader.number(train)
        reader, rate = list(network.reader.parameters()), options.hyperparameters.learning_rate
        rest = [p for name, p in network.named_parameters() if not name.startswith("reader.")]
        self._rates = ENCODER_RATE if options.encoder else rate, rate
        self._adam = torch.optim.Adam(
            [{"params": reader}, {"params": rest}], betas=(0.9, 0.95), fused=True
        )

    def fit(self, dev: Treebank | None, checkpoint: Checkpoint) -> dict[str, Any]:
        """The best epoch's `tensors` and `epoch`, with its `uas` and `las` on dev."""
        epochs, state = self._options.epochs or 1, checkpoint.load("epoch")
        done, best = self._restore(state) if state else (0, {"uas": -1.0})
        due = 0.0
        for epoch in range(done + 1, epochs + 1):
            note = f"loss {self._epoch(epoch, epochs):.3f}"
            if epoch == epochs or (dev and epoch % math.ceil(epochs / _MOST_SCORINGS) == 0):
                scores = self._score(dev) if dev else {"uas": 0.0}
                note += f", dev UAS {scores['uas']:.2f}" * bool(dev)
                if scores["uas"] >= best["uas"]:
                    best = {**scores, "epoch": epoch, "tensors": self._tensors()}
            if checkpoint.store and epoch < epochs and (start := time.monotonic()) >= due:
                checkpoint.save("epoch", self._state(epoch, best))
                due = start + (time.monotonic() - start) / _SAVING_SHARE
            log.info(f"Epoch {epoch} of {epochs}: {note}")
        return best

    def _epoch(self, epoch: int, epochs: int) -> float:
        random = np.random.default_rng([self._options.seed, epoch])
        torch.manual_seed(int(random.integers(1 << 62)))
        cells = min(self._options.hyperparameters.batch_words, len(self._train) // _LEAST_STEPS)
        costs, total = self.network.reader.costs(self._numbered), torch.zeros(())
        batches = list(grids(self._train.bounds, costs, cells, random))
        self.network.train()
        for step, grid in enumerate(bar(f"Epoch {epoch}", batches)):
            progress = (epoch - 1 + (step + 0.5) / len(batches)) / epochs
            for group, rate in zip(self._adam.param_groups, self._rates, strict=True):
                group["lr"] = rate * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
            self._adam.zero_grad()
            (loss := self._loss(grid, progress)).backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
            self._adam.step()
            total = total + loss.detach()
        if not total.isfinite():
            raise MstlinkError("The loss overflowed. Raise --temperature, or lower --mae-weight.")
        return float(total) / len(batches)

    def _loss(self, grid: Grid, progress: float) -> Tensor:
        """For each word: its head's loss, a share of its sentence's MAE, and its label's loss."""
        options, device = self._options, self.network.device
        arrays = grid.of(self._train.heads), grid.of(self._labels), grid.lengths - 1
        heads, labels, sizes = (torch.from_numpy(array).long().to(device) for array in arrays)
        present = torch.from_numpy(grid.present).to(device)
        states = self.network.read(self._numbered, grid)
        scores, distances = self.network.score_arcs(states)
        named = self.network.labeller.under(states, heads).log_softmax(2)
        total = -(named.take_along_dim(labels[:, :, None], 2)[:, :, 0] * present)[:, 1:].sum(1)
        temperature, weight = options.temperature or 1, options.mae_weight or 0
        temperature = max(temperature, temperature ** min(progress / _COOLING, 1))
        if options.loss == "mle":
            total = total + losses.mle(scores, heads, present, temperature)
        if options.loss == "triplet":
            total = total + losses.triplet(scores, heads, present, options.margin)
        if distances is not None:
            true, weight = tree_distances(heads), 1 if options.loss == "mae" else weight
            total = total + weight * sizes * losses.mae(distances, true, present)
            if options.loss == "ce":
                total = total + losses.ce(scores, true, present, temperature)
        return total.sum() / sizes.sum()

    def _score(self, dev: Treebank) -> dict[str, float]:
        heads, labels = Predictor(self.network.eval()).parse(dev, dev.bounds)
        attached, named = heads == dev.heads, labels == self._names.find(dev["label"].hashes())
        hits = {"uas": attached, "las": attached & named}
        return {name: round(100 * float(right.mean()), 2) for name, right in hits.items()}

    def _tensors(self) -> dict[str, Array]:
        return {name: _array(tensor) for name, tensor in self.network.state_dict().items()}

    def _state(self, epoch: int, best: dict[str, Any]) -> dict[str, Any]:
        held = self._adam.state_dict()["state"]
        adam = [(index, [_array(own[name]) for name in _MOMENTS]) for index, own in held.items()]
        return {"epoch": epoch, "best": best, "tensors": self._tensors(), "adam": adam}

    def _restore(self, state: dict[str, Any]) -> tuple[int, dict[str, Any]]:
        log.info(f"Carrying on after epoch {state['epoch']}")
        self.network.load_state_dict({n: torch.tensor(a) for n, a in state["tensors"].items()})
        moments = {
            index: {
                "step": torch.tensor(step[0]),
                "exp_avg": torch.tensor(mean),
                "exp_avg_sq": torch.tensor(square),
            }
            for index, (step, mean, square) in state["adam"]
        }
        self._adam.load_state_dict(self._adam.state_dict() | {"state": moments})
        return state["epoch"], state["best"]


def _array(tensor: Tensor) -> Array:
    return np.array(tensor.detach().cpu().numpy(), np.float32, ndmin=1)
