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
    bounds[1:] = lengths
    np.add.accumulate(bounds, out=bounds)
    return bounds


def run_lengths(bounds: Ints) -> Ints:
    """As `np.diff`, which takes several times as long on a short array."""
    return bounds[1:] - bounds[:-1]


def run_indices(bounds: Ints) -> Ints:
    """For each item, the index of the run that contains it."""
    return np.arange(len(bounds) - 1, dtype=np.int32).repeat(run_lengths(bounds))


def run_starts(bounds: Ints) -> Ints:
    """For each item, the index of the first item of its run."""
    return bounds[:-1].repeat(run_lengths(bounds))


def select_runs(bounds: Ints, selected: Array) -> tuple[Ints, Ints]:
    """The items of the selected runs, in the order given, and those runs' new bounds."""
    lengths = run_lengths(bounds)[selected]
    new_bounds = bounds_of(lengths)
    shifts = (bounds[:-1][selected] - new_bounds[:-1]).repeat(lengths)
    return np.arange(new_bounds[-1], dtype=np.int32) + shifts, new_bounds
