"""Cuts an input into chunks of whole sentences or paragraphs, for threads to work on separately."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from mstlink.corpora.errors import InputError, StorageError, UnfitInputError
from mstlink.corpora.formats.format import TEXT_CHUNK_BYTES, Chunk
from mstlink.corpora.formats.guessing import checked_guess, guessed
from mstlink.corpora.formats.registry import FORMATS, ReadOptions
from mstlink.corpora.formats.spacing import original_length, text_length
from mstlink.corpora.formats.text import TEXT, paragraph_lines
from mstlink.corpora.io.files import Source, name_of
from mstlink.corpora.io.lines import (
    MAX_LINE_BYTES,
    SAMPLE_BYTES,
    count_characters,
    count_lines,
    read_blocks,
)
from mstlink.corpora.io.pipes import is_terminal

_UP_TO_LAST_BLANK_LINE = re.compile(rb".*\n[ \t]*\n", re.DOTALL)
_UNFINISHED_LINE = re.compile(r"[\w,][ \t]*\n\Z")


def read_chunks(
    source: Source,
    options: ReadOptions,
    *,
    input_number: int = 1,
    first_line: int = 1,
    first_character: int = 0,
    live: bool = False,
) -> Iterator[Chunk]:
    """Streams a file, or a part of one that begins at the given line and character.

    With `live`, a pipe that goes quiet gives its finished sentences, and then a pause.
    """
    start = Chunk(
        b"",
        TEXT,
        path=name_of(source),
        first_line=first_line,
        first_character=first_character,
        input_number=input_number,
        options=options,
    )
    if options.is_table:
        from mstlink.corpora.formats.tables.reading import table_chunks

        return table_chunks(source, replace(start, format=FORMATS[options.format]))
    line_ends: list[bytes] | None = [] if options.exact_text else None
    check = not options.skip_bad
    numbered = read_blocks(source, options.encoding, first_line, check, live, line_ends)
    head = _Head(start, options.format, typed=is_terminal(source))
    chunks = _all_chunks(head, (block for _, block in numbered))
    if line_ends is None:
        return chunks
    return ending_in_text(_with_line_ends(chunks, line_ends))


def _all_chunks(head: _Head, blocks: Iterator[bytes]) -> Iterator[Chunk]:
    start, options = head.start, head.start.options
    try:
        yield from head.read(blocks)
        if head.data.strip():
            rest = head.data[len(head.given) :]
            yield from _chunks(head.settled(), chain([rest], blocks))
    except InputError as error:
        if not options.skip_bad or isinstance(error, StorageError) or head.is_misread:
            raise
        yield replace(start, fault=error.ending_file())


@dataclass
class _Head:
    """The start of an input, from which its format is guessed.

    If a pipe pauses before the head is complete, its sentences are given out on an early guess.
    Should the whole head be read otherwise, the run fails: so timing never changes a tree.
    """

    start: Chunk
    format_name: str
    typed: bool  # at a terminal
    data: bytes = b""
    early_guess: Chunk | None = None
    given: bytes = b""  # the data of the chunks that were given out early
    is_misread: bool = False

    def read(self, blocks: Iterator[bytes]) -> Iterator[Chunk]:
        for block in blocks:
            self.data += block
            if not self.data.strip():
                if not self.start.options.exact_text:
                    self.start, self.data = _after(self.start, self.data), b""
            elif len(self.data.lstrip()) >= SAMPLE_BYTES:
                return
            elif not block:
                yield from self._early_chunks()

    def settled(self) -> Chunk:
        """The guess from the whole head, placed after what was given out early."""
        guess = checked_guess(self.start, self.format_name, self.data)
        self._check_agrees(guess)
        return _after(guess, self.data[: len(self.given)])

    def _early_chunks(self) -> Iterator[Chunk]:
        format_name = self.format_name
        if self.early_guess and self.early_guess.format is TEXT:
            format_name = TEXT.name  # a few lines that look tokenised do not end a conversation
        guess = guessed(self.start, format_name, self.data)
        end = _finished_length(guess, self.data)
        if end > len(self.given) and self._is_finished(guess):
            self._check_agrees(guess)
            if not self.early_guess:
                self.early_guess = guess = checked_guess(self.start, format_name, self.data)
            start = len(self.given)
            for part in _parts(
                replace(_after(guess, self.data[:start]), data=self.data[start:end])
            ):
                self.given += part.data
                yield part
            yield replace(guess, is_pause=True)

    def _is_finished(self, guess: Chunk) -> bool:
        """False if the last line may be wrapped, or be the top of a treebank's sentence."""
        is_guessed = self.format_name == "auto" or guess.format.running_text
        if self.typed or self.start.options.newlines != "auto" or not is_guessed:
            return True
        last_line = self.data[self.data.rfind(b"\n", 0, -1) + 1 :].decode(errors="ignore")
        is_open = "\t" in last_line.strip() or _UNFINISHED_LINE.search(last_line)
        return not (is_open and guess.ends_at_any_line)

    def _check_agrees(self, guess: Chunk) -> None:
        if not self.early_guess:
            return
        early, now = self.early_guess.format.name, guess.format.name
        if early != now:
            cause = f"its first lines came alone and were read as {early}, but it looks like {now}"
            remedy = f"Pass --format {now} or --format {early}"
        elif not _as_read(guess, self.data).startswith(self.given) or self._cuts_block(guess):
            cause = "its first lines were read before it was known whether they are wrapped"
            remedy = "Pass --newlines break or --newlines space"
        else:
            return
        self.is_misread = True
        raise UnfitInputError(guess.path, None, cause, remedy)

    def _cuts_block(self, guess: Chunk) -> bool:
        """Whether lines were given out apart from others that could change how they are wrapped."""
        last = self.given[self.given.rfind(b"\n", 0, -1) + 1 :]
        following = self.data[len(self.given) :].partition(b"\n")[0]
        return guess.options.newlines == "wrapped" and bool(last.strip() and following.strip())


def _chunks(start: Chunk, blocks: Iterable[bytes]) -> Iterator[Chunk]:
    """The chunks of the blocks, the first of which begins at `start`. An empty block is a pause."""
    rest = b""
    for block in blocks:
        data = rest + block
        end = _finished_length(start, data, max(len(rest) - 1, 0))
        whole, rest = data[:end], data[end:]
        if whole:
            yield from _parts(replace(start, data=whole))
            start = _after(start, whole)
        if not block:
            yield replace(start, is_pause=True)
        if len(rest) > MAX_LINE_BYTES:
            cause = f"no blank line comes in the next {MAX_LINE_BYTES >> 20} MB"
            remedy = "End each sentence or paragraph with one"
            raise InputError(start.path, start.first_line, cause, remedy)
    if rest:
        yield from _parts(replace(start, data=rest))


def _finished_length(start: Chunk, lines: bytes, searched: int = 0) -> int:
    """How much of these lines is whole sentences or paragraphs."""
    if start.ends_at_any_line:
        return len(lines)
    match = _UP_TO_LAST_BLANK_LINE.match(lines, searched)
    return match.end() if match else 0


def _after(start: Chunk, data: bytes) -> Chunk:
    """`start`, moved on past some lines."""
    characters = count_characters(data) if start.format.running_text else 0
    return replace(
        start,
        first_line=start.first_line + count_lines(data),
        first_character=start.first_character + characters,
    )


def _as_read(chunk: Chunk, lines: bytes) -> bytes:
    return paragraph_lines(lines, chunk.options) if chunk.format.running_text else lines


def _parts(chunk: Chunk) -> Iterable[Chunk]:
    original = chunk.data if chunk.options.exact_text and chunk.format.running_text else None
    chunk = replace(chunk, data=_as_read(chunk, chunk.data), original=original)
    return split_chunk(chunk) if chunk.format.by_lines else [chunk]


def split_chunk(chunk: Chunk) -> Iterator[Chunk]:
    """Splits a chunk of text to fit the CPU cache."""
    data, original = chunk.data, chunk.original
    chunk = replace(chunk, original=None)
    start = original_start = 0
    while start < len(data):
        end = data.find(b"\n", start + TEXT_CHUNK_BYTES) + 1 or len(data)
        front, chunk = replace(chunk, data=data[start:end]).cut(end - start)
        if original is not None:
            size = len(original)
            if end < len(data):
                size = original_length(front.data, original, original_start)
            front = replace(front, original=original[original_start : original_start + size])
            original_start += size
        yield front
        start = end


def _with_line_ends(chunks: Iterable[Chunk], line_ends: list[bytes]) -> Iterator[Chunk]:
    """Puts back into each original the line ends that the input had."""
    last = None
    for chunk in chunks:
        if chunk.original is not None:
            *lines, rest = chunk.original.split(b"\n")
            ends = line_ends[: len(lines)]
            del line_ends[: len(lines)]
            original = b"".join([*chain.from_iterable(zip(lines, ends, strict=True)), rest])
            last = chunk = replace(chunk, original=original)
        elif chunk.data:
            line_ends.clear()
        yield chunk
    if last and any(line_ends):  # a CR after the last LF
        yield replace(last, data=b"", original=b"".join(line_ends))


def ending_in_text(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Moves blank lines to the next chunk with a token, which records them; or else to the last.

    So each chunk waits for the next, though not through a pause.
    """
    held: list[Chunk] = []
    blank = None
    try:
        for chunk in chunks:
            if chunk.original is None:
                yield from held
                held = []
                yield chunk
                continue
            whole = _joined(blank, chunk) if blank else chunk
            front, blank = whole.cut(text_length(whole.data))
            if front.data:
                yield from held
                held = [front]
    except InputError:
        yield from held
        raise
    for last in held:
        yield _joined(last, blank) if blank else last


def _joined(first: Chunk, second: Chunk) -> Chunk:
    assert first.original is not None and second.original is not None
    return replace(
        second,
        data=first.data + second.data,
        original=first.original + second.original,
        first_line=first.first_line,
        first_character=first.first_character,
        doubt=first.doubt or second.doubt,
    )
