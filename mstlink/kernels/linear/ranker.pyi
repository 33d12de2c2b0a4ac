from typing import Any

from mstlink.corpora.arrays import Array, Hashes, Ints
from mstlink.kernels.linear.mira import Mira
from mstlink.storage.weights import Weights

def merge_lists(
    list_ids: Ints, list_bounds: Ints, list_items: Ints, limit: int
) -> tuple[Ints, Ints]: ...

class CandidateRanker:
    def __init__(
        self,
        ranker: Any,
        weights: Weights,
        words: Hashes,
        bounds: Ints,
        candidates: Hashes,
        candidate_bounds: Ints,
    ) -> None: ...
    def predict(self) -> Ints: ...
    def train(self, is_gold: Array, order: Ints, mira: Mira) -> None: ...
