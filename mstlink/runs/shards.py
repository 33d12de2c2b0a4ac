"""Cuts files into shards, each of which any process can read on its own."""

from __future__ import annotations

import codecs
import hashlib
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from mstlink.corpora.errors import UnfitInputError
from mstlink.corpora.formats.chunking import read_chunks
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.registry import ReadOptions
from mstlink.corpora.formats.spacing import text_length
from mstlink.corpora.io.compression import DAMAGE_ERRORS
from mstlink.corpora.io.lines import (
    BLOCK_BYTES,
    count_characters,
    count_lines,
    open_unpacked,
)
from mstlink.corpora.io.store import file_stamp
from mstlink.corpora.records import stored_as
from mstlink.runs.streaming import with_weights

# To read a shard of a compressed file, a worker must decompress all that comes before it.
_MAX_COMPRESSED_SHARDS = 32
_LINE_BYTES = 1 << 16  # a longer line is read in several steps


@stored_as(
    "Shard",
    path="path",
    name="name",
    stamp="stamp",
    format="format",
    newlines="newlines",
    digest="digest",
    start="start",
    size="size",
    first_line="first_line",
    first_character="first_character",
    weight="weight",
    input_number="input_number",
    file_digest="file_digest",
)
@dataclass(frozen=True)
class Shard:
    """A stretch of a file, and what is needed to read it without the rest."""

    path: str  # absolute, for workers
    name: str  # as the user gave it, for messages
    stamp: str  # changes when the file does
    format: str
    newlines: str
    digest: str = ""  # of the content
    start: int = 0  # in unpacked bytes
    size: int | None = None  # None for a whole file
    first_line: int = 1
    first_character: int = 0
    weight: int = 0  # its share of the file's size on disk
    input_number: int = 1
    file_digest: str = ""

    def chunks(self, options: ReadOptions) -> Iterator[Chunk]:
        self._check_unchanged()
        doubt = self._doubt(options)
        options = replace(options, format=self.format, newlines=self.newlines)
        with open_unpacked(self.path, unpack=self.size is not None) as stream:
            _skip(stream, self.start)
            size = self.weight if self.size is None else self.size
            excerpt = io.BufferedReader(_Excerpt(stream, size, self.name))
            chunks = read_chunks(
                excerpt,
                options,
                input_number=self.input_number,
                first_line=self.first_line,
                first_character=self.first_character,
            )
            for chunk in with_weights(chunks, excerpt):
                yield replace(chunk, weight=chunk.weight * self.weight // size, doubt=doubt)
        self._check_unchanged()

    def _doubt(self, options: ReadOptions) -> str:
        """The first shard of a file carries any doubt about the guess of its format."""
        if self.start or "auto" not in (options.format, options.newlines):
            return ""
        first = next(read_chunks(self.path, replace(options, skip_bad=True)), None)
        return first.doubt.replace(self.path, self.name, 1) if first else ""

    def _check_unchanged(self) -> None:
        if not Path(self.path).exists():
            remedy = "Every worker must see the inputs and the output under the same paths"
            raise UnfitInputError(self.path, None, "a worker cannot find this file", remedy)
        if file_stamp(Path(self.path)) != self.stamp:
            cause = "this file changed during the run"
            raise UnfitInputError(self.name, None, cause, "Run the command again")


def _skip(stream: IO[bytes], size: int) -> None:
    if stream.seekable():
        stream.seek(size)
        return
    while size and (block := stream.read(min(size, BLOCK_BYTES))):
        size -= len(block)


class _Excerpt(io.RawIOBase):
    """The next `size` bytes of a stream."""

    def __init__(self, stream: IO[bytes], size: int, name: str) -> None:
        self.name = name
        self._stream = stream
        self._size = size
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(min(len(buffer), self._size - self._position))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def cut_file(file: Path, name: str, options: ReadOptions, size: int | None) -> list[Shard]:
    """Shards of about `size` bytes, which end where a paragraph or a sentence does."""
    stamp = file_stamp(file)
    weight = file.stat().st_size
    first = next(read_chunks(file, replace(options, skip_bad=True)), None)
    if first is None:
        return []
    format = options.format if first.fault else first.format.name
    whole_file = Shard(
        path=str(file.resolve()),
        name=name,
        stamp=stamp,
        format=format,
        newlines=first.options.newlines,
        weight=weight,
    )
    with file.open("rb") as stream:
        whole_file = replace(
            whole_file, file_digest=hashlib.file_digest(stream, "sha256").hexdigest()
        )
    size = size or first.format.shard_bytes
    try:
        shards = [] if options.encoding or first.fault else list(_cut(whole_file, size, first))
    except DAMAGE_ERRORS:  # the worker that reads the whole file will report it
        shards = []
    if not shards:
        return [replace(whole_file, digest=whole_file.file_digest)]
    unpacked_size = shards[-1].start + (shards[-1].size or 0)
    if unpacked_size != weight and len(shards) > _MAX_COMPRESSED_SHARDS:
        shards = list(_cut(whole_file, unpacked_size // _MAX_COMPRESSED_SHARDS + 1, first))
    return [replace(shard, weight=(shard.size or 0) * weight // unpacked_size) for shard in shards]


def _cut(shard: Shard, size: int, first: Chunk) -> Iterator[Shard]:
    """Yields the shards of a file, or nothing if it starts like UTF-16 or UTF-32."""
    with open_unpacked(shard.path) as stream:
        if stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"\0\0")):
            return
        finished = None
        # Where white space is recorded, blank lines go to the shard of the next line of text.
        blanks, at_line_start = b"", True
        while stream.peek(1):
            digest = hashlib.sha256(blanks)
            lines, characters = count_lines(blanks), _characters(blanks)
            for block in _blocks(stream, size, first.ends_at_any_line):
                digest.update(block)
                lines += count_lines(block)
                if first.format.running_text:
                    characters += _characters(block)
                if first.original is not None:
                    length = max(text_length(block), 0 if at_line_start else block.find(b"\n") + 1)
                    blanks = block[length:] if length else blanks + block
                    at_line_start = block.endswith(b"\n")
            end = stream.tell() - len(blanks)
            if end == shard.start:
                continue
            if finished:
                yield finished
            finished = replace(shard, size=end - shard.start, digest=digest.hexdigest())
            shard = replace(
                shard,
                start=end,
                first_line=shard.first_line + lines - count_lines(blanks),
                first_character=shard.first_character + characters - _characters(blanks),
            )
        if finished and blanks:  # no text follows them
            last_digest = hashlib.sha256(finished.digest.encode() + blanks).hexdigest()
            yield replace(finished, size=stream.tell() - finished.start, digest=last_digest)
        elif finished:
            yield finished


def _blocks(stream: IO[bytes], size: int, by_line: bool) -> Iterator[bytes]:
    """`size` bytes, and then those up to the next place where a shard may end."""
    at_line_end = True
    while size > 0:
        block = stream.read(min(size, BLOCK_BYTES)) + stream.readline(_LINE_BYTES)
        if not block:
            break
        size -= len(block)
        at_line_end = block.endswith(b"\n")
        yield block
    while not (by_line and at_line_end) and (line := stream.readline(_LINE_BYTES)):
        yield line
        if at_line_end and line.endswith(b"\n") and not line.strip(b" \t\r\n"):
            break
        at_line_end = line.endswith(b"\n")


def _characters(block: bytes) -> int:
    """Counts as the reader does: without CRs before an LF, or byte-order marks after one."""
    dropped = block.count(b"\r\n") + block.count(b"\r\r\n")
    return count_characters(block) - dropped - (b"\n" + block).count(b"\n" + codecs.BOM_UTF8)
