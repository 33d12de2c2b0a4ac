"""The options of training, with their defaults and their checks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mstlink.corpora.errors import UsageError
from mstlink.corpora.files import PathLike
from mstlink.corpora.options import check_at_least, check_choice, listed
from mstlink.presets import PRESETS, Preset

PARTS = ("arc", "sibling", "grandparent")
DECODERS = ("auto", "projective", "nonprojective")
TAGS = ("predicted", "gold")
LINK_FEATURES = ("bucket", "bits")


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
    links: PathLike | None = None
    link_features: str | Sequence[str] | None = None
    max_links: int | None = None
    bucket_width: float = 0.25
    bucket_value: float = 0.3
    standardise: bool = True
    bit_prefixes: str | Sequence[int] = (4, 6, 8, 12)

    def __post_init__(self) -> None:
        check_choice("preset", self.preset, PRESETS)
        check_choice("tags", self.tags, TAGS)
        check_choice("decoder", self.decoder, DECODERS)
        for part in listed(self.parts or ()):
            check_choice("parts", part, PARTS)
        for feature in self.chosen_link_features:
            check_choice("link_features", feature, LINK_FEATURES)
        if self.link_features is not None and self.links is None:
            raise UsageError("Link features need links. Give a links folder with --links.")
        check_at_least(1, epochs=self.epochs, k=self.k, jobs=self.jobs, max_links=self.max_links)
        check_at_least(0, seed=self.seed, min_count=self.min_count)
        check_at_least(1e-6, bucket_width=self.bucket_width, bucket_value=self.bucket_value)
        if not all(size.isdecimal() and int(size) for size in listed(self.bit_prefixes) or [""]):
            raise UsageError("bit_prefixes must be lengths of 1 or more, such as 4,6,8,12.")

    @property
    def chosen_link_features(self) -> list[str]:
        return listed(self.link_features or ("bucket", "bits"))

    @property
    def settings(self) -> Preset:
        """The preset, with the options that override it."""
        preset = PRESETS[self.preset]
        chosen = listed(self.parts or preset.parts)
        return replace(
            preset,
            parts=tuple(part for part in PARTS if part == "arc" or part in chosen),
            epochs=self.epochs or preset.epochs,
            min_count=preset.min_count if self.min_count is None else self.min_count,
        )
