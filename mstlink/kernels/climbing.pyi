from mstlink.kernels.graph import Graph

class Climber:
    def __init__(self, graph: Graph) -> None: ...
