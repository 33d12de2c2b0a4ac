"""The model file: a fixed preamble, a JSON header, then aligned arrays. See docs/design.md.

The header is a tree of records. A record is one of a closed set of dataclasses, each of which
checks its own sizes and indices as it is made. Nothing in a file is ever run.

Records and their fields are stored under their names in Python. To rename one, raise VERSION and
add the step to migrations.py.
"""

from __future__ import annotations

import hashlib
import json
import math
import re
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from mstlink.corpora.arrays import Array
from mstlink.corpora.errors import InputError, reason_of
from mstlink.corpora.io.compression import zstd
from mstlink.corpora.io.extensions import check_model_name
from mstlink.corpora.io.files import PathLike
from mstlink.corpora.io.outputs import atomic_file
from mstlink.storage.migrations import current_name, upgraded

MAGIC = b"\x89MSTLINK"
VERSION = 3
_PREAMBLE = struct.Struct("<8sIIQQ")  # magic, version, CRC-32 of the rest, header size, file size
_GIVE_A_MODEL = "Give a file made by `mstlink train`"
_ALIGNMENT = 64
_KINDS = {  # for each top record, what such a model is called and the command that uses it
    **dict.fromkeys(("MstPipeline", "GeometryPipeline"), ("parser", "mstlink parse")),
    "Reranker": ("reranker", "mstlink rerank apply"),
}
_TOP_RECORD = re.compile(rb'{"@":"(\w+)"')
_DECOMPRESSORS: dict[str, Any] = {"zstd": zstd.ZstdDecompressor, "zlib": zlib.decompressobj}
# Short repeats in weights are chance, and cost more bytes and time than they save.
_ZSTD_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 6,
    zstd.CompressionParameter.min_match: 7,
}
_DTYPES = ("|u1", "|i1", "<f4", "<i4", "<u4", "<u8")


def write_model(path: PathLike, record: Any, compress: bool = False) -> None:
    check_model_name(path)
    with atomic_file(path) as stream:
        stream.writelines(model_file_parts(record, compress))


def model_file_parts(record: Any, compress: bool = False) -> list[bytes]:
    """The contents of a record's file, as byte strings to be joined."""
    blobs = _encode(record, compress)
    checksum = 0
    for blob in blobs:
        checksum = zlib.crc32(blob, checksum)
    total = _PREAMBLE.size + sum(map(len, blobs))
    return [_PREAMBLE.pack(MAGIC, VERSION, checksum, len(blobs[0]), total), *blobs]


def model_digest(record: Any) -> str:
    return hashlib.sha256(b"".join(_encode(record, compress=False))).hexdigest()


def model_size(record: Any) -> int:
    """The size in bytes of a record's compressed file."""
    return _PREAMBLE.size + sum(map(len, _encode(record, compress=True)))


def _encode(record: Any, compress: bool) -> list[bytes]:
    """The header and the arrays, each padded to a multiple of the alignment."""
    blobs: list[bytes] = []
    array_entries: dict[object, dict[str, Any]] = {}  # so that equal arrays are written once

    def encode(value: Any) -> Any:
        if is_dataclass(value):
            names = [field.name for field in fields(value) if field.name != "format_version"]
            return {"@": type(value).__name__} | {name: getattr(value, name) for name in names}
        data = value.tobytes()
        key = value.dtype.str, value.shape, hashlib.sha256(data).digest()
        if key not in array_entries:
            entry = {"@": "array", "dtype": value.dtype.str, "shape": value.shape}
            entry["at"] = sum(map(len, blobs))
            if compress:
                data = zstd.compress(data, options=_ZSTD_OPTIONS)
                entry["zstd"] = len(data)
            blobs.append(data + bytes(-len(data) % _ALIGNMENT))
            array_entries[key] = entry
        return array_entries[key]

    text = json.dumps(record, default=encode, ensure_ascii=False, separators=(",", ":"))
    header = text.encode(errors="backslashreplace")  # a path among the options may not be Unicode
    return [header + b" " * (-(_PREAMBLE.size + len(header)) % _ALIGNMENT), *blobs]


def read_model(path: PathLike, record_types: Iterable[type]) -> Any:
    """The file's top record. It is read whole, so the file may then be replaced or changed."""
    return decode_model(_contents(path), str(path), record_types)


def model_kind(path: PathLike) -> str | None:
    """The type of a file's top record, or None if that is not a parser or a reranker."""
    return _kind_of(_contents(path))


def _contents(path: PathLike) -> bytes:
    """Of a file that is no model, only the start."""
    try:
        with Path(path).open("rb") as stream:
            start = stream.peek(len(MAGIC))
            return stream.read() if MAGIC.startswith(start[: len(MAGIC)]) else start
    except OSError as error:
        raise InputError(str(path), None, reason_of(error), _GIVE_A_MODEL) from error


def decode_model(data: bytes, path: str, record_types: Iterable[type]) -> Any:
    version, header_end = _check_preamble(data, path)
    types = {record_type.__name__: record_type for record_type in record_types}
    kind = _kind_of(data)
    if kind and kind not in types:
        noun, command = _KINDS[kind]
        cause = f"this is a {noun}'s model, which this command cannot use"
        raise InputError(str(path), None, cause, f"Give it to `{command}`")
    with refusing_invalid(path):
        header = upgraded(json.loads(data[_PREAMBLE.size : header_end]), version)
        if kind:
            header["format_version"] = version
        return _decoded(header, types, cache(partial(_array, data, header_end)))


def _decoded(value: Any, types: Mapping[str, type], array_of: Callable[[str], Array]) -> Any:
    if isinstance(value, list):
        return [_decoded(item, types, array_of) for item in value]
    if not isinstance(value, dict):
        return value
    name = value.pop("@", None)
    if name == "array":
        return array_of(json.dumps(value))
    members = {key: _decoded(item, types, array_of) for key, item in value.items()}
    return members if name is None else types[name](**members)


@contextmanager
def refusing_invalid(path: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # an invalid header can cause any kind of error
        reason = ascii(str(error))[1:-1][:200]
        cause = f"this model is not valid ({type(error).__name__}: {reason})"
        raise InputError(path, None, cause, "Train it again") from error


def _kind_of(data: bytes) -> str | None:
    match = _TOP_RECORD.match(data, _PREAMBLE.size)
    kind = match and current_name(match[1].decode(), _PREAMBLE.unpack_from(data)[1])
    return kind if kind and kind in _KINDS else None


def _array(data: bytes, header_end: int, description: str) -> Array:
    """The array that an entry of the header describes, in JSON."""
    entry = json.loads(description)
    dtype, shape, offset = entry["dtype"], entry["shape"], entry["at"]
    start = header_end + offset
    if dtype not in _DTYPES or offset < 0 or start % _ALIGNMENT or min(shape) < 0:
        raise ValueError("bad array")
    for name, decompressor in _DECOMPRESSORS.items():
        if name in entry:
            size = math.prod(shape) * np.dtype(dtype).itemsize
            compressed = memoryview(data)[start : start + entry[name]]
            unpacked = decompressor().decompress(compressed, max_length=size + 1)
            return np.frombuffer(unpacked, dtype).reshape(shape)
    return np.frombuffer(data, dtype, count=math.prod(shape), offset=start).reshape(shape)


def _check_preamble(data: bytes, path: str) -> tuple[int, int]:
    """Checks the file's size and checksum, and returns its version and where its header ends."""

    def refuse(cause: str, remedy: str) -> InputError:
        return InputError(str(path), None, cause, remedy)

    preamble = data[: _PREAMBLE.size]
    if not preamble.startswith(MAGIC):
        raise refuse("this is not an mstlink model", _GIVE_A_MODEL)
    if len(preamble) < _PREAMBLE.size:
        raise refuse("this model is cut short", "Copy it again")
    _, version, checksum, header_size, size = _PREAMBLE.unpack(preamble)
    if not 1 <= version <= VERSION:
        cause = f"this model has format version {version}, and this mstlink reads 1 to {VERSION}"
        raise refuse(cause, "Upgrade mstlink")
    if len(data) < size:
        raise refuse(f"this model is cut short: {len(data):,} of {size:,} bytes", "Copy it again")
    if len(data) > size or zlib.crc32(memoryview(data)[_PREAMBLE.size :]) != checksum:
        raise refuse("this model is damaged: its checksum is wrong", "Copy or train it again")
    return version, _PREAMBLE.size + header_size
