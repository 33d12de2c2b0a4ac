"""Runs work on several threads and keeps the results in order. Kernels release the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def ordered_map(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int,
    is_pause: Callable[[Item], bool] | None = None,
) -> Iterator[Result]:
    """Like `map`. It reads only a few items ahead, so memory does not grow with the input.

    At an item that `is_pause`, all results are yielded before the next item is waited for.
    """
    if jobs == 1:
        yield from map(work, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(jobs)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            ahead = 0 if is_pause and is_pause(item) else 3 * jobs
            while len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


class Start(Protocol):
    """Starts some work, and returns a function that waits for its result."""

    def __call__(self, work: Callable[[], Result], /) -> Callable[[], Result]: ...


def at_once(work: Callable[[], Result], /) -> Callable[[], Result]:
    result = work()
    return lambda: result


@contextmanager
def other_threads(jobs: int) -> Iterator[Start]:
    """Starts work on the `jobs` - 1 threads beside this one. With none, it is done at once."""
    if jobs == 1:
        yield at_once
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(jobs - 1)
    try:
        yield lambda work: pool.submit(work).result
    finally:
        pool.shutdown(cancel_futures=True)
