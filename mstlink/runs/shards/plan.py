"""Cuts files into shards."""

import codecs
import hashlib
import io
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from mstlink.corpora.errors import InputError, UnfitInputError
from mstlink.corpora.formats.chunking import read_chunks
from mstlink.corpora.formats.documents import Record
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.registry import PARQUET, XLSX, ReadOptions
from mstlink.corpora.formats.spacing import text_length
from mstlink.corpora.formats.tables.delimited import lines_of, read_header
from mstlink.corpora.formats.tables.parquet import parquet_records
from mstlink.corpora.io.compression import DAMAGE_ERRORS
from mstlink.corpora.io.lines import (
    BLOCK_BYTES,
    LINE,
    count_characters,
    count_lines,
    open_unpacked,
    with_lf,
)
from mstlink.corpora.io.store import file_digest, file_stamp
from mstlink.runs.shards.shard import Shard

# To read a shard of a compressed file, a worker must decompress all that comes before it.
_MAX_COMPRESSED_SHARDS = 32
_LINE_BYTES = 1 << 16  # a longer line is read in several steps


def cut_file(file: Path, name: str, options: ReadOptions, size: int | None) -> list[Shard]:
    """Shards of about `size` bytes, which end where a paragraph, a sentence or a row does."""
    stamp = file_stamp(file)
    first = next(read_chunks(file, replace(options, skip_bad=True)), None)
    if first is None:
        return []
    digest = file_digest(file)
    whole_file = Shard(
        path=str(file.resolve()),
        name=name,
        stamp=stamp,
        format=options.format if first.fault else first.format.name,
        newlines=first.options.newlines,
        weight=file.stat().st_size,
        file_digest=digest,
    )
    size = size or first.format.shard_bytes
    start = whole_file.first_chunk(replace(options, skip_bad=True)) if options.is_table else first
    try:
        if first.format is PARQUET:
            shards = list(_cut_parquet(whole_file, start, size))
        elif options.encoding or start.fault or first.format is XLSX:
            shards = []
        else:
            cut = _cut_rows if options.is_table else _cut
            shards = _few_if_compressed(partial(cut, whole_file, start), size, whole_file.weight)
    except UnfitInputError:
        raise
    except (*DAMAGE_ERRORS, InputError):  # the worker that reads the whole file will report it
        shards = []
    if not shards:
        return [replace(whole_file, digest=digest)]
    total = sum(shard.size or 0 for shard in shards)
    return [replace(shard, weight=(shard.size or 0) * shard.weight // total) for shard in shards]


def _few_if_compressed(
    cut: Callable[[int], Iterator[Shard]], size: int, weight: int
) -> list[Shard]:
    shards = list(cut(size))
    unpacked_size = sum(shard.size or 0 for shard in shards)
    if unpacked_size != weight and len(shards) > _MAX_COMPRESSED_SHARDS:
        return list(cut(unpacked_size // _MAX_COMPRESSED_SHARDS + 1))
    return shards


def _is_wide(stream: io.BufferedReader) -> bool:
    """Whether it starts like UTF-16 or UTF-32."""
    return stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"\0\0"))


def _cut_rows(shard: Shard, start: Chunk, size: int) -> Iterator[Shard]:
    """The shards of CSV or TSV. The first has the header, and every digest covers it."""
    table = read_header(lines_of(shard.path, start), start)
    with open_unpacked(shard.path) as stream:
        if table is None or _is_wide(stream):
            return
        header, dialect, rows = table
        lines = (line for block in stream for line in LINE.findall(block))
        top = repr((header, dialect)).encode()
        digest = hashlib.sha256(top)
        n_bytes, n_rows = sum(map(len, islice(lines, header.end - 1))), 0
        for row in rows:
            if n_bytes >= size and row.line > header.end:
                yield replace(shard, size=n_bytes, digest=digest.hexdigest())
                first_row = shard.first_row + n_rows
                shard = replace(
                    shard, start=shard.start + n_bytes, first_line=row.line, first_row=first_row
                )
                digest = hashlib.sha256(top + b"%d" % first_row)
                n_bytes = n_rows = 0
            data = b"".join(islice(lines, row.n_lines))
            digest.update(data)
            n_bytes += len(data)
            n_rows += header.holds_document(row)
        yield replace(shard, size=n_bytes, digest=digest.hexdigest())


def _cut_parquet(shard: Shard, start: Chunk, size: int) -> Iterator[Shard]:
    """Shards of rows whose texts have about `size` bytes."""
    digest = hashlib.sha256()
    n_rows = n_bytes = 0
    for record in parquet_records(shard.path, start):
        if n_bytes >= size:
            yield replace(shard, size=n_rows, digest=digest.hexdigest())
            shard = replace(shard, first_line=shard.first_line + n_rows)
            digest = hashlib.sha256()
            n_rows = n_bytes = 0
        n_rows += 1
        if isinstance(record, Record):
            text = record.text
            n_bytes += len(text)
            digest.update(
                f"{record.line} {record.doc_id!r} {record.kept} {len(text)} ".encode() + text
            )
    yield replace(shard, size=n_rows, digest=digest.hexdigest())


def _cut(shard: Shard, first: Chunk, size: int) -> Iterator[Shard]:
    """Yields the shards of a file, or nothing if it starts like UTF-16 or UTF-32."""
    with open_unpacked(shard.path) as stream:
        if _is_wide(stream):
            return
        finished = None
        # In running text, blank lines go to the shard of the next line of text.
        blanks, at_line_start = b"", True
        while stream.peek(1):
            digest = hashlib.sha256(blanks)
            lines, characters = count_lines(blanks), _characters(blanks)
            for block in _blocks(stream, size, first.ends_at_any_line):
                digest.update(block)
                lines += count_lines(block)
                if first.format.running_text:
                    characters += _characters(block)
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
    return count_characters(with_lf(block)) - (b"\n" + block).count(b"\n" + codecs.BOM_UTF8)
