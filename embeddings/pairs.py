"""Counts links, and back-off links, in which one of the two words gives way to its tag."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from mstlink.corpora.arrays import Array
from mstlink.embeddings.counting import count_keys
from mstlink.embeddings.spool import Spool

LISTS = ("heads", "dependents", "counts", "rightward")


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """How often `dependents[i]` hung from `heads[i]`, and how often it then stood to the right."""

    heads: list[str]
    dependents: list[str]
    counts: list[int]
    rightward: list[int]

    def __len__(self) -> int:
        return len(self.heads)

    @cached_property
    def index(self) -> dict[tuple[str, str], int]:
        """The row of each (head, dependent)."""
        return {pair: row for row, pair in enumerate(zip(self.heads, self.dependents, strict=True))}


def count_pairs(
    spool: Spool, head: str, dependent: str, least: int, scratch: Path
) -> tuple[Array, Counts]:
    """The keys and counts of the frequent pairs, commonest first.

    `head` and `dependent` each name what is read of that word: `forms` or `tags`.
    """

    def keys() -> Iterator[Array]:
        return (arcs.pairs(head, dependent) for arcs in spool)

    found, counts = count_keys(keys(), least, scratch)
    rightward = np.zeros(len(found), np.int64)
    sides = (pairs[arcs.rightward] for pairs, arcs in zip(keys(), spool, strict=True))
    right_keys, right_counts = count_keys(sides, 1, scratch)
    _, here, there = np.intersect1d(found, right_keys, assume_unique=True, return_indices=True)
    rightward[here] = right_counts[there]
    order = np.argsort(-counts, kind="stable")
    found, heads, dependents = found[order], spool.strings(head), spool.strings(dependent)
    return found, Counts(
        [heads[number] for number in (found >> 32).tolist()],
        [dependents[number] for number in (found & 0xFFFFFFFF).tolist()],
        counts[order].tolist(),
        rightward[order].tolist(),
    )
