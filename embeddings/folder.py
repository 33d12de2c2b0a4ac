"""A links folder, of plain files: see docs/formats.md."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from mstlink.corpora.arrays import Floats
from mstlink.corpora.errors import InputError
from mstlink.corpora.io.files import PathLike
from mstlink.embeddings.pairs import LISTS, Counts
from mstlink.embeddings.tsv import BITS, NUMBER, TEXT, read_columns, write_rows

VERSION = 1
_COUNTS = {"head": TEXT, "dependent": TEXT, "count": NUMBER, "rightward": NUMBER}
_BACKOFFS = ("by_head", "by_dependent")
_REBUILD = "Give a folder made by `mstlink build-link-embeddings`"


class Contents(Protocol):
    """What a folder keeps of a `Links`, besides the counts of the links themselves."""

    @property
    def bits(self) -> list[str]: ...
    @property
    def vectors(self) -> Floats: ...
    @property
    def about(self) -> Mapping[str, Any]: ...
    def __len__(self) -> int: ...


def write_folder(links: Contents, folder: Path) -> None:
    _write_counts(folder / "links.tsv", links, bits=links.bits)
    for name in _BACKOFFS:
        _write_counts(folder / f"{name}.tsv", getattr(links, name))
    np.save(folder / "vectors.npy", links.vectors)
    metadata = {"format_version": VERSION, **links.about, "links": len(links)}
    (folder / "links.json").write_text(json.dumps(metadata, indent=2) + "\n", "utf-8")


def read_folder(path: PathLike) -> dict[str, Any]:
    """The fields of a `Links`."""
    folder = Path(path)
    metadata = _read_metadata(folder / "links.json")
    *lists, bits = _read_counts(folder / "links.tsv", bits=BITS)
    try:
        vectors = np.load(folder / "vectors.npy", mmap_mode="r")
    except (OSError, ValueError, EOFError) as error:
        cause = f"the vectors cannot be read ({error})"
        raise InputError(str(folder / "vectors.npy"), None, cause, _REBUILD) from error
    if not bits or vectors.ndim != 2 or not len(bits) == len(vectors) == metadata.get("links"):
        cause = f"links.tsv has {len(bits):,} links, which the other files do not match"
        raise InputError(str(path), None, cause, _REBUILD)
    fields: dict[str, Any] = dict(zip(LISTS, lists, strict=True))
    fields |= {name: Counts(*_read_counts(folder / f"{name}.tsv")) for name in _BACKOFFS}
    return fields | {"bits": bits, "vectors": vectors, "about": metadata}


def _write_counts(path: Path, counts: object, **extra_columns: list[str]) -> None:
    with path.open("wb") as stream:
        stream.write(("\t".join([*_COUNTS, *extra_columns]) + "\n").encode())
        write_rows(stream, *(getattr(counts, name) for name in LISTS), *extra_columns.values())


def _read_counts(path: Path, **extra_columns: str) -> list[list[Any]]:
    heads, dependents, counts, rightward, *rest = read_columns(
        path, _COUNTS | extra_columns, _REBUILD
    )
    return [heads, dependents, list(map(int, counts)), list(map(int, rightward)), *rest]


def _read_metadata(path: Path) -> dict[str, Any]:
    try:
        metadata: dict[str, Any] = json.loads(path.read_bytes())
        version = metadata.pop("format_version")
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"this is not a links folder: {path.name} is missing or damaged"
        raise InputError(str(path.parent), None, cause, _REBUILD) from error
    if version != VERSION:
        cause = f"these links have format version {version}, and this mstlink reads {VERSION}"
        raise InputError(str(path), None, cause, "Upgrade mstlink")
    return metadata
