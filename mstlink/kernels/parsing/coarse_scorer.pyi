from mstlink.stages.pruner import Profiles
from mstlink.weights import Weights

class Sieve:
    def __init__(self, profiles: Profiles, weights: Weights | None) -> None: ...
