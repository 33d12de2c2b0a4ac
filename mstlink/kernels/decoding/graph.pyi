from mstlink.corpora.arrays import Array

class Graph:
    n: int
    def __init__(self, siblings: bool, grandparents: bool, crossings: bool) -> None: ...
    @staticmethod
    def from_scores(
        arc: Array,
        sibling: Array | None = None,
        grandparent: Array | None = None,
        outermost: Array | None = None,
        crossing: Array | None = None,
    ) -> Graph: ...
