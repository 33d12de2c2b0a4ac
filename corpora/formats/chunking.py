"""Cuts an input into chunks of whole sentences or paragraphs, for threads to work on separately."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from mstlink.corpora.errors import InputError, StorageError
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.registry import FORMATS, ReadOptions, detect_format
from mstlink.corpora.formats.text import TEXT, newlines_of, paragraph_lines
from mstlink.corpora.io.files import Source, name_of
from mstlink.corpora.io.lines import (
    MAX_LINE_BYTES,
    count_characters,
    count_lines,
    read_blocks,
    sample_of,
)

_TEXT_BYTES = 1 << 16
_UP_TO_LAST_BLANK_LINE = re.compile(rb".*\n[ \t]*\n", re.DOTALL)


def read_chunks(
    source: Source,
    options: ReadOptions,
    *,
    input_number: int = 1,
    first_line: int = 1,
    first_character: int = 0,
) -> Iterator[Chunk]:
    """Streams a file, or a part of one that begins at the given line and character."""
    start = Chunk(
        b"",
        TEXT,
        path=name_of(source),
        first_line=first_line,
        first_character=first_character,
        input_number=input_number,
        options=options,
    )
    try:
        yield from _chunks(source, options.format, start)
    except InputError as error:
        if not options.skip_bad or isinstance(error, StorageError):
            raise
        cause = f"{error.cause}, so the rest of this file cannot be read"
        yield replace(start, fault=InputError(error.path, error.line, cause, error.remedy))


def _chunks(source: Source, format_name: str, start: Chunk) -> Iterator[Chunk]:
    options = start.options
    character = start.first_character
    blocks = read_blocks(source, options.encoding, start.first_line, check=not options.skip_bad)
    for first in blocks:
        if first[1].strip():
            break
        character += len(first[1])
    else:
        return
    start = _with_detected_format(start, format_name, first[1])
    blocks = chain([first], blocks)
    if not start.ends_at_any_line:
        blocks = _up_to_blank_lines(blocks, start.path)
    for line, data in blocks:
        chunk = replace(start, data=data, first_line=line)
        if chunk.format.running_text:
            paragraphs = paragraph_lines(data, chunk.options.newlines)
            chunk = replace(chunk, data=paragraphs, first_character=character)
            character += count_characters(data)
        if chunk.format.by_lines:
            yield from split_chunk(chunk)
        else:
            yield chunk


def _with_detected_format(start: Chunk, format_name: str, block: bytes) -> Chunk:
    """Detects from the input's first block the format and newlines, if they are `auto`."""
    format = detect_format(sample_of(block)) if format_name == "auto" else FORMATS[format_name]
    options = start.options
    if format.running_text:
        options = replace(options, newlines=newlines_of(block, options.newlines))
    return replace(start, format=format, options=options)


def split_chunk(chunk: Chunk) -> Iterator[Chunk]:
    """Splits a chunk of text, which has ten times a treebank's words, to fit the CPU cache."""
    data = chunk.data
    start = 0
    while start < len(data):
        end = data.find(b"\n", start + _TEXT_BYTES) + 1 or len(data)
        front, chunk = replace(chunk, data=data[start:end]).cut(end - start)
        yield front
        start = end


def _up_to_blank_lines(
    blocks: Iterator[tuple[int, bytes]], path: str
) -> Iterator[tuple[int, bytes]]:
    rest = b""
    line = 1
    for block_line, block in blocks:
        if not rest:
            line = block_line
        data = rest + block
        match = _UP_TO_LAST_BLANK_LINE.match(data, max(len(rest) - 1, 0))
        if match:
            whole, rest = data[: match.end()], data[match.end() :]
            yield line, whole
            line += count_lines(whole)
        else:
            rest = data
        if len(rest) > MAX_LINE_BYTES:
            cause = f"no blank line comes in the next {MAX_LINE_BYTES >> 20} MB"
            raise InputError(path, line, cause, "End each sentence or paragraph with one")
    if rest:
        yield line, rest
