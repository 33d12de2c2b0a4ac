from mstlink.stages.parsing.pruner import CoarseModel
from mstlink.storage.weights import Weights

class CoarseScorer:
    def __init__(self, profiles: CoarseModel, weights: Weights | None) -> None: ...
