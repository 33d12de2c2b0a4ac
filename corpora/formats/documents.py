"""Text on its way to the tokenizer, from a plain file, a string or JSON Lines."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mstlink.corpora.arrays import Array, Ints
from mstlink.corpora.column import Column
from mstlink.corpora.formats.spacing import exact_spacing, plain_spacing


@dataclass(frozen=True, eq=False, kw_only=True)
class Documents:
    """Texts with a line for each paragraph, one after another."""

    text: bytes
    starts: Ints  # of each document, in bytes
    headings: list[str]  # the comments that open each
    lines: Ints | None = None  # the line of the file that holds each whole document, if one does
    first_line: int = 1  # where the text starts in its file, if it is one running text
    first_character: int = 0
    originals: list[bytes] | None = None  # each with its own white space, if that is recorded

    def _document_at(self, offsets: Ints) -> Ints:
        return self.starts[1:].searchsorted(offsets, "right").astype(np.int32)

    def file_lines(self, offsets: Ints, text_lines: Ints) -> Ints:
        """The file's line for tokens at these bytes and on these lines of `text`."""
        if self.lines is None:
            return text_lines + self.first_line
        lines: Ints = self.lines[self._document_at(offsets)]
        return lines

    def spans(self, starts: Ints, ends: Ints) -> Array:
        """A row for each token, with its start and end in characters of its document."""
        offsets = np.array([starts, ends, self.starts[self._document_at(starts)]], np.int64)
        if not self.text.isascii():
            continuation_bytes = np.flatnonzero(np.frombuffer(self.text, np.uint8) >> 6 == 2)
            offsets -= continuation_bytes.searchsorted(offsets)
        spans: Array = (offsets[:2] - offsets[2] + self.first_character).T
        return spans

    def spacing(self, tokens: Column, paragraphs: Ints) -> Column:
        """The MISC column for tokens of `text` that are in these paragraphs."""
        if self.originals is None:
            return plain_spacing(tokens)
        return exact_spacing(tokens, paragraphs, self._document_at(tokens.starts), self.originals)

    def sentence_headings(self, starts: Ints) -> Column:
        """For sentences that start at these bytes, the comments of any document that they open."""
        documents = self._document_at(starts)
        documents[1:][documents[1:] == documents[:-1]] = -1
        return Column.of([*self.headings, ""])[documents]
