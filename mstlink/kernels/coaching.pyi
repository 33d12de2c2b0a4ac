from mstlink.corpora.arrays import Ints
from mstlink.kernels.attaching import Attacher
from mstlink.kernels.mira import Mira

class Coach:
    def __init__(
        self, attacher: Attacher, mira: Mira, gold: Ints, scored: Ints | None = None
    ) -> None: ...
    def train(self, order: Ints, k: int, augment: bool) -> None: ...
    def count_gold_features(self) -> None: ...
