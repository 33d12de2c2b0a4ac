"""Runs a trained network: trees by Chu-Liu-Edmonds, labels, and embeddings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from mstlink.corpora.arrays import Array, Floats, Ints
from mstlink.corpora.column import Columns
from mstlink.corpora.errors import MstlinkError, UsageError
from mstlink.geometry.architecture import ENCODER_HYPERPARAMETERS, Architecture
from mstlink.geometry.batching import padded_batches
from mstlink.geometry.bilstm import BiLSTM
from mstlink.geometry.byte_layers import use_bytes
from mstlink.geometry.network import Network
from mstlink.geometry.scores import head_log_probs, vector_distances
from mstlink.kernels.decoding.chu_liu_edmonds import best_spanning_trees
from mstlink.stages.network.dense import Dense

_CPU_BATCH_TOKENS = 512  # so that a layer's outputs stay in the cache
_GPU_BATCH_TOKENS = 15_000


def device_named(name: str | None) -> torch.device:
    """By default a GPU, if there is one."""
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UsageError(f"There is no device {name!r} here. Try cpu.") from error
    return device


class Prediction(NamedTuple):
    """An array over the words for each of these. Labels and tags are given by their numbers."""

    heads: Ints
    labels: Ints
    tags: Ints  # 0 if the network does not tag
    next_heads: Ints  # the likeliest head but for the one in the tree
    head_probs: Floats  # from a softmax over the word's heads
    next_head_probs: Floats
    label_probs: Floats
    end_probs: Floats  # that a sentence ends with the word; 0 if the network cannot tell


@dataclass(frozen=True)
class Predictor:
    network: Network
    labels: Sequence[str]  # `root` is given to the word whose head is 0, and to no other

    @classmethod
    def of(
        cls,
        *,
        architecture: Architecture,
        labels: Sequence[str],
        vocabularies: Mapping[str, Sequence[str]],
        encoder: Mapping[str, Any] | None,
        tensors: Mapping[str, Array],
        byte_tensors: Mapping[str, Dense],
        n_tags: int,
    ) -> Predictor:
        reader: Any
        try:
            if encoder:
                from mstlink.geometry.pretrained_encoder import PretrainedEncoder

                reader = PretrainedEncoder(encoder)
            else:
                reader = BiLSTM(architecture, vocabularies, ENCODER_HYPERPARAMETERS)
            tagger = nn.Linear(reader.width, n_tags) if n_tags else None
            splitter = nn.Linear(reader.width, 2) if "splitter.weight" in tensors else None
            network = Network(
                reader, architecture, len(labels), ENCODER_HYPERPARAMETERS, tagger, splitter
            )
            network.load_state_dict({name: torch.tensor(array) for name, array in tensors.items()})
        except Exception as error:  # a damaged header can raise any kind of exception
            cause = str(error).partition("\n")[0]
            raise MstlinkError(f"This model's network cannot be built ({cause}).") from error
        device = device_named(None)
        if device.type == "cpu":
            use_bytes(network, byte_tensors)
        return cls(network.to(device).eval(), labels)

    @property
    def _batch_tokens(self) -> int:
        return _CPU_BATCH_TOKENS if self.network.device.type == "cpu" else _GPU_BATCH_TOKENS

    @torch.inference_mode()
    def parse(self, columns: Columns, bounds: Ints) -> Prediction:
        prediction = Prediction(
            *np.zeros((4, bounds[-1]), np.int32), *np.zeros((4, bounds[-1]), np.float32)
        )
        inputs = self.network.reader.to_ids(columns)
        for batch in padded_batches(
            bounds, self.network.reader.token_counts(inputs), self._batch_tokens
        ):
            states = self.network.encode(inputs, batch)
            is_word = batch.words >= 0
            scores = self.network.score_arcs(states)[0].nan_to_num(0, 1e4, -1e4).clamp(-1e4, 1e4)
            trees = best_spanning_trees(scores.cpu().numpy(), batch.lengths.astype(np.int32))
            predicted_heads = torch.from_numpy(trees).long().to(states.device)
            label_scores = self.network.labeller.score_given_heads(states, predicted_heads)
            if "root" in self.labels:
                label_scores[:, :, self.labels.index("root")] = torch.where(
                    predicted_heads == 0, 1e4, -1e4
                )
            label_probs, labels = label_scores.softmax(2).max(2)
            tags = self.network.tagger(states).argmax(2) if self.network.tagger else 0 * labels
            mask = torch.from_numpy(batch.mask).to(states.device)
            probs = head_log_probs(scores, mask, temperature=1).exp()
            in_tree = predicted_heads[:, :, None]
            head_probs = probs.gather(2, in_tree)[:, :, 0]
            next_probs, next_heads = probs.scatter(2, in_tree, 0).max(2)
            end_probs = torch.zeros_like(head_probs)
            if self.network.splitter:
                end_probs = self.network.splitter(states).softmax(2)[:, :, 1]
            choices = predicted_heads, labels, tags, next_heads
            results = *choices, head_probs, next_probs, label_probs, end_probs
            for array, result in zip(prediction, results, strict=True):
                array[batch.words[is_word]] = result.cpu().numpy()[is_word]
        return prediction

    @torch.inference_mode()
    def embed(self, columns: Columns, bounds: Ints) -> list[tuple[Floats, Floats]]:
        """Each sentence's vectors and distances."""
        embeddings = {}
        inputs = self.network.reader.to_ids(columns)
        for batch in padded_batches(
            bounds, self.network.reader.token_counts(inputs), self._batch_tokens
        ):
            vectors = self.network.embed(self.network.encode(inputs, batch))
            distances = vector_distances(vectors, self.network.architecture.metric)
            rows = vectors.cpu().numpy(), distances.cpu().numpy()
            for sentence, n, word_vectors, word_distances in zip(
                batch.sentences, batch.lengths, *rows, strict=True
            ):
                embeddings[sentence] = word_vectors[:n].copy(), word_distances[:n, :n].copy()
        return [embeddings[sentence] for sentence in range(len(embeddings))]
