"""The options of parsing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from mstlink.corpora.errors import UsageError
from mstlink.corpora.formats.registry import ReadKeywords, ReadOptions
from mstlink.corpora.io.files import PathLike
from mstlink.corpora.options import check_at_least, check_choice, flag_of, thread_count
from mstlink.stages.text.protected import Entries, Protected

MAX_K_BEST = 1000
LAST_STAGES = ("tokenizer", "tagger", "parser")


class ParseKeywords(ReadKeywords, total=False):
    """The keywords of `ParseOptions`, for editors and type checkers."""

    jobs: int
    retag: bool
    keep_heads: bool
    confidence: bool
    k_best: int | None
    enhanced: bool
    offsets: bool
    normalise_spaces: bool
    protect: Entries | None
    until: str


@dataclass(frozen=True, kw_only=True)
class ParseOptions(ReadOptions):
    """The keyword options of `Pipeline.parse`, which describes them."""

    jobs: int = 1
    retag: bool = False
    keep_heads: bool = False
    confidence: bool = False
    k_best: int | None = None
    enhanced: bool = False
    offsets: bool = False
    normalise_spaces: bool = False
    protect: Protected | PathLike | Sequence[str | re.Pattern[str]] | None = None
    until: str = "parser"

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "jobs", thread_count(self.jobs))
        if self.protect is not None:  # a file is read once, and its entries go with the options
            object.__setattr__(self, "protect", Protected.of(self.protect))
        check_at_least(1, k_best=self.k_best)
        if self.k_best is not None and self.k_best > MAX_K_BEST:
            raise UsageError(f"k_best is {self.k_best}. Give {MAX_K_BEST} at most.")
        check_choice("until", self.until, LAST_STAGES)
        needs = dict.fromkeys(("keep_heads", "confidence", "k_best", "enhanced"), "parser")
        needs["retag"] = "tagger"
        for name, stage in needs.items():
            if getattr(self, name) and LAST_STAGES.index(self.until) < LAST_STAGES.index(stage):
                raise UsageError(
                    f"{flag_of(name)} needs the {stage}. Leave out --until {self.until}."
                )

    @property
    def protected(self) -> Protected | None:
        return self.protect if isinstance(self.protect, Protected) else None

    @property
    def adds_annotations(self) -> bool:
        """Whether the output needs comments, DEPS or MISC, which only CoNLL-U has."""
        return self.confidence or self.enhanced or self.offsets or self.k_best is not None
