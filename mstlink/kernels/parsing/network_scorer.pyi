from mstlink.corpora.arrays import Array, Floats
from mstlink.kernels.parsing.arc_scorer import ArcScorer

MAX_DISTANCE: int
SCALE: float

class NetworkScorer(ArcScorer):
    def __init__(self, as_dependent: Array, as_head: Array, distances: Floats) -> None: ...
    def scores(self, start: int, n: int) -> Array: ...
