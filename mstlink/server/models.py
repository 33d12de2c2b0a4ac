"""The models that a server was started with. A request can only choose among them."""

from collections.abc import Mapping
from dataclasses import dataclass

import mstlink

_UDPIPE_STAGES = ("tokenizer", "tagger", "parser")


@dataclass(frozen=True)
class Model:
    name: str
    pipeline: mstlink.Pipeline
    stages: list[str]  # those of UDPipe's three that it has
    licence: str | None

    def require(self, stage: str) -> None:
        if stage not in self.stages:
            raise mstlink.UsageError(
                f"The model {self.name} has no {stage}. It has: {', '.join(self.stages)}."
            )


class Models:
    """The first model is the default."""

    def __init__(self, pipelines: Mapping[str, mstlink.Pipeline]) -> None:
        self.by_name = {}
        for name, pipeline in pipelines.items():
            info = pipeline.info()
            stages = [stage for stage in _UDPIPE_STAGES if stage in info["stages"]]
            self.by_name[name] = Model(name, pipeline, stages, info.get("licence"))
        self.default = next(iter(self.by_name.values()))

    def choose(self, name: str | None) -> Model:
        if not name:
            return self.default
        if name not in self.by_name:
            raise mstlink.UsageError(
                f"There is no model {name[:60]!r}. Choose from {', '.join(self.by_name)}."
            )
        return self.by_name[name]
