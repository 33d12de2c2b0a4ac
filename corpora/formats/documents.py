"""Text on its way to the tokenizer, from a plain file, a string or JSON Lines."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mstlink.corpora.arrays import Ints, bounds_of
from mstlink.corpora.column import Column
from mstlink.corpora.errors import InputError
from mstlink.corpora.formats.chunking import Chunk, ReadOptions, paragraph_lines
from mstlink.corpora.io.lines import check_text


@dataclass(frozen=True, eq=False)
class Documents:
    """Texts with a line for each paragraph, one after another."""

    chunk: Chunk
    text: bytes
    starts: Ints  # of each document, in bytes
    lines: Ints | None  # the line of the file that holds each whole document, if one does
    headings: list[str]  # the comments that open each

    @classmethod
    def of(cls, chunk: Chunk) -> Documents:
        if chunk.format == "text":
            return cls(chunk, chunk.data, np.zeros(1, np.int32), None, [""])
        rows = enumerate(chunk.data.split(b"\n"), chunk.first_line)
        numbered = [(line, row) for line, row in rows if row.strip()]
        found = [_document(replace(chunk, data=row, first_line=line)) for line, row in numbered]
        texts = [text for text, _ in found]
        starts = bounds_of(list(map(len, texts)))[:-1]
        lines = np.array([line for line, _ in numbered], np.int32)
        return cls(chunk, b"".join(texts), starts, lines, [heading for _, heading in found])

    def _owners(self, offsets: Ints) -> Any:
        return np.searchsorted(self.starts, offsets, "right") - 1

    def file_lines(self, offsets: Ints, text_lines: Ints) -> Ints:
        """The file's line for tokens at these bytes and on these lines of `text`."""
        if self.lines is None:
            return text_lines + self.chunk.first_line
        lines: Ints = self.lines[self._owners(offsets)]
        return lines

    def spans(self, starts: Ints, ends: Ints) -> Any:
        """A row for each token, with its start and end in characters of its own document."""
        tails = np.flatnonzero(np.frombuffer(self.text, np.uint8) >> 6 == 2)
        first, *spans = (at - np.searchsorted(tails, at) for at in (self.starts, starts, ends))
        origins = first[self._owners(starts)] - self.chunk.first_character
        return np.column_stack(spans) - origins[:, None]

    def sentence_headings(self, starts: Ints) -> Column:
        """For sentences that start at these bytes, the comments of any document that they open."""
        owners = self._owners(starts)
        return Column.of([*self.headings, ""])[np.where(np.diff(owners, prepend=-1), owners, -1)]


def text_chunk(text: str, place: Chunk) -> Chunk:
    """A string as a chunk of text, in which every character keeps its offset."""
    plain = text.replace("\ufeff", " ", text.startswith("\ufeff"))
    plain = plain.replace("\r\n", " \n").replace("\r", "\n")
    data = paragraph_lines(plain.encode(errors="surrogatepass"), place.options.newlines)
    check_text(data, place.path, place.first_line, wrapped=True)
    return replace(place, data=data + b"\n", format="text")


def _document(row: Chunk) -> tuple[bytes, str]:
    """The text and the heading of one line of JSON."""
    try:
        text, name = _fields(json.loads(row.data, strict=False), row.options)
        heading = f"# newdoc id = {name}\n" if (name := " ".join(name.split())) else "# newdoc\n"
        check_text(heading.encode(errors="surrogatepass"), row.path, None)
        return text_chunk(text, row).data, heading
    except (ValueError, RecursionError) as error:
        cause = f"this line is not JSON ({getattr(error, 'msg', 'it is too deep or too large')})"
        remedy = "Give one JSON object on each line"
    except LookupError as error:
        cause, remedy = error.args
    except InputError:
        cause = "this document is too long, or holds a NUL or half of a surrogate pair"
        remedy = "Mend or remove it"
    raise InputError(row.path, row.first_line, cause, remedy)


def _fields(document: Any, options: ReadOptions) -> tuple[str, str]:
    if not isinstance(document, dict):
        raise LookupError("this line is not a JSON object", "Give one object on each line")
    text, name = document.get(options.text_field), document.get(options.id_field or "id")
    known = ", ".join(repr(key[:30]) for key in list(document)[:8]) or "none"
    if not isinstance(text, str):
        cause = f"this document has no string named {options.text_field!r} (its fields: {known})"
        raise LookupError(cause, "Name the text's field with --text-field")
    if name is None and options.id_field:
        cause = f"this document has no {options.id_field!r} (its fields: {known})"
        raise LookupError(cause, "Name the id's field with --id-field")
    return text, name if isinstance(name, str) else "" if name is None else json.dumps(name)
