"""A links folder: links.json, links.tsv and vectors.npy. See docs/formats.md."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mstlink.corpora.arrays import Floats
from mstlink.corpora.errors import InputError
from mstlink.corpora.files import PathLike, read_blocks

VERSION = 1
_COLUMNS = ("head", "dependent", "count", "bits")
_LISTS = ("heads", "dependents", "counts", "bits", "vectors")
_REBUILD = "Give a folder made by `mstlink build-link-embeddings`"


@dataclass(frozen=True, eq=False, repr=False)
class Links:
    """Link i joins `heads[i]` to `dependents[i]`. The commonest come first."""

    heads: list[str]
    dependents: list[str]
    counts: list[int]
    bits: list[str]
    vectors: Floats
    about: Mapping[str, Any]

    def __len__(self) -> int:
        return len(self.heads)

    def commonest(self, most: int | None) -> Links:
        lists = {name: getattr(self, name)[:most] for name in _LISTS}
        return replace(self, **lists)

    def write(self, folder: Path) -> None:
        rows = zip(self.heads, self.dependents, map(str, self.counts), self.bits, strict=True)
        with (folder / "links.tsv").open("w", encoding="utf-8", newline="\n") as stream:
            stream.write("\t".join(_COLUMNS) + "\n")
            stream.writelines("\t".join(row) + "\n" for row in rows)
        np.save(folder / "vectors.npy", self.vectors)
        about = {"format_version": VERSION, **self.about, "links": len(self)}
        (folder / "links.json").write_text(json.dumps(about, indent=2) + "\n", "utf-8")

    @classmethod
    def load(cls, path: PathLike) -> Links:
        folder = Path(path)
        about = _read_about(folder / "links.json")
        rows = list(_read_rows(folder / "links.tsv"))
        try:
            vectors = np.load(folder / "vectors.npy", mmap_mode="r")
        except (OSError, ValueError, EOFError) as error:
            cause = f"the vectors cannot be read ({error})"
            raise InputError(str(folder / "vectors.npy"), None, cause, _REBUILD) from error
        if not rows or vectors.ndim != 2 or not len(rows) == len(vectors) == about.get("links"):
            cause = f"links.tsv has {len(rows):,} links, which the other files do not match"
            raise InputError(str(path), None, cause, _REBUILD)
        heads, dependents, counts, bits = map(list, zip(*rows, strict=True))
        return cls(heads, dependents, list(map(int, counts)), bits, vectors, about)


def _read_about(path: Path) -> dict[str, Any]:
    try:
        about: dict[str, Any] = json.loads(path.read_bytes())
        version = about.pop("format_version")
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"this is not a links folder: {path.name} is missing or damaged"
        raise InputError(str(path.parent), None, cause, _REBUILD) from error
    if version != VERSION:
        cause = f"these links have format version {version}, and this mstlink reads {VERSION}"
        raise InputError(str(path), None, cause, "Upgrade mstlink")
    return about


def _read_rows(path: Path) -> Iterator[list[str]]:
    for first_line, block in read_blocks(path):
        for line, text in enumerate(block.decode().split("\n"), first_line):
            row = text.rstrip(" \t").split("\t")
            if len(row) == len(_COLUMNS) and row[2].isdecimal() and not row[3].strip("01"):
                yield row
            elif text.strip() and tuple(row) != _COLUMNS:
                cause = "this is not a head, a dependent, a count and bits, separated by tabs"
                raise InputError(str(path), line, cause, _REBUILD)
