from typing import Any

from mstlink.engine.stage import Stage
from mstlink.kernels.words.words import Words

MAX_FRONT: int
MAX_BACK: int

class ExpanderStage(Stage):
    def __init__(self, expander: Any) -> None: ...
    def listed(
        self, tokens: Words, memories: list[Any], bounds: list[int]
    ) -> tuple[Words, list[str]]: ...
