"""Pairs of a head and a dependent, with their counts."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

LISTS = ("heads", "dependents", "counts", "rightward")


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """How often `dependents[i]` had the head `heads[i]`, and how often it followed that head."""

    heads: list[str]
    dependents: list[str]
    counts: list[int]
    rightward: list[int]

    def __len__(self) -> int:
        return len(self.heads)

    @cached_property
    def index(self) -> dict[tuple[str, str], int]:
        """Maps each pair `(head, dependent)` to its row."""
        return {pair: row for row, pair in enumerate(zip(self.heads, self.dependents, strict=True))}
