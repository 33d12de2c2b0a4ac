"""Reads any input, compressed or not and in any encoding, as lines of UTF-8."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from mstlink.corpora.errors import InputError, StorageError, UsageError
from mstlink.corpora.io.compression import DAMAGE_ERRORS, check_not_archive, decompressor_for
from mstlink.corpora.io.files import Source, name_of
from mstlink.corpora.io.pipes import arriving_blocks, can_go_quiet

BLOCK_BYTES = 1 << 18
MAX_LINE_BYTES = 1 << 24
SAMPLE_BYTES = 1 << 16
# What cannot be decoded becomes a lone surrogate, which `check_text` finds later.
codecs.register_error("mstlink.mark", lambda error: ("\udcff", getattr(error, "end", 0)))

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def read_blocks(
    source: Source,
    encoding: str | None = None,
    line: int = 1,
    check: bool = True,
    live: bool = False,
    line_ends: list[bytes] | None = None,
) -> Iterator[tuple[int, bytes]]:
    """Blocks of whole lines, as UTF-8 with LF line ends, each with its first line's number.

    Compression and byte-order marks are recognised by content. `-` is standard input. Without
    `check`, bad lines are left for `check_text` to find. With `live`, a pipe gives its lines as
    they come, and an empty block wherever it pauses. `line_ends` is given the bytes that ended
    each line in the input, before that line is yielded.
    """
    path = name_of(source)
    rest = b""
    try:
        blocks = _as_utf8(_raw_blocks(source, live), encoding, path, check)
        for block in _unix_lines(blocks, line_ends):
            cut = block.rfind(b"\n") + 1
            if cut:
                lines, rest = rest + block[:cut], block[cut:]
                if check:
                    check_text(lines, path, line)
                yield line, _without_marks(lines)
                line += count_lines(lines)
            elif not block:
                yield line, block
            elif len(rest) <= MAX_LINE_BYTES:
                rest += block
            elif check:
                check_text(rest, path, line)
    except DAMAGE_ERRORS as error:
        cause = f"the compressed data is damaged or cut short ({error})"
        raise InputError(path, line, cause, "Copy or compress the file again") from error
    except OSError as error:
        remedy = "Check the path, and the storage that holds it"
        raise StorageError(path, None, error.strerror or str(error), remedy) from error


def sample_of(block: bytes) -> str:
    """The start of an input, from which its format is detected."""
    return block.lstrip()[:SAMPLE_BYTES].decode(errors="ignore")


def count_lines(data: bytes) -> int:
    """Several times faster than `bytes.count`, which would slow the one reading thread."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10))


def count_characters(data: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.int8) >= -0x40))


@contextmanager
def open_unpacked(source: Source, unpack: bool = True) -> Iterator[Any]:
    """A buffered stream of a source's bytes, decompressed if they need it."""
    with ExitStack() as stack:
        stream: Any = source
        if source == "-":
            stream = sys.stdin.buffer
        elif isinstance(source, str | os.PathLike):
            stream = stack.enter_context(Path(source).open("rb"))
        if not hasattr(stream, "peek"):
            stream = io.BufferedReader(stream)
            stack.callback(stream.detach)
        if unpack and (decompress := decompressor_for(stream.peek(8))):
            stream = stack.enter_context(decompress(stream))
        yield stream


def _raw_blocks(source: Source, live: bool) -> Iterator[bytes]:
    with open_unpacked(source) as stream:
        if live and can_go_quiet(stream):
            yield from arriving_blocks(stream, BLOCK_BYTES)
        else:
            yield from iter(partial(stream.read, BLOCK_BYTES), b"")


def _as_utf8(
    blocks: Iterator[bytes], encoding: str | None, path: str, check: bool
) -> Iterator[bytes]:
    block = next(blocks, b"")
    check_not_archive(block, path)
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if block.startswith(mark))
    encoding = encoding or next(marked, "utf-8")
    try:
        "\n".encode(encoding)
    except LookupError:
        raise UsageError(f"There is no text encoding {encoding!r}. Try latin-1.") from None
    if not block:
        return
    blocks = chain([block], blocks)
    if codecs.lookup(encoding).name == "utf-8":
        yield from blocks
        return
    decoder = codecs.getincrementaldecoder(encoding)("strict" if check else "mstlink.mark")
    line = 1
    for arrived in chain(blocks, [None]):
        block = arrived or b""
        try:
            text = decoder.decode(block, final=arrived is None)
        except UnicodeError as error:
            line += block[: getattr(error, "start", 0)].decode(encoding, "replace").count("\n")
            remedy = "Give the file's encoding with --encoding"
            raise InputError(path, line, f"this is not {encoding} text", remedy) from None
        if text or arrived == b"":
            yield text.encode(errors="surrogatepass")
        line += text.count("\n")


def _unix_lines(blocks: Iterator[bytes], line_ends: list[bytes] | None) -> Iterator[bytes]:
    """Ends every line, the last one too, with LF. A lone CR ends lines only in a file of no LF."""
    trailing_cr = b""
    ends_with_lf = True
    lone_cr_ends = None
    for block in blocks:
        if not block:  # a pause
            yield block
            continue
        if lone_cr_ends is None:
            lone_cr_ends = b"\n" not in block and b"\r" in block
        if trailing_cr or b"\r" in block:
            block = trailing_cr + block
            whole = block.rstrip(b"\r")  # the LF of a CRLF may be in the next block
            trailing_cr = block[len(whole) :][:2]
            if line_ends is not None:
                line_ends += re.findall(rb"\r{0,3}\n|\r" if lone_cr_ends else rb"\r{0,3}\n", whole)
            block = whole.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n")
            if lone_cr_ends:
                block = block.replace(b"\r", b"\n")
        elif line_ends is not None:
            line_ends += [b"\n"] * count_lines(block)
        if block:
            ends_with_lf = block.endswith(b"\n")
            yield block
    if line_ends is not None:
        line_ends.append(trailing_cr)
    if not ends_with_lf:
        yield b"\n"


def _without_marks(lines: bytes) -> bytes:
    """Drops byte-order marks at line starts, where joining marked files leaves them."""
    if b"\xef" not in lines:  # a search for one byte is much the faster
        return lines
    return lines.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")


def check_text(lines: bytes, path: str, first_line: int | None, wrapped: bool = False) -> None:
    """Refuses a line that is too long or not UTF-8. In `wrapped` text, vertical tabs end lines."""

    def line_after(n_lines: int) -> int | None:
        return None if first_line is None else first_line + n_lines

    if len(lines) > MAX_LINE_BYTES:
        for number, row in enumerate(lines.split(b"\n")):
            if len(row) > MAX_LINE_BYTES:
                cause = f"this line is over {MAX_LINE_BYTES >> 20} MB long"
                remedy = "Break it at paragraph or sentence ends"
                raise InputError(path, line_after(number), cause, remedy)
    try:
        lines.decode()
        offset = lines.find(0)
        cause = "a NUL byte, so this is not UTF-8 text"
        remedy = "If it is UTF-16, pass --encoding utf-16-le or utf-16-be"
    except UnicodeDecodeError as error:
        offset = error.start
        cause = f"byte 0x{lines[offset]:02X} is not UTF-8"
        remedy = "Save the file as UTF-8, or name its encoding, as in --encoding latin-1"
    if offset >= 0:
        n_lines = lines.count(b"\n", 0, offset)
        if wrapped:
            n_lines += lines.count(b"\v", 0, offset)
        raise InputError(path, line_after(n_lines), cause, remedy)


def encoded(text: str, path: str, line: int | None = None) -> bytes:
    """A string from Python as UTF-8. An error names `line`, or else the string's own line."""
    try:
        offset = text.find("\0")
        if offset < 0:
            return text.encode()
        cause, remedy = "this holds a NUL character", "Remove it"
    except UnicodeEncodeError as error:
        offset = error.start
        cause = f"{text[offset]!r} is half of a surrogate pair, and not a character"
        remedy = "Decode the text with its real encoding"
    raise InputError(path, line or text.count("\n", 0, offset) + 1, cause, remedy)


def numbered_lines(source: Source, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    for first_line, block in read_blocks(source, encoding):
        yield from enumerate(block.decode().split("\n")[:-1], first_line)
