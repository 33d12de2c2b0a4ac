"""Tokenises a long text a piece at a time, so that memory does not grow with its length.

A piece is some whole paragraphs, or some sentences of a long paragraph. Those are read with the
text on each side of them, and so are cut as they would be in the whole.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from mstlink.corpora.arrays import Ints
from mstlink.corpora.column import Column
from mstlink.corpora.formats.documents import Documents
from mstlink.corpora.formats.spacing import is_blank, text_length

PIECE_BYTES = 1 << 16
_CONTEXT_BYTES = 1 << 13


class Tokens(NamedTuple):
    places: Ints  # a row of each token's start, end, line and paragraph
    bounds: Ints  # of the sentences
    forms: Column  # as typed, but for line ends inside them
    words: Column  # of each token, separated by tabs

    def first_sentences(self, count: int) -> Tokens:
        end = self.bounds[count]
        return Tokens(
            self.places[:end], self.bounds[: count + 1], self.forms[:end], self.words[:end]
        )


# From a text and a byte at which a sentence starts, to the tokens from there, counted from there.
Tokenize: TypeAlias = Callable[[bytes, int], Tokens]


def pieces_of(documents: Documents, tokenize: Tokenize) -> Iterator[tuple[Documents, Tokens]]:
    for index in range(len(documents.starts)):
        document = documents.one(index)
        part, rank = None, 1
        for start, end, tokens in _pieces(document.text, tokenize):
            part = replace(document.part(start, end, part), first_rank=rank)
            yield part, tokens
            # The next piece may start on the line on which this one ends.
            n_lines = part.text.count(b"\n", 0, -1) + part.text.count(b"\v")
            lines = tokens.places[tokens.bounds[:-1], 2]
            if part.lines is not None:  # the whole document is on one line of its file
                rank += len(lines)
            else:
                rank = (1 if n_lines else rank) + int(np.count_nonzero(lines == n_lines))


def _pieces(text: bytes, tokenize: Tokenize) -> Iterator[tuple[int, int, Tokens]]:
    """Blank lines go with the paragraph after them, or else with the last."""
    start, text_end = 0, text_length(text)
    while start < text_end:
        line, end = start, text.index(b"\n", start) + 1
        while is_blank(text[line:end].decode()):
            line, end = end, text.index(b"\n", end) + 1
        parts: Iterator[tuple[int, Tokens]]
        if end - line > PIECE_BYTES + _CONTEXT_BYTES:
            parts = _parts_of_paragraph(text[start:end], tokenize)
        else:
            end = max(end, text.rfind(b"\n", start, start + PIECE_BYTES) + 1)
            paragraphs = text[start : start + text_length(text[start:end])]
            parts = iter([(len(paragraphs), tokenize(paragraphs, 0))])
        for size, tokens in parts:
            yield start, start + size if start + size < text_end else len(text) - 1, tokens
            start += size


def _parts_of_paragraph(text: bytes, tokenize: Tokenize) -> Iterator[tuple[int, Tokens]]:
    """The size of each part, and its tokens."""
    start, size = 0, PIECE_BYTES
    while start + size + _CONTEXT_BYTES < len(text):
        left = _character_at(text, max(start - _CONTEXT_BYTES, 0))
        right = _character_at(text, start + size + _CONTEXT_BYTES)
        tokens = tokenize(text[left:right] + b"\n", start - left)
        sentence_starts = tokens.places[tokens.bounds[:-1], 0]
        count = int(np.searchsorted(sentence_starts, size)) - 1
        if count < 1:  # no sentence ends here, as where each line is one sentence
            size *= 2
            continue
        yield int(sentence_starts[count]), tokens.first_sentences(count)
        start, size = start + int(sentence_starts[count]), PIECE_BYTES
    left = _character_at(text, max(start - _CONTEXT_BYTES, 0))
    yield len(text) - start, tokenize(text[left:], start - left)


def _character_at(text: bytes, offset: int) -> int:
    """The start of the character that has this byte."""
    while text[offset] >> 6 == 2:
        offset -= 1
    return offset
