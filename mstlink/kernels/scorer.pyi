from mstlink.corpora.arrays import Hashes, Weights
from mstlink.features.groups import Layout

class Scorer:
    def __init__(self, layout: Layout, weights: Weights) -> None: ...
    def part(
        self, words: Hashes, kind: int, head: int, child: int, third: int = 0
    ) -> tuple[float, list[tuple[int, float]]]: ...
