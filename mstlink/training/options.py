"""The options of training, with their defaults and their checks."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypedDict

from mstlink.corpora.errors import UsageError
from mstlink.corpora.io.files import PathLike, as_sources, last_component, path_of
from mstlink.corpora.option_types import check_types
from mstlink.corpora.options import check_at_least, check_choice, flag_of, listed, thread_count
from mstlink.embeddings.folder import has_composed
from mstlink.embeddings.links import Links
from mstlink.pipelines.pipeline import Pipeline
from mstlink.stages.parsing.decoding import DECODINGS
from mstlink.storage.modelfile import model_digest
from mstlink.training.network.sizes import NETWORK_SIZES
from mstlink.training.presets import PRESETS, Preset

PARTS = ("arc", "sibling", "grandparent")
DECODERS = ("auto", *DECODINGS)
TAGS = ("predicted", "gold")
LINK_FEATURES = ("composed", "bucket", "bits", "counts")
MAX_K = 100
_FILES = (
    "links",
    "brown",
    "word_vectors",
    "tokenizer_from",
    "templates",
    "init",
    "silver",
    "raw_text",
    "lexicon",
)
# The options that decide a model's structure, which fine-tuning cannot change.
_STRUCTURE = (
    *("preset", "parts", "decoder", "templates", "no_spaces", "brown", "word_vectors", "links"),
    *("vector_features", "max_vectors", "link_features", "max_links", "bit_prefixes"),
    *("bucket_width", "bucket_value", "standardise", "raw_text", "lexicon", "network_size"),
)
_NETWORK_OPTIONS = ("network_size", "network_epochs", "device")
VECTOR_FEATURES = ("bucket", "bits")


class TrainingKeywords(TypedDict, total=False):
    """The keywords of `TrainingOptions`, for editors and type checkers."""

    preset: str
    tags: str
    parts: str | Sequence[str] | None
    decoder: str
    epochs: int | None
    k: int
    min_count: int | None
    seed: int
    jobs: int
    format: str
    encoding: str | None
    tokenizer_from: PathLike | None
    no_spaces: bool
    licence: str | None
    folds: int | None
    brown: PathLike | None
    word_vectors: PathLike | None
    vector_features: str | Sequence[str]
    max_vectors: int
    links: Links | PathLike | None
    link_features: str | Sequence[str] | None
    max_links: int | None
    bucket_width: float
    bucket_value: float
    standardise: bool
    bit_prefixes: str | Sequence[int]
    templates: PathLike | None
    raw_text: PathLike | Sequence[PathLike] | None
    lexicon: PathLike | None
    partial: bool
    init: Pipeline | PathLike | None
    silver: PathLike | Sequence[PathLike] | None
    silver_words: int | None
    silver_epochs: int
    network_size: str
    network_epochs: int | None
    device: str | None
    last_epoch: bool
    punct_loss: bool
    checkpoint: PathLike | None


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    """The keyword arguments of `mstlink.train`. None leaves the choice to the preset."""

    preset: str = "default"
    tags: str = "predicted"
    parts: str | Sequence[str] | None = None
    decoder: str = "auto"
    epochs: int | None = None
    k: int = 1
    min_count: int | None = None
    seed: int = 1
    jobs: int = 1
    format: str = "auto"
    encoding: str | None = None
    tokenizer_from: PathLike | None = None
    no_spaces: bool = False
    licence: str | None = None
    folds: int | None = None
    brown: PathLike | None = None
    word_vectors: PathLike | None = None
    vector_features: str | Sequence[str] = "bits"
    max_vectors: int = 200_000
    links: Links | PathLike | None = None
    link_features: str | Sequence[str] | None = None
    max_links: int | None = None
    bucket_width: float = 0.25
    bucket_value: float = 0.3
    standardise: bool = True
    bit_prefixes: str | Sequence[int] = (4, 6, 8, 12)
    templates: PathLike | None = None
    raw_text: PathLike | Sequence[PathLike] | None = None
    lexicon: PathLike | None = None
    partial: bool = False
    init: Pipeline | PathLike | None = None
    silver: PathLike | Sequence[PathLike] | None = None
    silver_words: int | None = None
    silver_epochs: int = 2
    network_size: str = "medium"
    network_epochs: int | None = None
    device: str | None = None
    last_epoch: bool = False
    punct_loss: bool = True
    checkpoint: PathLike | None = None

    def __post_init__(self) -> None:
        check_types(self)
        check_choice("preset", self.preset, PRESETS)
        check_choice("tags", self.tags, TAGS)
        check_choice("decoder", self.decoder, DECODERS)
        for part in listed(self.parts or ()):
            check_choice("parts", part, PARTS)
        for feature in listed(self.link_features or ()):
            check_choice("link_features", feature, LINK_FEATURES)
        for feature in listed(self.vector_features):
            check_choice("vector_features", feature, VECTOR_FEATURES)
        if self.k > MAX_K:
            raise UsageError(
                f"k is {self.k}. Give {MAX_K} at most: a step's cost grows as its square."
            )
        check_at_least(2, folds=self.folds)
        check_at_least(1, max_vectors=self.max_vectors)
        self._check_network()
        self._check_silver()
        self._check_known_words()
        if self.link_features is not None and self.links is None:
            raise UsageError("Link features need links. Give a links folder with --links.")
        check_at_least(1, epochs=self.epochs, k=self.k, max_links=self.max_links)
        object.__setattr__(self, "jobs", thread_count(self.jobs))
        check_at_least(0, seed=self.seed, min_count=self.min_count)
        check_at_least(1e-6, bucket_width=self.bucket_width, bucket_value=self.bucket_value)
        if not all(size.isdecimal() and int(size) for size in listed(self.bit_prefixes) or [""]):
            raise UsageError("bit_prefixes must be lengths of 1 or more, such as 4,6,8,12.")

    def _check_network(self) -> None:
        check_choice("network_size", self.network_size, NETWORK_SIZES)
        check_at_least(1 if self.init is None else 0, network_epochs=self.network_epochs)
        if self.init is None:  # or else the model's preset is not known yet
            self._refuse_network_options()

    def _refuse_network_options(self) -> None:
        for name in _NETWORK_OPTIONS:
            if not self.settings.network and getattr(self, name) != getattr(TrainingOptions, name):
                raise UsageError(f"{flag_of(name)} is for the network of --preset accurate.")

    def _check_known_words(self) -> None:
        for name in ("raw_text", "lexicon"):
            if getattr(self, name) is not None and self.tags == "gold":
                raise UsageError(
                    f"{flag_of(name)} serves the stages before the parser, and --tags gold trains "
                    "none. Leave out one or the other."
                )
        if self.raw_text is not None:
            paths = map(path_of, as_sources(self.raw_text))
            if any(path is None or path.is_fifo() for path in paths):
                raise UsageError("--raw-text is read more than once. Give files, not a pipe.")

    def _check_silver(self) -> None:
        check_at_least(1, silver_words=self.silver_words, silver_epochs=self.silver_epochs)
        if self.silver is None:
            if self.silver_words or self.silver_epochs != TrainingOptions.silver_epochs:
                raise UsageError("--silver-words and --silver-epochs need --silver.")
            return
        if self.settings.min_count:
            raise UsageError("--silver cannot drop rare features. Pass --min-count 0.")
        paths = map(path_of, as_sources(self.silver))
        piped = any(path is None or path.is_fifo() for path in paths)
        if piped and (self.silver_epochs > 1 or self.folds or self.settings.network):
            raise UsageError("--silver is read more than once. Give files, not a pipe.")

    @property
    def link_feature_names(self) -> list[str]:
        """By default `composed`, or `counts` for links from a release that had no such vectors."""
        if self.link_features or self.links is None:
            return listed(self.link_features or ())
        if isinstance(self.links, Links):
            return ["composed" if self.links.composed else "counts"]
        return ["composed" if has_composed(self.links) else "counts"]

    @property
    def settings(self) -> Preset:
        """The preset, with the options that override it."""
        preset = PRESETS[self.preset]
        requested = listed(self.parts or preset.parts)
        return replace(
            preset,
            parts=tuple(part for part in PARTS if part == "arc" or part in requested),
            epochs=self.epochs or preset.epochs,
            min_count=preset.min_count if self.min_count is None else self.min_count,
        )

    def continuing(self, earlier: Mapping[str, Any]) -> TrainingOptions:
        """The options for fine-tuning a model that was trained with the `earlier` ones."""
        for name in _STRUCTURE:
            value = getattr(self, name)
            if name in _FILES:
                changed = value is not None
            else:
                default = getattr(TrainingOptions, name)
                changed = _plain(value) not in (_plain(default), _plain(earlier.get(name)))
            if changed:
                raise UsageError(f"Fine-tuning keeps the model's {flag_of(name)}. Leave it out.")
        kept = {name: earlier[name] for name in ("preset", "parts")}
        options = replace(self, **kept, min_count=self.min_count or 0)
        options._refuse_network_options()
        return options

    def files(self) -> list[PathLike]:
        """The files that these options name."""
        values: list[Any] = []
        for name in _FILES:
            value = getattr(self, name)
            values += value if isinstance(value, list | tuple) else [value]
        return [value for value in values if isinstance(value, str | os.PathLike)]

    def identity(self) -> dict[str, Any]:
        """What a checkpoint must share with the run that resumes from it."""
        in_memory = [self.links.vectors.sum() if isinstance(self.links, Links) else None]
        if isinstance(self.links, Links) and self.links.composed:
            in_memory.append(self.links.composed.table().sum())
        if isinstance(self.init, Pipeline):
            in_memory.append(model_digest(self.init))
        files = [Path(file) for file in self.files()]
        return self.recorded() | {"files": files, "held": in_memory}

    def recorded(self, earlier: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """The options that shaped the model. A path is reduced to its last component."""
        recorded = dict(vars(self))
        for name in ("parts", "epochs", "min_count"):
            recorded[name] = getattr(self.settings, name)
        recorded["link_features"] = None if self.links is None else self.link_feature_names
        recorded |= {name: _last_name(recorded[name]) for name in _FILES}
        if earlier:
            recorded |= {name: earlier.get(name) for name in (*_STRUCTURE, "tags")}
        unrelated = ["jobs", "format", "encoding", "licence", "checkpoint", "device"]
        if not self.settings.network:
            unrelated += _NETWORK_OPTIONS
        return {name: value for name, value in recorded.items() if name not in unrelated}


def _last_name(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_last_name, value))
    if isinstance(value, str | os.PathLike):
        return last_component(value)
    return None if value is None else "<memory>"


def _plain(value: Any) -> Any:
    return listed(value) if isinstance(value, str | list | tuple) else value
