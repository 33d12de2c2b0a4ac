from mstlink.corpora.arrays import Floats, Ints
from mstlink.kernels.decoding.graph import Graph

class ChuLiuEdmonds:
    def __init__(self, graph: Graph) -> None: ...

def best_spanning_trees(scores: Floats, sizes: Ints) -> Ints: ...
