"""Trains a network for a fixed number of epochs, and keeps the best on dev."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from mstlink.corpora.arrays import Ints, run_starts
from mstlink.corpora.column import Column
from mstlink.corpora.errors import MstlinkError
from mstlink.corpora.evaluation.attachment import score_attachments
from mstlink.corpora.treebank import Treebank
from mstlink.geometry.architecture import ENCODER_LEARNING_RATE
from mstlink.geometry.batching import PaddedBatch, padded_batches
from mstlink.geometry.network import Network
from mstlink.geometry.predicting import Predictor
from mstlink.geometry.scores import tree_distances
from mstlink.log import log
from mstlink.stages.common.containers import KeyTable
from mstlink.stages.common.whole_tags import WholeTags, tag_numbers
from mstlink.training.checkpoint import Checkpoint
from mstlink.training.descent import MIN_STEPS, Descent
from mstlink.training.geometry import losses
from mstlink.training.geometry.options import GeometryOptions

_WARM_UP = 0.05
# With a low temperature from the start, a model can make every distance under 1, where the farthest
# word scores best, and never get out. So the temperature falls from 1 over this share of the run.
_ANNEALING = 0.3
_MAX_DEV_EVALUATIONS = 30
_ROUND_STEPS = 40  # between chances to save a checkpoint
_JOINED_SHARE = 0.4  # of the ends of sentences
_MAX_JOINED_WORDS = 80


class _Examples(NamedTuple):
    """For each word."""

    heads: Ints  # counted from the start of its row
    ends: Ints  # 1 if it ends a sentence


class Learner:
    """`options` must be settled. Each round has its own seed, so a resumed run is the same run."""

    def __init__(
        self,
        network: Network,
        train: Treebank,
        labels: Sequence[str],
        tags: WholeTags | None,
        options: GeometryOptions,
    ) -> None:
        self.network = network
        self._train = train
        self._options = options
        self._label_names = labels
        self._labels = KeyTable.of(Column.of(labels).hashes()).find(train["label"].hashes())
        self._tags = tag_numbers(tags, train) if tags else None
        self._inputs = network.reader.to_ids(train)
        reader_parameters = list(network.reader.parameters())
        other_parameters = [
            p for name, p in network.named_parameters() if not name.startswith("reader.")
        ]
        rate = options.hyperparameters.learning_rate
        reader_rate = ENCODER_LEARNING_RATE if options.has_encoder else rate
        groups: list[dict[str, Any]] = [
            {"params": reader_parameters, "lr": reader_rate},
            {"params": other_parameters},
        ]
        adam = torch.optim.Adam(groups, rate, (0.9, 0.95), fused=True)
        self._descent = Descent(network, [adam], _WARM_UP)

    def fit(self, dev: Treebank | None, checkpoint: Checkpoint) -> dict[str, Any]:
        """Leaves the network as it was after its best `epoch`, which has `uas` and `las` on dev."""
        epochs = self._options.epochs or 1
        state = checkpoint.load("round") or {"place": [0, 0], "best": {"uas": -1.0}}
        best: dict[str, Any] = state["best"]
        if "weights" in state:
            log.info(f"Carrying on in epoch {state['place'][0]}")
            self._descent.restore(state)
        for epoch in range(max(state["place"][0], 1), epochs + 1):
            examples, batches = self._epoch(epoch)
            n_rounds = math.ceil(len(batches) / _ROUND_STEPS)
            for number, steps in enumerate(np.array_split(np.arange(len(batches)), n_rounds), 1):
                if [epoch, number] <= state["place"]:
                    continue
                start, end = int(steps[0]), int(steps[-1]) + 1
                first, last = ((epoch - 1 + step / len(batches)) / epochs for step in (start, end))
                loss = self._round(examples, batches[start:end], (first, last), [epoch, number])
                note = f"Epoch {epoch} of {epochs}, step {end} of {len(batches)}: loss {loss:.3f}"
                is_due = dev and epoch % math.ceil(epochs / _MAX_DEV_EVALUATIONS) == 0
                if number == n_rounds and (is_due or epoch == epochs):
                    scores = self._score(dev) if dev else {"uas": 0.0}
                    note += f", dev UAS {scores['uas']:.2f}" if dev else ""
                    if scores["uas"] >= best["uas"]:
                        best = {**scores, "epoch": epoch, "weights": self._descent.weights()}
                if [epoch, number] < [epochs, n_rounds]:
                    self._descent.save(checkpoint, "round", place=[epoch, number], best=best)
                log.info(note)
        self._descent.set_weights(best.pop("weights"))
        return best

    def _epoch(self, epoch: int) -> tuple[_Examples, list[PaddedBatch]]:
        """To learn where sentences end, the network reads some of them run together."""
        random = np.random.default_rng([self._options.seed, epoch])
        sentences = bounds = self._train.bounds
        if self.network.splitter:
            bounds = _run_together(sentences, random)
        heads = self._train.heads
        heads = np.where(heads > 0, heads + run_starts(sentences) - run_starts(bounds), 0)
        ends = np.isin(np.arange(1, len(heads) + 1), sentences).astype(np.int32)
        max_tokens = min(self._options.hyperparameters.batch_words, len(heads) // MIN_STEPS)
        token_counts = self.network.reader.token_counts(self._inputs)
        batches = list(padded_batches(bounds, token_counts, max_tokens, random))
        return _Examples(heads, ends), batches

    def _round(
        self,
        examples: _Examples,
        batches: list[PaddedBatch],
        progress: tuple[float, float],
        place: list[int],
    ) -> float:
        """`place` is the number of the epoch, and that of the round in it."""
        random = np.random.default_rng([self._options.seed, *place])
        torch.manual_seed(int(random.integers(1 << 62)))
        loss_of = partial(self._loss, examples)
        loss = self._descent.run(batches, loss_of, progress, f"Epoch {place[0]}")
        if not math.isfinite(loss):
            raise MstlinkError("The loss overflowed. Raise --temperature, or lower --mae-weight.")
        return loss

    def _loss(self, examples: _Examples, batch: PaddedBatch, progress: float) -> Tensor:
        """The mean over words of the losses of each of their answers, and the weighted MAE."""
        options = self._options
        device = self.network.device
        arrays = batch.pad(examples.heads), batch.pad(self._labels), batch.lengths - 1
        heads, labels, sizes = (torch.from_numpy(array).long().to(device) for array in arrays)
        mask = torch.from_numpy(batch.mask).to(device)
        states = self.network.encode(self._inputs, batch)
        scores, distances = self.network.score_arcs(states)
        label_scores = self.network.labeller.score_given_heads(states, heads)
        total = losses.classification(label_scores, labels, mask)
        outputs = (self.network.tagger, self._tags), (self.network.splitter, examples.ends)
        for layer, answers in outputs:
            if layer and answers is not None:
                gold = torch.from_numpy(batch.pad(answers)).long().to(device)
                total = total + losses.classification(layer(states), gold, mask)
        temperature = options.temperature or 1
        temperature = max(temperature, temperature ** min(progress / _ANNEALING, 1))
        if options.loss == "mle":
            total = total + losses.mle(scores, heads, mask, temperature)
        if options.loss == "triplet":
            total = total + losses.triplet(scores, heads, mask, options.margin)
        if distances is not None:
            gold_distances = tree_distances(heads)
            weight = 1 if options.loss == "mae" else options.mae_weight or 0
            total = total + weight * sizes * losses.mae(distances, gold_distances, mask)
            if options.loss == "ce":
                total = total + losses.ce(scores, gold_distances, mask, temperature)
        return total.sum() / sizes.sum()

    def _score(self, dev: Treebank) -> dict[str, float]:
        predictor = Predictor(self.network.eval(), self._label_names)
        prediction = predictor.parse(dev, dev.bounds)
        labels = [self._label_names[label_id] for label_id in prediction.labels]
        arcs = score_attachments(dev.heads, prediction.heads, dev["label"].strings(), labels)
        return {"uas": round(arcs.uas, 2), "las": round(arcs.las, 2)}


def _run_together(bounds: Ints, random: np.random.Generator) -> Ints:
    """The bounds of rows, each of which has one sentence or a few."""
    kept = [0]
    for start, end in pairwise(bounds[1:].tolist()):
        if end - kept[-1] > _MAX_JOINED_WORDS or random.random() > _JOINED_SHARE:
            kept.append(start)
    return np.array([*kept, bounds[-1]], np.int32)
