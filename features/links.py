"""What the parser knows of links: tables from (head, dependent) to buckets or to a class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mstlink.corpora.arrays import Array, Floats, Hashes
from mstlink.corpora.column import Column
from mstlink.corpora.records import stored_as
from mstlink.features.constants import BUCKETS as BUCKETS
from mstlink.features.constants import GRADES as GRADES

MEASURES = ("count", "pmi", "of_head", "of_dependent")


@stored_as(
    "LinkTable",
    attributes="attributes",
    entries="entries",
    values="values",
    names="names",
    directed="directed",
)
@dataclass(frozen=True, eq=False)
class LinkTable:
    """A key finds a row of buckets, or else `class * GRADES + grade`, and a class finds a row.

    The grade is only for dropping the rarest links later.
    """

    attributes: Sequence[str]  # of the head and of the dependent, which make up a key
    entries: Array  # a key table
    values: (
        Array  # a bucket for each dimension, or a hash for each of `names`; last, for unknown links
    )
    names: Sequence[str] = ()
    directed: bool = False  # whether the key has its last bit flipped for a dependent on the right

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


def grades_of(counts: Array) -> Array:
    grades: Array = np.log2(counts.clip(1, 2 ** (GRADES - 1))).astype(np.int32)
    return grades


def measure_counts(keys: Array, counts: Array) -> Hashes:
    """A hash of each of MEASURES for each link, all in powers of 2: its count, its pointwise mutual
    information, and its share of its head's links and of its dependent's.
    """

    def totals(half: Array) -> Array:
        numbers = np.unique(half, return_inverse=True)[1]
        return np.bincount(numbers, counts)[numbers]

    of_head, of_dependent = (counts / totals(half) for half in (keys >> 32, keys & 0xFFFFFFFF))
    pmi = of_head * of_dependent * counts.sum() / counts
    ratios = np.column_stack([counts, pmi.clip(2**-6, 2**8), of_head, of_dependent])
    bins = np.floor(np.log2(ratios.clip(2**-12, 2**12))).astype(int)
    hashes: Hashes = Column.of(map(str, range(25))).hashes()[bins + 12]
    return hashes
