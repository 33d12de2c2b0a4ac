from mstlink.kernels.decoding.graph import Graph

class Climber:
    def __init__(self, graph: Graph) -> None: ...
