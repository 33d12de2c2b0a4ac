from mstlink.corpora.arrays import Hashes, Ints
from mstlink.kernels.mira import Mira
from mstlink.stages.classifier import Classifier
from mstlink.weights import Weights

class Chooser:
    def __init__(
        self, classifier: Classifier, weights: Weights, items: Hashes, bounds: Ints, menus: Ints
    ) -> None: ...
    def choose(self) -> Ints: ...
    def train(self, gold: Ints, order: Ints, mira: Mira) -> None: ...
