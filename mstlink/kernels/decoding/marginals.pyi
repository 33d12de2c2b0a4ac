from collections.abc import Sequence

from mstlink.corpora.arrays import Floats
from mstlink.kernels.decoding.decoder import Decoder

class ArcMarginals:
    def __init__(self, decoder: Decoder) -> None: ...
    def of(self, heads: Sequence[int], temperature: float = 1) -> tuple[Floats, float]: ...
    def of_all_heads(
        self, heads: Sequence[int], temperature: float = 1
    ) -> list[dict[int, float]]: ...
