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
    """What every task needs: the model, a number of threads, and where to report progress."""

    model: Any
    jobs: int = 1
    listener: Listener | None = None


class Workers(Protocol):
    count: int
    reports_chunks: bool  # whether the listener is called for each chunk

    def map(
        self, work: Callable[[WorkerContext, Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        """Runs `work` on each item, and yields the results in any order."""


@dataclass
class ThisProcess:
    """The `Workers` of a run without a cluster."""

    context: WorkerContext
    count: int = 1
    reports_chunks: bool = True

    def map(
        self, work: Callable[[WorkerContext, Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        return (work(self.context, item) for item in items)
