from collections.abc import Sequence
from typing import Protocol

from mstlink.corpora.arrays import Hashes
from mstlink.features.program import Program
from mstlink.kernels.parsing.arc_scorer import ArcScorer
from mstlink.storage.weights import Weights

class _CoarseModel(Protocol):
    """What the kernel reads of a `stages.parsing.pruner.CoarseModel`."""

    @property
    def program(self) -> Program: ...
    @property
    def bits(self) -> int: ...
    @property
    def tags(self) -> int: ...
    @property
    def width(self) -> int: ...
    @property
    def as_child(self) -> Sequence[str]: ...
    @property
    def as_head(self) -> Sequence[str]: ...

class CoarseScorer(ArcScorer):
    def __init__(self, model: _CoarseModel, weights: Weights | None, words: Hashes) -> None: ...
