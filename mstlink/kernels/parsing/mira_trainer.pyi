from mstlink.corpora.arrays import Ints
from mstlink.kernels.linear.mira import Mira
from mstlink.kernels.parsing.inference import TreeInference

class MiraTrainer:
    def __init__(
        self, inference: TreeInference, mira: Mira, gold: Ints, scored: Ints | None = None
    ) -> None: ...
    def train(self, order: Ints, k: int, augment: bool) -> None: ...
    def count_gold_features(self) -> None: ...
