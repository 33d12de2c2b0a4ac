from mstlink.kernels.graph import Graph

class Spanning:
    def __init__(self, graph: Graph) -> None: ...
