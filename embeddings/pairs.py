"""Pairs of a head and a dependent, with their counts."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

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
