"""Passes over bad documents: sentences of a treebank, paragraphs of text, or lines of JSON."""

import re
from collections.abc import Callable
from typing import TypeVar

from mstlink.corpora.errors import InputError, UnfitInputError
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.io.lines import check_text

Result = TypeVar("Result")
_LINE = re.compile(rb"[^\n]*\n")
_SENTENCE = re.compile(rb"(?:[ \t\r]*+[^\n]++\n)++")


def each_good(
    work: Callable[[Chunk], Result], chunk: Chunk
) -> tuple[list[Result], list[InputError]]:
    """`work` on a chunk or, if its options allow, on the stretches between its bad documents."""
    if not chunk.options.skip_bad:
        return [work(chunk)], []
    results, errors, left = [], [chunk.fault] if chunk.fault else [], [chunk]
    while left:
        piece = left.pop()
        try:
            check_text(piece.data, piece.path, piece.first_line, piece.format.running_text)
            results += [work(piece)] if piece.data.strip() else []
        except UnfitInputError:
            raise
        except InputError as error:
            errors.append(error)
            left += _around(piece, error)[::-1]
    return results, sorted(errors, key=lambda error: error.line or 0)


def _around(chunk: Chunk, error: InputError) -> list[Chunk]:
    """What comes before the document with the error, and what comes after it."""
    line, end = chunk.first_line, 0
    for found in (_LINE if chunk.format.by_lines else _SENTENCE).finditer(chunk.data):
        passed, end = chunk.data[end : found.end()], found.end()
        line += chunk.lines_in(passed)
        if line > (error.line or line):
            return [chunk.cut(found.start())[0], chunk.cut(end)[1]]
    raise error
