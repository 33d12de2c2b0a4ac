"""Runs work on several threads and keeps the results in order. Kernels release the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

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
