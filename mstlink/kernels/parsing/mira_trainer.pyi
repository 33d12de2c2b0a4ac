from mstlink.corpora.arrays import Ints
from mstlink.kernels.linear.mira import Mira
from mstlink.kernels.parsing.inference import Attacher

class Coach:
    def __init__(
        self, attacher: Attacher, mira: Mira, gold: Ints, scored: Ints | None = None
    ) -> None: ...
    def train(self, order: Ints, k: int, augment: bool) -> None: ...
    def count_gold_features(self) -> None: ...
