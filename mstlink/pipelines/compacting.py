"""Makes a model smaller, at some cost: coarser weights, fewer links, and compressed arrays."""

from __future__ import annotations

import math
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

import numpy as np

from mstlink.corpora.errors import UsageError
from mstlink.features.links import GRADES, LinkTable
from mstlink.kernels.common.hash_table import VALUE_MASK, build_table
from mstlink.stages.text.morphology import Morphology
from mstlink.stages.text.tokenizer import Tokenizer
from mstlink.storage.modelfile import model_size
from mstlink.storage.weights import Weights

Record = TypeVar("Record")
# From the gentlest up: how many times coarser the weights get, and the share of links that stays.
_STEPS = (
    (1, 1.0),
    (2, 1.0),
    (2, 0.5),
    (3, 0.3),
    (3, 0.2),
    (3, 0.1),
    (4, 0.05),
    (6, 0.03),
    (12, 0.01),
)


def shrink(record: Record, max_size: int | None) -> Record:
    """The gentlest loss whose compressed file fits; without a size, one that is hardly felt."""
    for times, share in _STEPS[1:2] if max_size is None else _STEPS:
        smaller: Record = _shrunk(record, times, share)
        if max_size is None or (size := model_size(smaller)) <= max_size:
            return smaller
    raise UsageError(
        f"This model cannot be made smaller than {math.ceil(size / 1e4) / 100} MB. Allow that much."
    )


def _shrunk(value: Any, times: int, share: float) -> Any:
    if isinstance(value, Weights):
        return value.coarser(times)
    if isinstance(value, Morphology | Tokenizer):  # whose mistakes the parser then builds on
        times = max(times - 1, 1)
    if isinstance(value, LinkTable):
        return _commonest(value, share) if share < 1 else value
    if isinstance(value, dict):
        return {name: _shrunk(item, times, share) for name, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        members = {field.name: getattr(value, field.name) for field in fields(value)}
        return replace(value, **_shrunk(members, times, share))
    return value


def _commonest(table: LinkTable, share: float) -> LinkTable:
    entries = table.entries[table.entries > 0]
    found, most = (entries & VALUE_MASK).astype(np.int64), int(len(entries) * share)
    if table.is_buckets:  # whose rows come commonest first
        values = np.vstack([table.values[:most], table.values[-1:]])
        return replace(table, entries=build_table(entries[found < most]), values=values)
    # Ties are drawn by lot. Taken in the table's order, they would all have their homes in one part
    # of the new table and overfill it, so that a search there took thousands of probes.
    lots = np.random.default_rng(0).permutation(len(entries))
    kept = np.sort(np.lexsort((lots, -(found % GRADES)))[:most])
    return replace(table, entries=build_table(entries[kept]))
