"""Checks a model's arrays as it is loaded, because the kernels do not check bounds."""

from typing import Any

import numpy as np


def require(condition: Any, what: str) -> None:
    if not condition:
        raise ValueError(f"bad {what}")


def require_array(array: Any, dtype: type, shape: tuple[int | None, ...], what: str) -> None:
    """`None` in the shape allows any size."""
    require(isinstance(array, np.ndarray) and array.dtype == dtype, f"type of {what}")
    sizes = zip(shape, array.shape, strict=False)
    fits = array.ndim == len(shape) and all(expected in (None, size) for expected, size in sizes)
    require(fits and array.flags.c_contiguous, f"shape of {what}")


def require_below(array: Any, limit: int, what: str) -> None:
    require(array.size == 0 or (array.min() >= 0 and array.max() < limit), what)
