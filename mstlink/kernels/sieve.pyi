from mstlink.corpora.arrays import Weights
from mstlink.stages.pruner import Profiles

class Sieve:
    def __init__(self, profiles: Profiles, weights: Weights | None) -> None: ...
