"""Names for the array types that pass between Python and the kernels."""

from typing import Any, TypeAlias

import numpy as np

Ints: TypeAlias = "np.ndarray[Any, np.dtype[np.int32]]"
Hashes: TypeAlias = "np.ndarray[Any, np.dtype[np.uint32]]"
Floats: TypeAlias = "np.ndarray[Any, np.dtype[np.float32]]"
Mask: TypeAlias = "np.ndarray[Any, np.dtype[np.bool_]]"
Array: TypeAlias = "np.ndarray[Any, Any]"


def bounds_of(lengths: "Array | list[int]") -> Ints:
    """The start of each consecutive run of these lengths, then the end of the last."""
    bounds = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def run_indices(bounds: Ints) -> Ints:
    """For each item, the index of the run that contains it."""
    return np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))


def run_starts(bounds: Ints) -> Ints:
    """For each item, the index of the first item of its run."""
    return np.repeat(bounds[:-1], np.diff(bounds))


def select_runs(bounds: Ints, selected: Array) -> tuple[Ints, Ints]:
    """The items of the selected runs, in the order given, and those runs' new bounds."""
    lengths = np.diff(bounds)[selected]
    new_bounds = bounds_of(lengths)
    shifts = np.repeat(bounds[:-1][selected] - new_bounds[:-1], lengths)
    return np.arange(new_bounds[-1], dtype=np.int32) + shifts, new_bounds
