from mstlink.corpora.arrays import Floats, Hashes, Ints
from mstlink.kernels.linear.scorer import Scorer
from mstlink.kernels.parsing.arc_scorer import ArcScorer
from mstlink.storage.weights import Weights

class AdaGrad:
    weights: Weights
    def __init__(self, size: int, rate: float) -> None: ...
    def start_from(self, weights: Weights, squares: float) -> None: ...

class PruningCascade:
    def __init__(
        self,
        coarse_scorer: ArcScorer,
        scorer: Scorer | None,
        fine_words: Hashes | None,
        bounds: Ints,
        coarse_threshold: float,
        nonprojective_penalty: float,
    ) -> None: ...
    def prune(
        self,
        max_heads: int,
        fine_threshold: float,
        gold: Ints | None = None,
        fix_gold: bool = False,
    ) -> tuple[Ints, Floats]: ...
    def train(
        self, gold: Ints, order: Ints, coarse_learner: AdaGrad, fine_learner: AdaGrad
    ) -> None: ...
