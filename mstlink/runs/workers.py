"""Where shards are worked on: in this process, or on a Dask cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Protocol, TypeVar

from mstlink.corpora.errors import UsageError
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


@contextmanager
def workers_for(scheduler: str | None, context: WorkerContext) -> Iterator[Workers]:
    if scheduler is None:
        yield ThisProcess(context)
        return
    if not find_spec("distributed"):
        raise UsageError("--scheduler needs Dask. Install mstlink with the extra `dask`.")
    from mstlink.runs.cluster import connect

    with connect(scheduler, context) as cluster:
        yield cluster
