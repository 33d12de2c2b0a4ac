"""Cuts an input into pieces of whole sentences or paragraphs, which threads can take apart."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from mstlink.corpora.errors import InputError
from mstlink.corpora.formats.registry import FORMATS, LINE_FORMATS, detect_format, is_wrapped
from mstlink.corpora.io.files import Source, name_of
from mstlink.corpora.io.lines import MAX_LINE_BYTES, count_characters, count_lines, read_blocks
from mstlink.corpora.options import check_choice

NEWLINES = ("auto", "break", "space")
_SAMPLE_BYTES = 1 << 16
_TEXT_BYTES = 1 << 16
_UP_TO_LAST_BLANK_LINE = re.compile(rb".*\n[ \t]*\n", re.DOTALL)
_LINE_WRAP = re.compile(rb"(?<=\S)([ \t]*)\n(?=[ \t]*\S)")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    format: str = "auto"
    encoding: str | None = None
    newlines: str = "auto"  # whether a line end in text is a `break` or a `space`
    text_field: str = "text"
    id_field: str | None = None  # by default `id`, which a document is then free to lack
    skip_bad: bool = False

    def __post_init__(self) -> None:
        check_choice("format", self.format, ("auto", *FORMATS))
        check_choice("newlines", self.newlines, NEWLINES)

    @property
    def by_line(self) -> bool:
        """Whether any line end may cut the input, and not only a blank line."""
        return self.format in LINE_FORMATS and (self.format, self.newlines) != ("text", "space")


@dataclass(frozen=True)
class Chunk:
    """Whole sentences of a table, or whole paragraphs or documents, one to a line."""

    data: bytes = b""
    format: str = "text"
    path: str = "<text>"
    first_line: int = 1
    first_character: int = 0  # kept only for text
    input_number: int = 1
    options: ReadOptions = ReadOptions()
    weight: int = 0  # how many of the input's bytes it stands for, to show progress
    fault: InputError | None = None  # what ended the input early, when bad input is skipped

    def cut(self, at: int) -> tuple["Chunk", "Chunk"]:
        before, after = self.data[:at], self.data[at:]
        line, character = self.first_line + count_lines(before), self.first_character
        if self.format == "text":
            line, character = line + before.count(b"\v"), character + count_characters(before)
        rest = replace(self, data=after, first_line=line, first_character=character)
        return replace(self, data=before), rest


def read_chunks(source: Source, start: Chunk | None = None) -> Iterator[Chunk]:
    """Streams a file. `start` gives the options, and the place at which the stream begins."""
    start = replace(start or Chunk(), path=name_of(source))
    try:
        yield from _chunks(source, start)
    except InputError as error:
        if not start.options.skip_bad:
            raise
        cause = f"{error.cause}, so the rest of this file cannot be read"
        yield replace(start, fault=InputError(error.path, error.line, cause, error.remedy))


def _chunks(source: Source, start: Chunk) -> Iterator[Chunk]:
    options, character = start.options, start.first_character
    blocks = read_blocks(source, options.encoding, start.first_line, not options.skip_bad)
    for first in blocks:
        if first[1].strip():
            break
        character += len(first[1])
    else:
        return
    options, blocks = _settled(options, first[1]), chain([first], blocks)
    start = replace(start, format=options.format, options=options)
    for line, data in blocks if options.by_line else _up_to_blank_lines(blocks, start.path):
        if options.format == "text":
            data = paragraph_lines(data, options.newlines)
        chunk = replace(start, data=data, first_line=line, first_character=character)
        character += count_characters(data) if options.format == "text" else 0
        yield from smaller(chunk) if options.format in LINE_FORMATS else [chunk]


def _settled(options: ReadOptions, block: bytes) -> ReadOptions:
    """The options, with what was left to `auto` told from the input's first block."""
    format = detect_format(_sample(block)) if options.format == "auto" else options.format
    newlines = _newlines_of(block, options.newlines) if format == "text" else options.newlines
    return replace(options, format=format, newlines=newlines)


def _sample(data: bytes) -> str:
    return data.lstrip()[:_SAMPLE_BYTES].decode(errors="ignore")


def _newlines_of(text: bytes, newlines: str) -> str:
    if newlines != "auto":
        return newlines
    return "space" if b"\n" in text and is_wrapped(_sample(text)) else "break"


def paragraph_lines(text: bytes, newlines: str) -> bytes:
    """The same length of text, with a line for each paragraph.

    A line end inside a paragraph becomes a vertical tab, which is a space to the tokenizer and
    still counts as a line.
    """
    text = text.replace(b"\v", b" ")
    return _LINE_WRAP.sub(b"\\1\v", text) if _newlines_of(text, newlines) == "space" else text


def smaller(chunk: Chunk) -> Iterator[Chunk]:
    """Text has ten times a table's words in a block, whose columns would crowd the cache."""
    data, start = chunk.data, 0
    while start < len(data):
        end = data.find(b"\n", start + _TEXT_BYTES) + 1 or len(data)
        piece, chunk = replace(chunk, data=data[start:end]).cut(end - start)
        yield piece
        start = end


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
