from mstlink.stages.parsing.pruner import Profiles
from mstlink.storage.weights import Weights

class Sieve:
    def __init__(self, profiles: Profiles, weights: Weights | None) -> None: ...
