"""A links folder, of plain files: see docs/formats.md."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import numpy as np

from mstlink.corpora.arrays import Floats
from mstlink.corpora.errors import InputError
from mstlink.corpora.files import PathLike, Source, open_output
from mstlink.embeddings.pairs import Counts
from mstlink.embeddings.tsv import BITS, NUMBER, TEXT, read_columns, write_rows
from mstlink.embeddings.word2vec import write_vectors

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

VERSION = 1
_COUNTS = {"head": TEXT, "dependent": TEXT, "count": NUMBER, "rightward": NUMBER}
_LISTS = ("heads", "dependents", "counts", "rightward")
_BACKOFFS = ("by_head", "by_dependent")
_RESERVED = re.compile(r"[%_\s]")
_REBUILD = "Give a folder made by `mstlink build-link-embeddings`"


@dataclass(frozen=True, eq=False, repr=False)
class Links(Counts):
    """Link i joins `heads[i]` to `dependents[i]`. The commonest come first."""

    bits: list[str]
    vectors: Floats
    by_head: Counts  # back-off links from a form to a tag
    by_dependent: Counts  # and from a tag to a form
    about: Mapping[str, Any]

    def commonest(self, most: int | None) -> Links:
        """The first `most` links, and as many of each kind of back-off link."""

        def cut(record: object, *others: str) -> dict[str, Any]:
            return {name: getattr(record, name)[:most] for name in (*_LISTS, *others)}

        by_head, by_dependent = Counts(**cut(self.by_head)), Counts(**cut(self.by_dependent))
        return replace(
            self, **cut(self, "bits", "vectors"), by_head=by_head, by_dependent=by_dependent
        )

    def keys(self) -> list[str]:
        """`head_dependent`, with any `%`, `_` or white space in a form percent-encoded."""
        pairs = zip(self.heads, self.dependents, strict=True)
        return [f"{_escaped(head)}_{_escaped(dependent)}" for head, dependent in pairs]

    def to_keyed_vectors(self) -> KeyedVectors:
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.vectors.shape[1])
        keyed.add_vectors(self.keys(), np.asarray(self.vectors))
        return keyed

    def export(self, destination: Source) -> None:
        """Writes the vectors in word2vec's text format."""
        with open_output(destination) as stream:
            write_vectors(stream, self.keys(), self.vectors)

    def write(self, folder: Path) -> None:
        _write_counts(folder / "links.tsv", self, bits=self.bits)
        for name in _BACKOFFS:
            _write_counts(folder / f"{name}.tsv", getattr(self, name))
        np.save(folder / "vectors.npy", self.vectors)
        about = {"format_version": VERSION, **self.about, "links": len(self)}
        (folder / "links.json").write_text(json.dumps(about, indent=2) + "\n", "utf-8")

    @classmethod
    def load(cls, path: PathLike) -> Links:
        folder = Path(path)
        about = _read_about(folder / "links.json")
        heads, dependents, counts, rightward, bits = _read_counts(folder / "links.tsv", bits=BITS)
        try:
            vectors = np.load(folder / "vectors.npy", mmap_mode="r")
        except (OSError, ValueError, EOFError) as error:
            cause = f"the vectors cannot be read ({error})"
            raise InputError(str(folder / "vectors.npy"), None, cause, _REBUILD) from error
        if not heads or vectors.ndim != 2 or not len(heads) == len(vectors) == about.get("links"):
            cause = f"links.tsv has {len(heads):,} links, which the other files do not match"
            raise InputError(str(path), None, cause, _REBUILD)
        by_head, by_dependent = (
            Counts(*_read_counts(folder / f"{name}.tsv")) for name in _BACKOFFS
        )
        return cls(
            heads, dependents, counts, rightward, bits, vectors, by_head, by_dependent, about
        )


def _escaped(form: str) -> str:
    return _RESERVED.sub(lambda found: "%5F" if found[0] == "_" else quote(found[0]), form)


def _write_counts(path: Path, counts: Counts, **more: list[str]) -> None:
    with path.open("wb") as stream:
        stream.write(("\t".join([*_COUNTS, *more]) + "\n").encode())
        write_rows(stream, *(getattr(counts, name) for name in _LISTS), *more.values())


def _read_counts(path: Path, **more: str) -> list[list[Any]]:
    heads, dependents, counts, rightward, *rest = read_columns(path, _COUNTS | more, _REBUILD)
    return [heads, dependents, list(map(int, counts)), list(map(int, rightward)), *rest]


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
