"""What the parser knows of links: tables from (head, dependent) to buckets or to a class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mstlink.corpora.arrays import Array, Floats, Hashes
from mstlink.corpora.column import Column

BUCKETS = 32  # per dimension, as in kernels/simd.h; the last is for unknown links


@dataclass(frozen=True, eq=False)
class LinkTable:
    attributes: Sequence[str]  # of the head and of the dependent, which make up a key
    entries: Array  # a key table of rows of `values`; the last row is for unknown links
    values: Array  # a bucket for each dimension, or a hash for each of `names`
    names: Sequence[str] = ()

    @property
    def is_buckets(self) -> bool:
        return not self.names


def bucket_codes(vectors: Floats, width: float, standardise: bool) -> Array:
    """Each value's bucket, and a last row for unknown links. The outer buckets are open-ended."""
    codes = np.full((len(vectors) + 1, vectors.shape[1]), BUCKETS - 1, np.uint8)
    for dimension in range(0, vectors.shape[1], 16):  # a few at a time, to spare memory
        values = vectors[:, dimension : dimension + 16].astype(np.float64)
        if standardise:
            values = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-12)
        buckets = np.floor(values / width) + BUCKETS // 2 - 1
        codes[:-1, dimension : dimension + 16] = buckets.clip(0, BUCKETS - 2)
    return codes


def bit_prefixes(bit_strings: Sequence[str], lengths: Sequence[int]) -> Hashes:
    """A row of prefix hashes for each bit-string, and a last row for unknown links."""
    prefixes = [bits[:length] for bits in bit_strings for length in lengths]
    return Column.of(prefixes + ["UNK"] * len(lengths)).hashes().reshape(-1, len(lengths))
