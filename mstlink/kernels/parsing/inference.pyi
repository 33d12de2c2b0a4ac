from mstlink.corpora.arrays import Floats, Hashes, Ints
from mstlink.kernels.linear.scorer import Scorer

class TreeInference:
    def __init__(
        self,
        scorer: Scorer,
        projective: bool,
        words: Hashes,
        bounds: Ints,
        candidates: tuple[Ints, Floats] | None,
        trust: float,
    ) -> None: ...
    def parse(self, held: Ints | None = None) -> Ints: ...
    def score(self) -> None: ...
