"""Groups sentences of like length, and lays each group out as a padded grid."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mstlink.corpora.arrays import Array, Ints


class Grid(NamedTuple):
    """A row for each sentence. Column 0 is the root's."""

    sentences: Array
    words: Array  # each cell's index among all the words; -1 for the root and for padding
    lengths: Array  # with the root

    @property
    def present(self) -> Array:
        return np.arange(self.words.shape[1]) < self.lengths[:, None]

    def of(self, values: Array) -> Array:
        """Each word's value, with 0 for the root and for padding."""
        found: Array = values[self.words]
        found[self.words < 0] = 0
        return found


def grids(
    bounds: Ints, costs: Array, cells: int, random: np.random.Generator | None = None
) -> Iterator[Grid]:
    """`costs` has the cells that the reader takes for each word, and a grid about `cells` at most.

    With `random`, their make-up and order vary.
    """
    sizes = np.add.reduceat(costs, bounds[:-1]) + 1
    order = np.argsort(sizes * (random.uniform(0.9, 1.1, len(sizes)) if random else 1), stable=True)
    groups, start, widest = [], 0, 0
    for end, size in enumerate(sizes[order].tolist()):
        if end > start and (end - start + 1) * max(widest, size) > cells:
            groups.append(order[start:end])
            start, widest = end, 0
        widest = max(widest, size)
    groups.append(order[start:])
    for index in random.permutation(len(groups)) if random else range(len(groups)):
        sentences = groups[index]
        lengths = bounds[sentences + 1] - bounds[sentences] + 1
        places = np.arange(lengths.max())
        inside = (places > 0) & (places < lengths[:, None])
        yield Grid(sentences, np.where(inside, bounds[sentences, None] + places - 1, -1), lengths)
