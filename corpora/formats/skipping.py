"""Skips bad documents: sentences of a treebank, paragraphs of text, or lines of JSON."""

import re
from collections.abc import Callable
from typing import TypeVar

from mstlink.corpora.errors import InputError, UnfitInputError
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.io.lines import check_text

Result = TypeVar("Result")
_LINE = re.compile(rb"[^\n]*\n")
_SENTENCE = re.compile(rb"(?:[ \t\r]*+[^\n]++\n)++")


def map_skipping_bad(
    work: Callable[[Chunk], Result], chunk: Chunk
) -> tuple[list[Result], list[InputError]]:
    """Runs `work` on a chunk or, with `skip_bad`, on the parts between its bad documents."""
    if not chunk.options.skip_bad:
        return [work(chunk)], []
    results = []
    errors = [chunk.fault] if chunk.fault else []
    pending = [chunk]
    while pending:
        part = pending.pop()
        try:
            check_text(part.data, part.path, part.first_line, part.format.running_text)
            if part.data.strip():
                results.append(work(part))
        except UnfitInputError:
            raise
        except InputError as error:
            errors.append(error)
            pending += _around(part, error)[::-1]
    return results, sorted(errors, key=lambda error: error.line or 0)


def _around(chunk: Chunk, error: InputError) -> list[Chunk]:
    """What comes before the document with the error, and what comes after it."""
    line = chunk.first_line
    end = 0
    for document in (_LINE if chunk.format.by_lines else _SENTENCE).finditer(chunk.data):
        line += chunk.lines_in(chunk.data[end : document.end()])
        end = document.end()
        if line > (error.line or line):
            return [chunk.cut(document.start())[0], chunk.cut(end)[1]]
    raise error
