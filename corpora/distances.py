"""The bins of the distance from a head to its dependent, in NumPy. The kernels have a twin in C."""

from typing import Any

import numpy as np

_LENGTHS = ("1", "2", "3", "4", "5", "6-10", "11+")
DISTANCE_NAMES = [f"{side}{length}" for side in "-+" for length in _LENGTHS]


def length_bins(offsets: Any) -> Any:
    """1 to 7 for the lengths 1, 2, 3, 4, 5, 6-10 and 11+, on either side; 0 for no distance."""
    lengths = abs(offsets)
    return np.where(lengths > 10, len(_LENGTHS), np.minimum(lengths, 6))


def distance_bins(offsets: Any) -> Any:
    """The index in DISTANCE_NAMES of each offset: a dependent's position minus its head's."""
    return length_bins(offsets) - 1 + np.where(offsets > 0, len(_LENGTHS), 0)
