from mstlink.corpora.arrays import Hashes
from mstlink.features.groups import CompiledTemplates
from mstlink.storage.weights import Weights

STEPS_PER_VALUE: int

class Scorer:
    reads: int
    def __init__(self, compiled: CompiledTemplates, weights: Weights) -> None: ...
    def part(
        self, words: Hashes, kind: int, head: int, child: int, third: int = 0
    ) -> tuple[float, list[tuple[int, float]]]: ...
