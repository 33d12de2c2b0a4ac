"""A links folder, of plain files: see docs/links.md."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np

from mstlink.corpora.arrays import Array, Floats
from mstlink.corpora.errors import InputError
from mstlink.corpora.io.files import PathLike
from mstlink.corpora.io.outputs import atomic_file, atomic_folder
from mstlink.embeddings.composed.vectors import ComposedVectors
from mstlink.embeddings.composed.vocabulary import RowVocabulary
from mstlink.embeddings.npy import checksum_of, read_array, write_array
from mstlink.embeddings.pairs import LISTS, Counts
from mstlink.embeddings.tsv import BITS, NUMBER, TEXT, read_columns, write_rows

Table: TypeAlias = Mapping[str, Sequence[Any]]  # the columns of a .tsv file, by name

VERSION = 2
_METADATA = "links.json"
_VERSION_1_FILES = ("links.tsv", "by_head.tsv", "by_dependent.tsv", "vectors.npy")
_FILES = (*_VERSION_1_FILES, "composed.tsv", "composed.npy")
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
    @property
    def composed(self) -> ComposedVectors | None: ...
    def __len__(self) -> int: ...


def check_replaceable(path: PathLike) -> None:
    """Refuses a folder in which writing links would replace a file that mstlink did not make."""
    try:
        made = [_METADATA, *(_read_metadata(Path(path))["contents"] or _VERSION_1_FILES)]
    except InputError:
        made = []
    for name in (_METADATA, *_FILES):
        if name not in made and os.path.lexists(Path(path, name)):
            cause = "this file would be replaced, and it is not part of a links folder"
            raise InputError(
                str(Path(path, name)), None, cause, "Move it, or choose another folder"
            )


def write_folder(links: Contents, path: PathLike) -> None:
    """Nothing in the folder changes until all the new files are whole."""
    files: dict[str, Table | Array] = {
        "links.tsv": _columns_of(links) | ({"bits": links.bits} if links.bits else {}),
        **{f"{name}.tsv": _columns_of(getattr(links, name)) for name in _BACKOFFS},
        "vectors.npy": links.vectors,
    }
    if links.composed:
        words = links.composed.vocabulary
        files["composed.tsv"] = {"word": words.forms, "count": words.counts}
        files["composed.npy"] = links.composed.table()
    metadata = {"format_version": VERSION, **links.about, "links": len(links)}
    metadata["contents"] = {name: _summary(content) for name, content in files.items()}
    with atomic_folder(path) as scratch:
        for name, content in files.items():
            _write_file(scratch / name, content)
        # This goes first. After a stop, it shows which files are mstlink's and which are stale.
        with atomic_file(Path(path, _METADATA)) as stream:
            stream.write((json.dumps(metadata, indent=2) + "\n").encode())


def read_folder(path: PathLike) -> dict[str, Any]:
    """The fields of a `Links`."""
    folder = Path(path)
    metadata = _read_metadata(folder)
    contents = metadata.pop("contents")
    reader = _Reader(folder, contents)
    vectors = reader.array("vectors.npy")
    table = reader.table("links.tsv", _COUNTS | ({"bits": BITS} if vectors.size else {}))
    size = len(table["head"])
    if vectors.ndim != 2 or not size == len(vectors) == metadata["links"]:
        cause = f"links.tsv has {size:,} links, which the other files do not match"
        raise InputError(str(path), None, cause, _REBUILD)
    fields: dict[str, Any] = _counts_in(table)
    for name in _BACKOFFS:
        fields[name] = Counts(**_counts_in(reader.table(f"{name}.tsv", _COUNTS)))
    if contents and "composed.npy" in contents:
        fields["composed"] = _read_composed(reader)
    return fields | {"bits": table.get("bits", []), "vectors": vectors, "about": metadata}


def has_composed(path: PathLike) -> bool:
    """Whether a folder has composed vectors, found without reading them."""
    return "composed.npy" in (_read_metadata(Path(path))["contents"] or ())


def _read_composed(reader: _Reader) -> ComposedVectors:
    table = reader.table("composed.tsv", {"word": TEXT, "count": NUMBER})
    counts = list(map(int, table["count"]))
    words = RowVocabulary(list(table["word"]), counts, first_word=counts.count(0))
    return ComposedVectors.of(words, np.array(reader.array("composed.npy")))


class _Reader:
    """Checks each file against its summary. Folders of format version 1 have no summaries."""

    def __init__(self, folder: Path, summaries: Mapping[str, Any] | None) -> None:
        self._folder = folder
        self._summaries = summaries

    def table(self, name: str, patterns: Mapping[str, str]) -> Table:
        path = self._folder / name
        columns = read_columns(path, patterns, _REBUILD)
        if not columns[0]:
            raise InputError(str(path), None, "this file has no rows", _REBUILD)
        table = dict(zip(patterns, columns, strict=True))
        self._check(name, table)
        return table

    def array(self, name: str) -> Array:
        array = read_array(self._folder / name, _REBUILD, mapped=False)
        self._check(name, array)
        return array

    def _check(self, name: str, content: Table | Array) -> None:
        if self._summaries is None:
            return
        summary, recorded = _summary(content), self._summaries.get(name, {})
        if summary == recorded:
            return
        cause = f"this file has changed: its checksum is not the one in {_METADATA}"
        if summary["rows"] != recorded.get("rows"):
            cause = f"its {summary['rows']:,} rows do not match the number in {_METADATA}"
        raise InputError(str(self._folder / name), None, cause, "Copy the folder or build it again")


def _summary(content: Table | Array) -> dict[str, int]:
    """A table's checksum is of its values, so it survives other line ends or another encoding."""
    if isinstance(content, np.ndarray):
        return {"rows": len(content), "crc32": checksum_of(content)}
    checksum = 0
    for column in content.values():
        for start in range(0, len(column), 1 << 16):
            values = map(str, column[start : start + (1 << 16)])
            checksum = zlib.crc32(("\n".join(values) + "\n").encode(), checksum)
    return {"rows": len(column), "crc32": checksum}


def _write_file(path: Path, content: Table | Array) -> None:
    if isinstance(content, np.ndarray):
        write_array(path, content)
        return
    with atomic_file(path) as stream:
        stream.write(("\t".join(content) + "\n").encode())
        write_rows(stream, *content.values())


def _columns_of(counts: object) -> dict[str, Sequence[Any]]:
    return {column: getattr(counts, name) for column, name in zip(_COUNTS, LISTS, strict=True)}


def _counts_in(table: Table) -> dict[str, Any]:
    """The fields of a `Counts`."""
    return {
        "heads": table["head"],
        "dependents": table["dependent"],
        "counts": list(map(int, table["count"])),
        "rightward": list(map(int, table["rightward"])),
    }


def _read_metadata(folder: Path) -> dict[str, Any]:
    """Its `contents` has a summary of each file, or is None in format version 1."""
    path = folder / _METADATA
    try:
        metadata: dict[str, Any] = json.loads(path.read_bytes())
        version = metadata.pop("format_version")
        if version not in range(1, VERSION + 1):
            cause = f"these links have format version {version}, and this mstlink reads {VERSION}"
            raise InputError(str(path), None, cause, "Upgrade mstlink")
        metadata["links"] = int(metadata["links"])
        if version == 1:
            return metadata | {"contents": None}
        return metadata | {"contents": {n: dict(s) for n, s in metadata["contents"].items()}}
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"this is not a links folder: {path.name} is missing or damaged"
        raise InputError(str(folder), None, cause, _REBUILD) from error
