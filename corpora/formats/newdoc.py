"""The `# newdoc id` comments that name documents, and the document that each sentence is in."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.rows import Rows

# The line end before it is checked apart, since a pattern that starts with it is far slower.
_NEWDOC = re.compile(rb"#(?<![^\n]#) *newdoc(?:[ _]+id *=(.*)|[ \t]*)$", re.MULTILINE)
_SHARD_NAME = re.compile(r"[0-9]{6}-([1-9][0-9]*-\w*\..*)")


def heading_of(doc_id: str) -> str:
    """The comment that opens a document, which may have no name."""
    doc_id = " ".join(doc_id.split())
    return f"# newdoc id = {doc_id}\n" if doc_id else "# newdoc\n"


def doc_ids_of(rows: Rows, known: Mapping[int, str | None]) -> list[str | None]:
    """Each sentence's document. `known` has those of some sentences, unless a comment differs."""
    comments = list(_comments(rows.text))
    places = [comment.start() for comment in comments]
    sentences = np.searchsorted(rows.text_bounds, places, "right") - 1
    changes = {**known, **dict(zip(sentences.tolist(), map(_id_in, comments), strict=True))}
    doc_ids = []
    doc_id = None
    for sentence in range(len(rows.bounds) - 1):
        doc_id = changes.get(sentence, doc_id)
        doc_ids.append(doc_id)
    return doc_ids


def with_open_documents(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Tells each chunk of a treebank which document the earlier ones left open.

    A document ends with its file, unless the next file is a shard of the same input.
    """
    doc_id = path = None
    for chunk in chunks:
        if path is not None and path != chunk.path and _input_of(path) != _input_of(chunk.path):
            doc_id = None
        path = chunk.path
        if chunk.format.by_lines:
            yield chunk
            continue
        yield replace(chunk, doc_id=doc_id)
        for comment in _comments(chunk.data):
            doc_id = _id_in(comment)


def _comments(text: bytes) -> Iterable[re.Match[bytes]]:
    return _NEWDOC.finditer(text) if b"newdoc" in text else ()


def _id_in(comment: re.Match[bytes]) -> str | None:
    return (comment[1] or b"").decode(errors="replace").strip() or None


def _input_of(path: str) -> Path:
    """Equal for the shards of one input."""
    file = Path(path)
    shard = _SHARD_NAME.fullmatch(file.name)
    return file.with_name(shard[1]) if shard else file
