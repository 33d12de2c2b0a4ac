"""Counts more keys than memory holds, by dealing them into files that are counted one by one."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from mstlink.corpora.arrays import Array

_PILES = 61  # a prime, so that both halves of a key decide its pile
_KEYS_PER_DEAL = 1 << 21


def count_keys(batches: Iterable[Array], least: int, scratch: Path) -> tuple[Array, Array]:
    """The keys that occur at least `least` times, in rising order, and their counts."""
    with ExitStack() as stack:
        piles = [stack.enter_context(TemporaryFile(dir=scratch)) for _ in range(_PILES)]
        for batch in _gathered(batches):
            rows = np.column_stack(np.unique(batch, return_counts=True))
            numbers = (rows[:, 0] % _PILES).astype(np.uint8)
            cuts = np.cumsum(np.bincount(numbers, minlength=_PILES))[:-1]
            dealt = np.split(rows[np.argsort(numbers, kind="stable")], cuts)
            for pile, share in zip(piles, dealt, strict=True):
                pile.write(share.tobytes())
        kept = []
        for pile in piles:
            pile.seek(0)
            rows = np.frombuffer(pile.read(), np.int64).reshape(-1, 2)
            keys, owners = np.unique(rows[:, 0], return_inverse=True)
            counts = np.bincount(owners, rows[:, 1]).astype(np.int64)
            kept.append(np.column_stack([keys, counts])[counts >= least])
    rows = np.concatenate(kept)
    keys, counts = rows[np.argsort(rows[:, 0])].T.copy()
    return keys, counts


def _gathered(batches: Iterable[Array]) -> Iterable[Array]:
    """Larger batches, in which more repeats are counted before they reach the disk."""
    held, size = [np.zeros(0, np.int64)], 0
    for batch in batches:
        held.append(batch)
        size += len(batch)
        if size >= _KEYS_PER_DEAL:
            yield np.concatenate(held)
            held, size = [np.zeros(0, np.int64)], 0
    yield np.concatenate(held)
