"""How long work shows itself: lines through the `mstlink` logger, and bars on a terminal."""

import logging
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from tqdm import tqdm

Item = TypeVar("Item")
log = logging.getLogger("mstlink")


def bar(description: str, items: Iterable[Any] | None = None, **options: Any) -> "tqdm[Any]":
    """A progress bar, drawn only if the logger is listened to and standard error is a terminal."""
    from tqdm import tqdm

    hidden = None if log.isEnabledFor(logging.INFO) else True
    return tqdm(items, description, leave=False, disable=hidden, **options)


def with_word_count(items: Iterable[Item], words: Callable[[Item], int]) -> Iterator[Item]:
    """The items, under a bar of the words in them so far."""
    with bar("Reading", unit=" words", unit_scale=True) as shown:
        for item in items:
            shown.update(words(item))
            yield item
