from mstlink.corpora.arrays import Floats, Hashes, Ints
from mstlink.kernels.mira import Mira
from mstlink.kernels.scorer import Scorer

class Attacher:
    def __init__(
        self,
        scorer: Scorer,
        projective: bool,
        words: Hashes,
        bounds: Ints,
        candidates: tuple[Ints, Floats] | None,
        trust: float,
    ) -> None: ...
    def parse(self) -> Ints: ...
    def score(self) -> None: ...
    def train(self, gold: Ints, order: Ints, mira: Mira, k: int, augment: bool) -> None: ...
    def count_gold_features(self, gold: Ints, mira: Mira) -> None: ...
