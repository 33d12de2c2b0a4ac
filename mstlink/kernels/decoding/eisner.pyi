from mstlink.kernels.decoding.graph import Graph

class Eisner:
    def __init__(self, graph: Graph) -> None: ...
