from collections.abc import Iterable, Sequence

from mstlink.weights import Weights

class Mira:
    weights: Weights
    def __init__(self, size: int) -> None: ...
    def averaged(self) -> Weights: ...
    def learn(
        self,
        rivals: Iterable[tuple[Sequence[int], Sequence[float], float]],
        rates: Sequence[float] | None = None,
    ) -> None: ...
    def freeze_rare(self, least: int) -> None: ...
