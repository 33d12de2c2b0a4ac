"""Runs the tasks that are not yet recorded as finished, or one job's share of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias

from mstlink.corpora.errors import UsageError, counted
from mstlink.corpora.formats.registry import ReadOptions
from mstlink.log import log
from mstlink.runs.run_stats import ProgressMeter, RunStats
from mstlink.runs.shards.manifest import Manifest, Record, Task
from mstlink.runs.shards.options import ShardOptions
from mstlink.runs.streaming import Listener
from mstlink.runs.workers import ThisProcess, WorkerContext, Workers
from mstlink.storage.modelfile import model_digest
from mstlink.version import __version__

# Does one task, reports each chunk to the listener, and returns the files that it wrote.
TaskRunner: TypeAlias = Callable[[WorkerContext, Task, Listener], Sequence[Path]]


def settings_of(model: Any, options: ReadOptions, sharding: ShardOptions) -> dict[str, Any]:
    """Every setting that can change a shard's output."""
    left_out = ("jobs", "skip_bad")
    names = [field.name for field in fields(options) if field.name not in left_out]
    settings = {name: getattr(options, name) for name in names}
    if settings.get("protect"):
        settings["protect"] = model_digest(settings["protect"])
    return settings | {
        "model": None if model is None else model_digest(model),
        "version": __version__,
        "shard_size": sharding.size,
    }


@contextmanager
def run_tasks(
    run_task: TaskRunner,
    tasks: Sequence[Task],
    manifest: Manifest,
    context: WorkerContext,
    sharding: ShardOptions,
    skip_bad: bool,
) -> Iterator[tuple[RunStats, Workers]]:
    """Runs the unfinished tasks, then yields the counts, and the workers for any further work."""
    share = tasks[sharding.share]
    done = {
        key: record for key, record in manifest.records().items() if record.is_reusable(skip_bad)
    }
    pending = [task for task in share if task.key not in done]
    if len(pending) < len(share):
        log.info(
            f"Carrying on: {len(share) - len(pending):,} of {counted(len(share), 'shard')} done"
        )
    meter = ProgressMeter(sum(task.shard.weight for task in pending))
    with _workers_for(sharding.scheduler, replace(context, listener=meter.add)) as workers:
        with meter:
            for task in share:
                if task.key in done:
                    meter.count_and_warn(done[task.key].stats)
            for record in workers.map(
                partial(_run_and_record, run_task, manifest, skip_bad), pending
            ):
                if not workers.reports_chunks:
                    meter.add(record.stats, record.task.shard.weight)
        if pending:
            log.info(f"Finished {counted(len(pending), 'shard')}: {meter.status()}")
        yield meter.stats, workers


@contextmanager
def _workers_for(scheduler: str | None, context: WorkerContext) -> Iterator[Workers]:
    if scheduler is None:
        yield ThisProcess(context)
        return
    if not find_spec("distributed"):
        raise UsageError("--scheduler needs Dask. Install mstlink with the extra `dask`.")
    from mstlink.runs.shards.dask import connect

    with connect(scheduler, context) as cluster:
        yield cluster


def _run_and_record(
    run_task: TaskRunner, manifest: Manifest, skip_bad: bool, context: WorkerContext, task: Task
) -> Record:
    total = RunStats()

    def listener(stats: RunStats, weight: int) -> None:
        total.add(stats)
        if context.listener:
            context.listener(stats, weight)

    if not manifest.folder.is_dir():
        raise UsageError(f"A worker cannot find {manifest.outputs}. All must share that folder.")
    # Dask runs a task again if its worker died with the result, even if its files were written.
    record = manifest.find(task.key)
    if record and record.is_reusable(skip_bad):
        return record
    return manifest.record(task, total, run_task(context, task, listener))
