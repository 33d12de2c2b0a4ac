"""Runs shards on a Dask distributed cluster. Files do not pass through it: only tallies do."""

from __future__ import annotations

import logging
import os
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import dask
from distributed import Client, KilledWorker, LocalCluster, WorkerPlugin, as_completed, get_worker
from distributed.client import FutureCancelledError

from mstlink.corpora.errors import MstlinkError
from mstlink.runs.progress import log
from mstlink.runs.workers import Item, Result, WorkerContext

_RETRIES = 2  # for faults of the storage; Dask itself moves the shard of a worker that dies
_CONNECT_SECONDS = 15
_LOOPBACK = "127.0.0.1"
# A local scheduler shares the workers' cores, and no dashboard shows what it watches. Dask also has
# malloc give freed memory straight back, which every batch of words would then fault in again.
_LOCAL_SETTINGS = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.scheduler.work-stealing-interval": "1s",
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}


class _Delivery(WorkerPlugin):
    """The scheduler hands a plugin to each worker once, and to any that joins later."""

    def __init__(self, context: WorkerContext) -> None:
        self.context = context


@dataclass
class Cluster:
    client: Any
    delivery: str
    count: int
    live: bool = False

    def map(
        self, work: Callable[[WorkerContext, Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        # Each call writes files, so none is pure: Dask must not answer it from an earlier one.
        submit = partial(self.client.submit, key=None, pure=False, retries=_RETRIES)
        futures = [submit(_attempt, partial(work), _Sealed(item), self.delivery) for item in items]
        try:
            for future in as_completed(futures, loop=self.client.loop):
                if isinstance(result := future.result(), MstlinkError):
                    raise result
                future.release()
                yield result
        except KilledWorker as error:
            remedy = "Give the workers more memory; the same command carries on"
            raise MstlinkError(f"One shard killed several workers in turn. {remedy}.") from error
        except FutureCancelledError as error:
            raise MstlinkError("The scheduler was lost. The same command carries on.") from error
        finally:
            with suppress(Exception):  # the scheduler may be gone
                self.client.cancel(futures)


class _Sealed:
    """Dask takes apart the lists, tuples and dataclasses that it finds among arguments."""

    def __init__(self, item: Any) -> None:
        self.item = item


def _attempt(work: Callable[[WorkerContext, Any], Any], sealed: _Sealed, delivery: str) -> Any:
    """Bad input is returned and not raised, since trying again would not mend it."""
    plugin: Any = get_worker().plugins[delivery]
    try:
        return work(plugin.context, sealed.item)
    except MstlinkError as error:
        return error


@contextmanager
def connect(scheduler: str, context: WorkerContext) -> Iterator[Cluster]:
    """`local` starts `context.jobs` workers of one thread each."""
    with ExitStack() as stack:
        address = stack.enter_context(_local(context.jobs)) if scheduler == "local" else scheduler
        try:
            client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise MstlinkError(
                f"No Dask scheduler answers at {scheduler}. Give the address that "
                "`dask scheduler` prints, or `local`."
            ) from error
        stack.callback(client.close)
        name = f"mstlink-{uuid.uuid4().hex}"
        client.register_plugin(_Delivery(WorkerContext(context.model)), name=name)
        stack.callback(_withdraw, client, name)
        if not (threads := sum(client.nthreads().values())):
            log.info(f"Waiting for a worker. Start one with `dask worker {scheduler}`.")
        yield Cluster(client, name, max(threads, 1))


def _withdraw(client: Any, name: str) -> None:
    with suppress(Exception):  # the scheduler may be gone
        client.unregister_worker_plugin(name)


@contextmanager
def _local(workers: int) -> Iterator[Any]:
    os.environ.setdefault("DASK_LOGGING__DISTRIBUTED", "error")
    with (
        dask.config.set(_LOCAL_SETTINGS),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host=_LOOPBACK,
            memory_limit=None,
            silence_logs=logging.ERROR,
            # Even with no dashboard, Dask serves a health check, by default on a fixed public port.
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
            worker_dashboard_address=None,
        ) as cluster,
    ):
        yield cluster
