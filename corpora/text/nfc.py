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
    relevant = values < 0
    relevant[:-1] |= relevant[1:].copy()
    return unicodedata.is_normalized("NFC", values[relevant].tobytes().decode())


def composed(data: bytes) -> bytes:
    """The same object, if there is nothing to compose."""
    return data if is_composed(data) else unicodedata.normalize("NFC", data.decode()).encode()


def composed_column(column: Column) -> Column:
    values, numbers = column.distinct()
    return Column.of(unicodedata.normalize("NFC", string) for string in values.strings())[numbers]


def original_offsets(offsets: Array, text: bytes, original: bytes) -> Array:
    """From byte offsets in a composed text to those in its original. Both decompose alike."""
    composed_bytes, composed_nfd = _character_offsets(text)
    original_bytes, original_nfd = _character_offsets(original)
    nfd_offsets = composed_nfd[np.searchsorted(composed_bytes, offsets)]
    byte_offsets: Array = original_bytes[np.searchsorted(original_nfd, nfd_offsets)]
    return byte_offsets


def _character_offsets(data: bytes) -> tuple[Array, Array]:
    """The offset of each character and of the end: in bytes, and in decomposed characters."""
    codes = np.frombuffer(data.decode().encode("utf-32-le"), "<u4")
    distinct, numbers = np.unique(codes, return_inverse=True)
    nfd_lengths = np.array(
        [len(unicodedata.normalize("NFD", chr(code))) for code in distinct.tolist()]
    )
    starts = np.flatnonzero(np.frombuffer(data, np.int8) >= -0x40)
    return np.append(starts, len(data)), np.append(0, np.cumsum(nfd_lengths[numbers]))
