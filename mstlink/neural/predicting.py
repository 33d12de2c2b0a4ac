"""Runs a trained network: trees by Chu-Liu-Edmonds, labels, and embeddings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from mstlink.corpora.arrays import Array, Floats, Ints
from mstlink.corpora.column import Columns
from mstlink.corpora.errors import MstlinkError, UsageError
from mstlink.kernels.decoding.chu_liu_edmonds import best_spanning_trees
from mstlink.neural.architecture import ENCODER_HYPERPARAMETERS, Architecture
from mstlink.neural.batching import grids
from mstlink.neural.bilstm import BiLSTM
from mstlink.neural.network import Network
from mstlink.neural.scores import vector_distances

_CELLS = {"cpu": 1500}  # in a grid; any other device takes ten times as many


def device_named(name: str | None) -> torch.device:
    """By default a GPU, if there is one."""
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UsageError(f"There is no device {name!r} here. Try cpu.") from error
    return device


@dataclass(frozen=True)
class Predictor:
    network: Network
    root: int | None = None  # a label that the root must have, and no other word may

    @classmethod
    def of(
        cls,
        *,
        architecture: Architecture,
        labels: Sequence[str],
        vocabularies: Mapping[str, Sequence[str]],
        encoder: Mapping[str, Any] | None,
        tensors: Mapping[str, Array],
    ) -> Predictor:
        reader: Any
        try:
            if encoder:
                from mstlink.neural.pretrained_encoder import PretrainedEncoder

                reader = PretrainedEncoder(encoder)
            else:
                reader = BiLSTM(architecture, vocabularies, ENCODER_HYPERPARAMETERS)
            network = Network(reader, architecture, len(labels), ENCODER_HYPERPARAMETERS)
            network.load_state_dict({n: torch.tensor(array) for n, array in tensors.items()})
        except Exception as error:  # a header is free to be wrong in any way at all
            cause = str(error).partition("\n")[0]
            raise MstlinkError(f"This model's network cannot be built ({cause}).") from error
        root = list(labels).index("root") if "root" in labels else None
        return cls(network.to(device_named(None)).eval(), root)

    @property
    def _cells(self) -> int:
        return _CELLS.get(self.network.device.type, 10 * _CELLS["cpu"])

    @torch.inference_mode()
    def parse(self, columns: Columns, bounds: Ints) -> tuple[Ints, Ints]:
        """Each word's head and the number of its label."""
        heads, labels = np.zeros((2, bounds[-1]), np.int32)
        numbered = self.network.reader.number(columns)
        for grid in grids(bounds, self.network.reader.costs(numbered), self._cells):
            states, inside = self.network.read(numbered, grid), grid.words >= 0
            scores = self.network.score_arcs(states)[0].nan_to_num(0, 1e4, -1e4).clamp(-1e4, 1e4)
            trees = best_spanning_trees(scores.cpu().numpy(), grid.lengths.astype(np.int32))
            chosen = torch.from_numpy(trees).long().to(states.device)
            named = self.network.labeller.under(states, chosen)
            if self.root is not None:
                named[:, :, self.root] = torch.where(chosen == 0, torch.inf, -torch.inf)
            heads[grid.words[inside]] = trees[inside]
            labels[grid.words[inside]] = named.argmax(2).cpu().numpy()[inside]
        return heads, labels

    @torch.inference_mode()
    def embed(self, columns: Columns, bounds: Ints) -> list[tuple[Floats, Floats]]:
        """Each sentence's vectors and distances."""
        found, numbered = {}, self.network.reader.number(columns)
        for grid in grids(bounds, self.network.reader.costs(numbered), self._cells):
            vectors = self.network.embed(self.network.read(numbered, grid))
            distances = vector_distances(vectors, self.network.architecture.metric)
            rows = vectors.cpu().numpy(), distances.cpu().numpy()
            for sentence, n, own, apart in zip(grid.sentences, grid.lengths, *rows, strict=True):
                found[sentence] = own[:n].copy(), apart[:n, :n].copy()
        return [found[sentence] for sentence in range(len(found))]
