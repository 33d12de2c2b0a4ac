from enum import IntEnum

from mstlink.corpora.arrays import Floats, Hashes, Ints
from mstlink.kernels.linear.scorer import Scorer

class Breadth(IntEnum):
    CANDIDATES = 0
    NEIGHBOURS = 1
    EVERY_HEAD = 2

class TreeInference:
    def __init__(
        self,
        scorer: Scorer,
        projective: bool,
        words: Hashes,
        bounds: Ints,
        candidates: tuple[Ints, Floats] | None,
        pruner_weight: float,
    ) -> None: ...
    def parse(self, fixed_heads: Ints | None = None) -> Ints: ...
    def best_trees(
        self, sentence: int, k: int, fixed_heads: Ints | None = None
    ) -> tuple[Floats, Ints]: ...
    def score(self) -> None: ...
