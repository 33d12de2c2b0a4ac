from mstlink.kernels.decoding.graph import Graph

class HillClimber:
    def __init__(self, graph: Graph, projective: bool) -> None: ...
