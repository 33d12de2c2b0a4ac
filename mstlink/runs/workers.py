"""Where shards are worked on: in this process, or on a Dask cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from mstlink.runs.streaming import Listener

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class WorkerContext:
    """What a worker has at hand."""

    model: Any
    jobs: int = 1
    listen: Listener | None = None


class Workers(Protocol):
    count: int
    live: bool  # whether the listener hears of each chunk

    def map(
        self, work: Callable[[WorkerContext, Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        """The results, in any order."""


@dataclass
class ThisProcess:
    context: WorkerContext
    count: int = 1
    live: bool = True

    def map(
        self, work: Callable[[WorkerContext, Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        return (work(self.context, item) for item in items)
