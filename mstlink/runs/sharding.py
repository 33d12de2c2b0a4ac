"""Takes a list of tasks to its end: those not yet recorded, or one job's share of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

from mstlink.corpora.errors import UsageError, counted
from mstlink.corpora.formats.registry import ReadOptions
from mstlink.corpora.options import byte_size
from mstlink.runs.manifest import Manifest, Record, Task
from mstlink.runs.progress import log
from mstlink.runs.run_stats import ProgressMeter, RunStats
from mstlink.runs.streaming import Listener
from mstlink.runs.workers import ThisProcess, WorkerContext, Workers
from mstlink.storage.modelfile import model_digest
from mstlink.version import __version__

# Does one task, tells the listener of each chunk, and returns the files that it wrote.
Maker: TypeAlias = Callable[[WorkerContext, Task, Listener], Sequence[Path]]


class ShardKeywords(TypedDict, total=False):
    """The keywords of `ShardOptions`, for editors and type checkers."""

    shard: str | None
    shard_size: int | str | None
    scheduler: str | None


@dataclass(frozen=True, kw_only=True)
class ShardOptions:
    shard: str | None = None  # I/N
    shard_size: int | str | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        _ = self.share, self.size

    @property
    def size(self) -> int | None:
        return None if self.shard_size is None else byte_size("shard_size", self.shard_size)

    @property
    def share(self) -> slice:
        """Job arrays count from 0 or from 1, so 0/N and N/N name the same share."""
        found = re.fullmatch(r"([0-9]{1,9})/([1-9][0-9]{0,8})", self.shard or "1/1")
        if not found or int(found[1]) > int(found[2]):
            raise UsageError(f"shard is {self.shard!r}. Give I/N, with I from 1 to N, such as 2/8.")
        return slice((int(found[1]) - 1) % int(found[2]), None, int(found[2]))


def settings_of(model: Any, options: ReadOptions, sharding: ShardOptions) -> dict[str, Any]:
    """All that can change what a shard gives."""
    names = [field.name for field in fields(options) if field.name not in ("jobs", "skip_bad")]
    return {name: getattr(options, name) for name in names} | {
        "model": model and model_digest(model),
        "version": __version__,
        "shard_size": sharding.size,
    }


@contextmanager
def finishing(
    make: Maker,
    tasks: Sequence[Task],
    manifest: Manifest,
    context: WorkerContext,
    sharding: ShardOptions,
    skip_bad: bool,
) -> Iterator[tuple[RunStats, Workers]]:
    """Does what is left, and then lends the workers for anything that follows."""
    own = tasks[sharding.share]
    done = {key: record for key, record in manifest.records().items() if record.serves(skip_bad)}
    left = [task for task in own if task.key not in done]
    if len(left) < len(own):
        log.info(f"Carrying on: {len(own) - len(left):,} of {counted(len(own), 'shard')} done")
    meter = ProgressMeter(sum(task.shard.weight for task in left))
    with _workers_for(
        sharding.scheduler, WorkerContext(context.model, context.jobs, meter.add)
    ) as workers:
        with meter:
            for task in own:
                meter.recall(done[task.key].stats if task.key in done else RunStats())
            for record in workers.map(partial(_finish, make, manifest, skip_bad), left):
                if not workers.live:
                    meter.add(record.stats, record.task.shard.weight)
        if left:
            log.info(f"Finished {counted(len(left), 'shard')}: {meter.status()}")
        yield meter.stats, workers


@contextmanager
def _workers_for(scheduler: str | None, context: WorkerContext) -> Iterator[Workers]:
    if scheduler is None:
        yield ThisProcess(context)
        return
    if not find_spec("distributed"):
        raise UsageError("--scheduler needs Dask. Install mstlink with the extra `dask`.")
    from mstlink.runs.cluster import connect

    with connect(scheduler, context) as cluster:
        yield cluster


def _finish(
    make: Maker, manifest: Manifest, skip_bad: bool, context: WorkerContext, task: Task
) -> Record:
    total = RunStats()

    def listen(stats: RunStats, weight: int) -> None:
        total.add(stats)
        if context.listen:
            context.listen(stats, weight)

    if not manifest.folder.is_dir():
        raise UsageError(f"A worker cannot find {manifest.outputs}. All must share that folder.")
    # Dask runs a task again if its result was lost with a worker, though its files were not.
    if (record := manifest.find(task.key)) and record.serves(skip_bad):
        return record
    return manifest.record(task, total, make(context, task, listen))
