"""The options of training a neural parser."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TypedDict

from mstlink.corpora.errors import UsageError
from mstlink.corpora.io.files import PathLike
from mstlink.corpora.option_types import check_types
from mstlink.corpora.options import check_at_least, check_choice, thread_count
from mstlink.geometry.architecture import (
    ENCODER_HYPERPARAMETERS,
    METRICS,
    SCORERS,
    SIZES,
    Hyperparameters,
)

LOSSES = ("mae", "mle", "triplet", "ce")


class GeometryKeywords(TypedDict, total=False):
    """The keywords of `GeometryOptions`, for editors and type checkers."""

    scorer: str
    metric: str
    loss: str | None
    mae_weight: float | None
    margin: float
    temperature: float | None
    size: str
    encoder: str | None
    encoder_layers: int | None
    init: PathLike | None
    word_vectors: PathLike | None
    max_vectors: int
    tagger_from: PathLike | None
    epochs: int | None
    device: str | None
    seed: int
    jobs: int | None
    format: str
    encoding: str | None
    licence: str | None
    checkpoint: PathLike | None


@dataclass(frozen=True, kw_only=True)
class GeometryOptions:
    """The keyword arguments of `mstlink.train_geometry`, which describes the commonest.

    Each has the meaning of the flag of the same name in `mstlink geometry train --help`.
    An option left as None takes a default that depends on the size and the loss.
    """

    scorer: str = "distance"
    metric: str = "l1"
    loss: str | None = None  # ce for distances, and mle for the biaffine scorer
    mae_weight: float | None = None
    margin: float = 3.0
    temperature: float | None = None
    size: str = "small"
    encoder: str | None = None
    encoder_layers: int | None = None
    init: PathLike | None = None
    word_vectors: PathLike | None = None
    max_vectors: int = 100_000
    tagger_from: PathLike | None = None
    epochs: int | None = None
    device: str | None = None
    seed: int = 1
    jobs: int | None = None
    format: str = "auto"
    encoding: str | None = None
    licence: str | None = None
    checkpoint: PathLike | None = None

    def __post_init__(self) -> None:
        check_types(self)
        check_choice("scorer", self.scorer, SCORERS)
        check_choice("metric", self.metric, METRICS)
        check_choice("loss", self.loss or "ce", LOSSES)
        check_choice("size", self.size, SIZES)
        check_at_least(0, mae_weight=self.mae_weight, margin=self.margin, seed=self.seed)
        check_at_least(1e-3, temperature=self.temperature)
        check_at_least(1, epochs=self.epochs, max_vectors=self.max_vectors)
        if self.jobs is not None:
            object.__setattr__(self, "jobs", thread_count(self.jobs))
        check_at_least(1, encoder_layers=self.encoder_layers)
        if self.encoder_layers and not self.encoder:
            raise UsageError("--encoder-layers needs --encoder.")
        if self.scorer == "biaffine" and (self.loss not in (None, "mle") or self.mae_weight):
            raise UsageError("The biaffine scorer has no distances. Leave out the loss's options.")
        if self.scorer == "biaffine" and self.metric != GeometryOptions.metric:
            raise UsageError("The biaffine scorer has no distances. Leave out --metric.")
        if self.loss == "mae" and self.mae_weight:
            raise UsageError("--mae-weight is for adding MAE to another loss. Leave it out.")
        if self.encoder and self.init is not None:
            raise UsageError("The model of --init has its own encoder. Leave out --encoder.")
        if self.has_encoder and (self.word_vectors or self.size != GeometryOptions.size):
            raise UsageError("An encoder replaces the BiLSTM. Leave out --word-vectors and --size.")

    def settled(self) -> GeometryOptions:
        """A copy with defaults filled in for the loss, its weights and the epochs."""
        loss = self.loss or ("mle" if self.scorer == "biaffine" else "ce")
        if self.scorer == "biaffine" or loss == "mae":
            weight = 0.0
        elif loss == "triplet":
            weight = 2 * self.hyperparameters.mae_weight
        else:
            weight = self.hyperparameters.mae_weight
        return replace(
            self,
            loss=loss,
            mae_weight=weight if self.mae_weight is None else self.mae_weight,
            temperature=self.temperature or (0.2 if loss == "ce" else 1.0),
            epochs=self.epochs or self.hyperparameters.epochs,
        )

    @property
    def has_encoder(self) -> bool:
        return bool(self.encoder) or self.init is not None

    @property
    def hyperparameters(self) -> Hyperparameters:
        return ENCODER_HYPERPARAMETERS if self.has_encoder else SIZES[self.size][1]
