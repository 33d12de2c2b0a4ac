"""The options of building links, word vectors and Brown clusters."""

from dataclasses import dataclass
from typing import TypedDict

from mstlink.corpora.errors import UsageError
from mstlink.corpora.option_types import check_types
from mstlink.corpora.options import check_at_least, check_choice, thread_count

METHODS = ("skipgram", "svd", "none")


class SkipGramKeywords(TypedDict, total=False):
    """The keywords of `SkipGramOptions`, for editors and type checkers."""

    dimensions: int
    window: int
    min_count: int
    cap: int
    epochs: int
    negative: int
    ns_exponent: float
    learning_rate: float
    seed: int
    jobs: int


@dataclass(frozen=True, kw_only=True)
class SkipGramOptions:
    """The defaults are those of word vectors."""

    dimensions: int = 100
    window: int = 1
    min_count: int = 10
    cap: int = 200  # about how many tuples of a link or word are sampled; 0 takes all
    epochs: int = 2
    negative: int = 5
    ns_exponent: float = 0.75
    learning_rate: float = 0.025
    seed: int = 1
    jobs: int = 1

    def __post_init__(self) -> None:
        check_types(self)
        positive = ("dimensions", "window", "min_count", "epochs", "negative")
        object.__setattr__(self, "jobs", thread_count(self.jobs))
        check_at_least(1, **{name: getattr(self, name) for name in positive})
        check_at_least(0, cap=self.cap, seed=self.seed, learning_rate=self.learning_rate)
        if self.seed >= 2**32:
            raise UsageError(f"seed is {self.seed}. Give one under {2**32}.")
        check_at_least(-1, ns_exponent=self.ns_exponent)


class LinkKeywords(SkipGramKeywords, total=False):
    """The keywords of `LinkOptions`, for editors and type checkers."""

    method: str
    equation: int
    clusters: int
    max_links: int | None
    composed_rows: int
    composed_epochs: int


@dataclass(frozen=True, kw_only=True)
class LinkOptions(SkipGramOptions):
    """The defaults are those of Bansal (2015), except `cap` and `ns_exponent`."""

    method: str = "skipgram"
    equation: int = 1
    window: int = 2
    min_count: int = 4
    cap: int = 30
    ns_exponent: float = 1.0
    clusters: int = 1000
    max_links: int | None = None
    composed_rows: int = 40_000
    composed_epochs: int = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("method", self.method, METHODS)
        check_choice("equation", self.equation, (1, 2))
        check_at_least(1, clusters=self.clusters, max_links=self.max_links)
        check_at_least(1, composed_epochs=self.composed_epochs)
        check_at_least(3, composed_rows=self.composed_rows)


class BrownKeywords(TypedDict, total=False):
    """The keywords of `BrownOptions`, for editors and type checkers."""

    clusters: int
    min_count: int
    jobs: int


@dataclass(frozen=True, kw_only=True)
class BrownOptions:
    clusters: int = 1000
    min_count: int = 10
    jobs: int = 1

    def __post_init__(self) -> None:
        check_types(self)
        check_at_least(1, clusters=self.clusters, min_count=self.min_count)
        object.__setattr__(self, "jobs", thread_count(self.jobs))
