"""The share of a feature's hash that comes from where its words stand.

The scorer sums up where a part's words stand in one code, which picks a row of a context table:

    code = length bin (0-6) + 7 * rightward + 14 * rest

`rest` is `upward` for a grandparent part, and otherwise like_h + 3 * like_m + 9 * marks.
"""

from collections.abc import Sequence

import numpy as np

from mstlink.corpora.arrays import Array, Hashes
from mstlink.features.constants import DISTANCES, LENGTHS
from mstlink.features.program import padded
from mstlink.features.templates import Template

BETWEEN_COUNTS = ("like_h", "like_m", "marks")


def context_table(templates: Sequence[Template], codes: int, bits: int, runs: bool) -> Hashes:
    """A row for each code and a lane for each template.

    Direction and distance move a feature's slot by a few places, not at random, so that a feature
    and its variants share a cache line. Templates that have `runs` of weights cannot do that.
    """
    code = np.arange(codes, dtype=np.int64)
    rest = code // DISTANCES
    values: dict[str, Array] = {
        "direction": code % DISTANCES // LENGTHS,
        "distance": code % DISTANCES,
        "length": code % LENGTHS,
        "upward": rest,
        "like_h": rest % 3,
        "like_m": rest // 3 % 3,
        "marks": rest // 9,
    }
    nearby = {} if runs else {"direction": 1, "distance": 3}
    table = np.zeros((codes, padded(len(templates))), np.int64)
    for lane, template in enumerate(templates):
        table[:, lane] = template.seed
        for name in template.positional_atoms:
            if name in nearby:
                table[:, lane] += (nearby[name] + values[name]) << (32 - bits)
            else:
                table[:, lane] += (1 + values[name]) * template.multiplier(name)
    return table.astype(np.uint32)
