"""The model file: a fixed preamble, a JSON header, then aligned arrays. See docs/formats.md.

The header is a tree of records. A record is one of a closed set of dataclasses, each of which
checks its own sizes and indices as it is made. Nothing in a file is ever run.
"""

from __future__ import annotations

import json
import math
import mmap
import struct
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mstlink.corpora.arrays import Array
from mstlink.corpora.errors import InputError
from mstlink.corpora.files import PathLike, atomic_file

MAGIC = b"\x89MSTLINK"
VERSION = 1
_PREAMBLE = struct.Struct("<8sIIQQ")  # magic, version, CRC-32 of the rest, header size, file size
_ALIGNMENT = 64
_DTYPES = ("|u1", "|i1", "<f4", "<i4", "<u4", "<u8")


def write_model(path: PathLike, record: Any) -> None:
    blobs: list[bytes | memoryview] = []
    size = 0

    def encode(value: Any) -> Any:
        nonlocal size
        if is_dataclass(value):
            return {"@": type(value).__name__} | {
                f.name: getattr(value, f.name) for f in fields(value)
            }
        described = {"@": "array", "dtype": value.dtype.str, "shape": value.shape, "at": size}
        blobs.extend([value.ravel().view(np.uint8).data, bytes(-value.nbytes % _ALIGNMENT)])
        size += value.nbytes + len(blobs[-1])
        return described

    header = json.dumps(record, default=encode, ensure_ascii=False, separators=(",", ":")).encode()
    header += b" " * (-(_PREAMBLE.size + len(header)) % _ALIGNMENT)
    checksum = 0
    for blob in (header, *blobs):
        checksum = zlib.crc32(blob, checksum)
    with atomic_file(path) as stream:
        total = _PREAMBLE.size + len(header) + size
        stream.write(_PREAMBLE.pack(MAGIC, VERSION, checksum, len(header), total))
        for blob in (header, *blobs):
            stream.write(blob)


def read_model(path: PathLike, record_types: Iterable[type]) -> Any:
    """The file's top record. Its arrays are memory-mapped."""
    data, header_end = _map_checked(path)
    types = {record_type.__name__: record_type for record_type in record_types}

    def decode(members: dict[str, Any]) -> Any:
        name = members.pop("@", None)
        if name == "array":
            return _array(data, header_end, members)
        return members if name is None else types[name](**members)

    try:
        return json.loads(data[_PREAMBLE.size : header_end], object_hook=decode)
    except Exception as error:  # a header is free to be wrong in any way at all
        cause = f"this model is not valid ({type(error).__name__}: {error})"
        raise InputError(str(path), None, cause, "Train it again") from error


def _array(data: mmap.mmap, start: int, described: Mapping[str, Any]) -> Array:
    dtype, shape, at = described["dtype"], described["shape"], described["at"]
    if dtype not in _DTYPES or at < 0 or (start + at) % _ALIGNMENT or min(shape) < 0:
        raise ValueError("bad array")
    return np.frombuffer(data, dtype, math.prod(shape), start + at).reshape(shape)


def _map_checked(path: PathLike) -> tuple[mmap.mmap, int]:
    def refuse(cause: str, remedy: str) -> InputError:
        return InputError(str(path), None, cause, remedy)

    try:
        with Path(path).open("rb") as stream:
            preamble = stream.read(_PREAMBLE.size)
            if not preamble.startswith(MAGIC):
                raise refuse("this is not an mstlink model", "Give a file made by `mstlink train`")
            data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise refuse(str(error.strerror), "Give a file made by `mstlink train`") from error
    if len(preamble) < _PREAMBLE.size:
        raise refuse("this model is cut short", "Copy it again")
    _, version, checksum, header_size, size = _PREAMBLE.unpack(preamble)
    if version != VERSION:
        cause = f"this model has format version {version}, and this mstlink reads version {VERSION}"
        raise refuse(cause, "Upgrade mstlink")
    if len(data) < size:
        raise refuse(f"this model is cut short: {len(data):,} of {size:,} bytes", "Copy it again")
    if len(data) > size or zlib.crc32(memoryview(data)[_PREAMBLE.size :]) != checksum:
        raise refuse("this model is damaged: its checksum is wrong", "Copy or train it again")
    return data, _PREAMBLE.size + header_size
