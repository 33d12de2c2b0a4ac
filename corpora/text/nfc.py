"""Lets a model read a decomposed accent as the composed one (NFC), and changes no user's text."""

import unicodedata

import numpy as np

from mstlink.corpora.arrays import Array
from mstlink.corpora.column import Column


def is_composed(data: bytes) -> bool:
    """Only characters beyond ASCII, and the one before each, need to be looked at."""
    if data.isascii():
        return True
    values = np.frombuffer(data, np.int8)
    near = values < 0
    near[:-1] |= near[1:].copy()
    return unicodedata.is_normalized("NFC", values[near].tobytes().decode())


def composed(data: bytes) -> bytes:
    """The same object, if there is nothing to compose."""
    return data if is_composed(data) else unicodedata.normalize("NFC", data.decode()).encode()


def composed_column(column: Column) -> Column:
    values, numbers = column.distinct()
    return Column.of(unicodedata.normalize("NFC", string) for string in values.strings())[numbers]


def original_offsets(offsets: Array, text: bytes, original: bytes) -> Array:
    """From byte offsets in a composed text to those in its original. Both decompose alike."""
    (own_bytes, own_parts), (other_bytes, other_parts) = map(_progress, (text, original))
    parts = own_parts[np.searchsorted(own_bytes, offsets)]
    found: Array = other_bytes[np.searchsorted(other_parts, parts)]
    return found


def _progress(data: bytes) -> tuple[Array, Array]:
    """Before each character and at the end: the bytes so far, and the decomposed characters."""
    codes = np.frombuffer(data.decode().encode("utf-32-le"), "<u4")
    distinct, numbers = np.unique(codes, return_inverse=True)
    parts = np.array([len(unicodedata.normalize("NFD", chr(code))) for code in distinct.tolist()])
    starts = np.flatnonzero(np.frombuffer(data, np.int8) >= -0x40)
    return np.append(starts, len(data)), np.append(0, np.cumsum(parts[numbers]))
