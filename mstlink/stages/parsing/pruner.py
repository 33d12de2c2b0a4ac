"""Leaves each word a few candidate heads, so that second-order search is cheap."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from mstlink.corpora.arrays import Floats, Ints
from mstlink.corpora.records import stored_as
from mstlink.features.program import Program, compile_program, lane_of, padded
from mstlink.features.templates import Template
from mstlink.kernels.parsing.coarse_scorer import CoarseScorer
from mstlink.kernels.parsing.pruning import PruningCascade
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.parsing.factored_model import Factors
from mstlink.storage.checks import require
from mstlink.storage.weights import Weights

NO_SLACK = 1000.0
_WIDE_MARGIN, _WIDE_MOST = 10.0, 12


class Candidates(NamedTuple):
    """For each word, heads from the best down, ended by -1, and their scores below the best's."""

    heads: Ints
    behind: Floats


@stored_as(
    "Profiles", as_child="as_child", as_head="as_head", tags="tags", bits="bits", weights="weights"
)
@dataclass(frozen=True, eq=False)
class CoarseModel:
    """The first pass's templates and weights: see kernels/parsing/coarse_scorer.pyx."""

    as_child: Sequence[str]
    as_head: Sequence[str]
    tags: int
    bits: int
    weights: Weights | None = None

    def __post_init__(self) -> None:
        require(4 <= self.bits <= 28, "table size")
        require(max(len(self.as_child), len(self.as_head)) <= 256, "number of templates")
        if self.weights is not None:
            require(len(self.weights.values) == self.size, "pruner weights")

    @property
    def width(self) -> int:
        return padded(14 + 2 * self.tags, 16)

    @property
    def size(self) -> int:
        return (1 << self.bits) + self.width + 32 * self.tags**2

    @cached_property
    def _parsed(self) -> list[Template]:
        sides = {"as_child": self.as_child, "as_head": self.as_head}
        return [Template.parse(text, side) for side, texts in sides.items() for text in texts]

    @cached_property
    def columns(self) -> list[str]:
        names = [atom.attribute for template in self._parsed for atom in template.atoms]
        return list(dict.fromkeys(["#upos", "mark", *names]))

    @cached_property
    def program(self) -> Program:
        lanes = [lane_of(template, "w", self.columns, template.seed) for template in self._parsed]
        return compile_program(lanes, len(self.columns))


@stored_as(
    "Pruner",
    profiles="profiles",
    factors="factors",
    reach="reach",
    margin="margin",
    slack="slack",
    most="most",
    trust="trust",
)
@dataclass(frozen=True, eq=False)
class Pruner:
    profiles: CoarseModel
    factors: Factors
    reach: float  # in logits below the first pass's best head
    margin: float  # in logits below the second's
    slack: float  # what an arc pays to be judged apart from any projective tree
    most: int  # heads for a word
    trust: float  # the share of its score that the parser adds to an arc's

    def __post_init__(self) -> None:
        require(1 <= self.most <= 1000 and self.margin >= 0 and 0 <= self.reach <= 1000, "pruner")
        require(0 <= self.slack <= NO_SLACK, "pruner slack")
        require(self.profiles.tags == self.factors.vocabularies["upos"].limit + 2, "pruner tags")

    def prune(
        self, words: Attributes, bounds: Ints, gold: Ints | None = None, hold: bool = False
    ) -> Candidates:
        """Heads in `gold` are kept; with `hold`, the others are chosen to suit them."""
        return Candidates(*self.cascade(words, bounds).prune(self.most, self.margin, gold, hold))

    def widened(self) -> Pruner:
        """One that keeps heads that are only a little likely, to weigh the likely ones against."""
        return replace(self, reach=_WIDE_MARGIN + 1, margin=_WIDE_MARGIN, most=_WIDE_MOST)

    def cascade(self, words: Attributes, bounds: Ints) -> PruningCascade:
        second = self.factors.encode(words)  # which also numbers the tags for the first
        first = words.matrix(self.profiles.columns)
        coarse_scorer, scorer = (
            CoarseScorer(self.profiles, self.profiles.weights),
            self.factors.scorer(),
        )
        return PruningCascade(coarse_scorer, first, scorer, second, bounds, self.reach, self.slack)
