"""Cuts an input into pieces of whole sentences or paragraphs, which threads can take apart."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from mstlink.corpora.errors import InputError
from mstlink.corpora.files import MAX_LINE_BYTES, Source, count_lines, name_of, read_blocks
from mstlink.corpora.formats import FORMATS, detect_format, is_wrapped
from mstlink.corpora.options import check_choice

NEWLINES = ("auto", "break", "space")
_SAMPLE_BYTES = 1 << 16
_TEXT_BYTES = 1 << 16
_UP_TO_LAST_BLANK_LINE = re.compile(rb".*\n[ \t]*\n", re.DOTALL)
_LINE_WRAP = re.compile(rb"(?<=\S)([ \t]*)\n(?=[ \t]*\S)")


@dataclass(frozen=True)
class Chunk:
    """Whole sentences of a table, or whole paragraphs of text, one to a line."""

    data: bytes
    format: str
    path: str = "<text>"
    first_line: int = 1


def read_chunks(
    source: Source, format: str = "auto", encoding: str | None = None, newlines: str = "auto"
) -> Iterator[Chunk]:
    """Streams a file. `newlines` says whether a line end in text is a `break` or a `space`."""
    check_choice("format", format, ("auto", *FORMATS))
    check_choice("newlines", newlines, NEWLINES)
    blocks = read_blocks(source, encoding)
    first = next((block for block in blocks if block[1].strip()), None)
    if first is None:
        return
    sample = first[1].lstrip()[:_SAMPLE_BYTES].decode(errors="ignore")
    format = detect_format(sample) if format == "auto" else format
    path, blocks = name_of(source), chain([first], blocks)
    wrapped = format == "text" and (
        is_wrapped(sample) if newlines == "auto" else newlines == "space"
    )
    if wrapped or format not in ("text", "tokens"):
        blocks = _up_to_blank_lines(blocks, path)
    for line, data in blocks:
        # A vertical tab is a space to the tokenizer, and still counts as a line.
        chunk = Chunk(_LINE_WRAP.sub(b"\v", data) if wrapped else data, format, path, line)
        yield from _smaller(chunk) if format in ("text", "tokens") else [chunk]


def _smaller(chunk: Chunk) -> Iterator[Chunk]:
    """Text has ten times a table's words in a block, whose columns would crowd the cache."""
    start, line = 0, chunk.first_line
    while start < len(chunk.data):
        end = chunk.data.find(b"\n", start + _TEXT_BYTES) + 1 or len(chunk.data)
        yield replace(chunk, data=(data := chunk.data[start:end]), first_line=line)
        start, line = end, line + count_lines(data) + data.count(b"\v")


def _up_to_blank_lines(
    blocks: Iterator[tuple[int, bytes]], path: str
) -> Iterator[tuple[int, bytes]]:
    rest, line = b"", 1
    for block_line, block in blocks:
        line, data = line if rest else block_line, rest + block
        match = _UP_TO_LAST_BLANK_LINE.match(data, max(len(rest) - 1, 0))
        if match:
            yield line, (whole := data[: match.end()])
            rest = data[match.end() :]
            line += count_lines(whole)
        else:
            rest = data
        if len(rest) > MAX_LINE_BYTES:
            cause = f"no blank line comes in the next {MAX_LINE_BYTES >> 20} MB"
            raise InputError(path, line, cause, "End each sentence or paragraph with one")
    if rest:
        yield line, rest
