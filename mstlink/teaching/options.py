"""The options of teaching."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from mstlink.corpora.io.files import PathLike
from mstlink.corpora.option_types import check_types
from mstlink.corpora.options import byte_size, check_at_least, check_choice, thread_count
from mstlink.training.network.sizes import NETWORK_SIZES


class TeachingKeywords(TypedDict, total=False):
    """The keywords of `TeachingOptions`, for editors and type checkers."""

    teacher: PathLike
    hours: float | None
    teacher_layers: int | None
    teacher_epochs: int | None
    silver_words: int | None
    silver_epochs: int | None
    lexicon: PathLike | None
    network_size: str
    links: bool
    max_size: int | str | None
    no_spaces: bool
    licence: str | None
    credit: str | Sequence[str]
    work_folder: PathLike | None
    device: str | None
    seed: int
    jobs: int
    encoding: str | None


@dataclass(frozen=True, kw_only=True)
class TeachingOptions:
    """The keyword arguments of `mstlink.teach`. None leaves the choice to the plan."""

    teacher: PathLike = "FacebookAI/xlm-roberta-base"
    hours: float | None = None
    teacher_layers: int | None = None
    teacher_epochs: int | None = None
    silver_words: int | None = None
    silver_epochs: int | None = None
    lexicon: PathLike | None = None
    network_size: str = "medium"
    links: bool = True
    max_size: int | str | None = None
    no_spaces: bool = False
    licence: str | None = None
    credit: str | Sequence[str] = ()
    work_folder: PathLike | None = None
    device: str | None = None
    seed: int = 1
    jobs: int = 0
    encoding: str | None = None

    def __post_init__(self) -> None:
        check_types(self)
        check_choice("network_size", self.network_size, NETWORK_SIZES)
        check_at_least(0.01, hours=self.hours)
        check_at_least(0, seed=self.seed, teacher_epochs=self.teacher_epochs)
        check_at_least(1, teacher_layers=self.teacher_layers, silver_words=self.silver_words)
        check_at_least(1, silver_epochs=self.silver_epochs)
        if self.max_size is not None:
            byte_size("max_size", self.max_size)
        object.__setattr__(self, "jobs", thread_count(self.jobs))
