"""A trained reranker: n-best lists in, a tree for each out."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mstlink.corpora.arrays import Array, Floats
from mstlink.corpora.constituency.brackets import Node
from mstlink.corpora.constituency.nbest import FAILURE, NBest, read_lists
from mstlink.corpora.errors import InputError, counted, warn
from mstlink.corpora.io.files import PathLike, Source
from mstlink.corpora.options import check_choice
from mstlink.corpora.records import stored_as
from mstlink.features.links import LinkTable
from mstlink.rerank.consensus import CHOICES, brackets_of, consensus
from mstlink.rerank.features import Extractor
from mstlink.stages.common.tables import KeyTable
from mstlink.storage.checks import require, require_array
from mstlink.storage.modelfile import VERSION, read_model, write_model


@stored_as(
    "Reranker",
    templates="templates",
    links="links",
    features="features",
    weights="weights",
    score_weight="score_weight",
    metadata="about",
)
@dataclass(frozen=True, eq=False, repr=False)
class Reranker:
    """Made by `mstlink.train_reranker` or `Reranker.load`. It never changes."""

    templates: Sequence[str]
    links: Mapping[str, LinkTable]  # by their role in templates
    features: KeyTable  # from a feature's key to its place among the weights
    weights: Floats
    score_weight: float  # of the base parser's log probability
    metadata: Mapping[str, Any]

    def __post_init__(self) -> None:
        require_array(self.weights, np.float32, (self.features.limit,), "reranker weights")
        require(np.isfinite(self.weights).all() and math.isfinite(self.score_weight), "weights")
        require(isinstance(self.metadata, Mapping), "description")
        self._extract([Node("X", ("x",))])  # fails if a template has an unknown atom

    @classmethod
    def load(cls, path: PathLike) -> Reranker:
        reranker = read_model(path, (cls, KeyTable, LinkTable))
        if not isinstance(reranker, cls):
            raise InputError(str(path), None, "this model holds no reranker", "Train it again")
        return reranker

    def save(self, path: PathLike) -> None:
        write_model(path, self)

    def info(self) -> dict[str, Any]:
        """What the model holds and how it was made, as plain data."""
        return {
            "format_version": VERSION,
            "stages": ["reranker"],
            "templates": len(self.templates),
            "weights": len(self.weights),
            "links": {role: int(np.count_nonzero(t.entries)) for role, t in self.links.items()},
            **json.loads(json.dumps(self.metadata)),
        }

    def rerank(
        self,
        nbest: Source | Sequence[Source],
        *,
        choose: str = "consensus",
        log_base: str = "auto",
        encoding: str | None = None,
    ) -> Iterator[str]:
        """Streams the best tree of each list, as it was written. A list of none gives `(())`.

        `choose` is consensus, for the highest expected F1, or highest, for the highest score.
        """
        check_choice("choose", choose, CHOICES)
        failed, first = 0, ""
        for found in read_lists(nbest, encoding, log_base):
            if found.trees:
                totals = self._totals(found)
                by_score = choose == "highest"
                yield found.texts[
                    int(totals.argmax())
                    if by_score
                    else consensus(brackets_of(found.trees), totals)
                ]
            else:
                failed, first = failed + 1, first or f"{found.path}:{found.line}"
                yield FAILURE
        if failed:
            warn(f"{first}: this list has no parse. Gave {FAILURE} for {counted(failed, 'list')}.")

    def _totals(self, nbest: NBest) -> Array:
        keys, _, counts = self._extract(nbest.trees)
        places = self.features.find(keys)
        of_features = self.weights[places[places >= 0]] @ counts[places >= 0]
        totals: Array = of_features + self.score_weight * np.array(nbest.scores)
        return totals

    @cached_property
    def _extract(self) -> Extractor:
        return Extractor(self.templates, self.links)
