"""Makes a model smaller, at some cost: coarser weights, fewer links, and compressed arrays."""

from __future__ import annotations

import math
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

import numpy as np

from mstlink.corpora.errors import UsageError
from mstlink.embeddings.composed.vocabulary import FIRST_ENDING
from mstlink.features.composed import ComposedTable
from mstlink.features.constants import GRADES
from mstlink.features.links import LinkTable
from mstlink.kernels.common.hash_table import VALUE_MASK, build_table
from mstlink.pipelines.stages import Stages
from mstlink.storage.modelfile import model_size
from mstlink.storage.weights import Weights

Record = TypeVar("Record", bound=Stages)
# From the gentlest up: how many times coarser the weights get, and the share of links that stays.
# The commonest tenth of the links is worth more than fine weights are.
_STEPS = (
    (1, 1.0),
    (2, 1.0),
    (2, 0.5),
    (3, 0.5),
    (3, 0.3),
    (4, 0.3),
    (4, 0.2),
    (6, 0.2),
    (6, 0.1),
    (8, 0.03),
    (12, 0.01),
)
# A network reads the words' composed rows, and misses them more than it does fine weights.
_NETWORK_STEPS = (
    *((coarseness, 1.0) for coarseness in (1, 2, 3, 4, 6, 8, 10, 12)),
    *((12, share) for share in (0.5, 0.2, 0.01)),
)
_BEFORE_PARSER = ("tokenizer", "tagger", "lemmatizer")
_MAX_VECTOR_STEP = 12  # between the values that the bytes of composed vectors may take
_DEFAULT_STEP = _STEPS[1]  # which costs almost no accuracy


def shrink(record: Record, max_size: int | None) -> Record:
    """Applies the first step whose compressed file fits, or without a size the default step."""
    smaller: Record
    if max_size is None:
        smaller = _shrunk(record, *_DEFAULT_STEP, {})
        return smaller
    steps = _NETWORK_STEPS if record.network else _STEPS
    for coarseness, share in steps:
        smaller = _shrunk(record, coarseness, share, {})
        size = model_size(smaller)
        if size <= max_size:
            return smaller
    raise UsageError(
        f"This model cannot be made smaller than {math.ceil(size / 1e4) / 100} MB. Allow that much."
    )


def _shrunk(value: Any, coarseness: int, share: float, composed: dict[int, ComposedTable]) -> Any:
    """`composed` has the tables that are done, so that the pruner and the parser share one."""
    if isinstance(value, Weights):
        return value.coarser(coarseness)
    if isinstance(value, Stages):  # the parser builds on these stages' mistakes
        gentle = _shrunk(
            {name: getattr(value, name) for name in _BEFORE_PARSER},
            max(coarseness - 1, 1),
            share,
            composed,
        )
        others = {f.name: getattr(value, f.name) for f in fields(value) if f.name not in gentle}
        return replace(value, **gentle, **_shrunk(others, coarseness, share, composed))
    if isinstance(value, LinkTable):
        return _commonest(value, share) if share < 1 else value
    if isinstance(value, ComposedTable):
        if id(value.vectors) not in composed:
            composed[id(value.vectors)] = _smaller_vectors(value, coarseness, share)
        return composed[id(value.vectors)]
    if isinstance(value, dict):
        return {name: _shrunk(item, coarseness, share, composed) for name, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        members = {field.name: getattr(value, field.name) for field in fields(value)}
        return replace(value, **_shrunk(members, coarseness, share, composed))
    return value


def _smaller_vectors(table: ComposedTable, coarseness: int, share: float) -> ComposedTable:
    """A word whose row is dropped gets that of its ending."""
    n_kept = max(int(len(table.vectors) * share), FIRST_ENDING)
    entries = table.entries[table.entries > 0]
    entries = entries[(entries & VALUE_MASK) < n_kept]
    step = min(coarseness**2, _MAX_VECTOR_STEP)
    vectors = (np.rint(table.vectors[:n_kept] / step) * step).clip(-127, 127).astype(np.int8)
    return replace(table, entries=build_table(entries), vectors=vectors)


def _commonest(table: LinkTable, share: float) -> LinkTable:
    entries = table.entries[table.entries > 0]
    numbers = (entries & VALUE_MASK).astype(np.int64)
    n_kept = int(len(entries) * share)
    if table.is_buckets:  # whose rows come commonest first
        values = np.vstack([table.values[:n_kept], table.values[-1:]])
        return replace(table, entries=build_table(entries[numbers < n_kept]), values=values)
    # Ties are broken at random. Taken in the table's order, they would all hash to one region of
    # the new table and overfill it, so that a search there would take thousands of probes.
    tie_breakers = np.random.default_rng(0).permutation(len(entries))
    kept = np.sort(np.lexsort((tie_breakers, -(numbers % GRADES)))[:n_kept])
    return replace(table, entries=build_table(entries[kept]))
