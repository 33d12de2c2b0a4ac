"""Byte streams: compressed or not, in any encoding, and outputs that appear whole or not at all."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np

from mstlink.corpora.errors import InputError, UsageError

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = PathLike | IO[bytes]

BLOCK_BYTES = 1 << 18
MAX_LINE_BYTES = 1 << 24

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d" % size + magic: bz2.open for size in range(1, 10) for magic in (b"1AY", b"\x17rE")},
}
_COMPRESSORS: dict[str, Callable[..., Any]] = {
    # With no name or time in its header, the same text gives the same bytes.
    ".gz": lambda stream, mode: gzip.GzipFile("", mode, 6, stream, mtime=0),
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def as_sources(given: Source | Sequence[Source]) -> list[Source]:
    """A list of sources, from one or from several."""
    sources = list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if not sources:
        raise UsageError("No input was given. Name at least one file.")
    for source in sources:  # found now, and not after hours spent on the files before it
        if isinstance(source, str | os.PathLike) and source != "-" and not Path(source).exists():
            raise InputError(name_of(source), None, "there is no such file", "Check the path")
    return sources


def files_in(path: PathLike) -> list[Path]:
    """A file itself, or the files at any depth in a folder, but for hidden ones and READMEs."""
    if not Path(path).is_dir():
        return [Path(path)]
    found = (file for file in sorted(Path(path).rglob("*")) if file.is_file())
    files = [file for file in found if not file.name.upper().startswith((".", "README"))]
    if not files:
        raise InputError(name_of(path), None, "there are no files in this folder", "Check the path")
    return files


def name_of(source: Source) -> str:
    """How messages name a source."""
    if isinstance(source, str | os.PathLike):
        return "<stdin>" if source == "-" else os.fspath(source)
    return str(getattr(source, "name", "<input>"))


def read_blocks(source: Source, encoding: str | None = None) -> Iterator[tuple[int, bytes]]:
    """Blocks of whole lines, as UTF-8 with LF line ends, each with its first line's number.

    Compression and byte-order marks are recognised by content. `-` is standard input.
    """
    path, line, rest = name_of(source), 1, b""
    try:
        for block in _unix_lines(_as_utf8(_raw_blocks(source), encoding, path)):
            cut = block.rfind(b"\n") + 1
            if cut:
                lines, rest = rest + block[:cut], block[cut:]
                _check_text(lines, path, line)
                yield line, _without_marks(lines)
                line += count_lines(lines)
            else:
                rest += block
            if len(rest) > MAX_LINE_BYTES:
                cause = f"this line is over {MAX_LINE_BYTES >> 20} MB long"
                raise InputError(path, line, cause, "Break it at paragraph or sentence ends")
    except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(path, None, error.strerror, "Check the path") from error
        cause = f"the compressed data is damaged or cut short ({error})"
        raise InputError(path, line, cause, "Copy or compress the file again") from error


def count_lines(data: bytes) -> int:
    """Several times faster than `bytes.count`, which the one reading thread would feel."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10))


def _raw_blocks(source: Source) -> Iterator[bytes]:
    with ExitStack() as stack:
        stream: Any = source
        if source == "-":
            stream = sys.stdin.buffer
        elif isinstance(source, str | os.PathLike):
            stream = stack.enter_context(Path(source).open("rb"))
        if not hasattr(stream, "peek"):
            stream = io.BufferedReader(stream)
            stack.callback(stream.detach)
        start = stream.peek(8)
        for magic, decompress in _DECOMPRESSORS.items():
            if start.startswith(magic):
                stream = stack.enter_context(decompress(stream, "rb"))
        while block := stream.read(BLOCK_BYTES):
            yield block


def _as_utf8(blocks: Iterator[bytes], encoding: str | None, path: str) -> Iterator[bytes]:
    block = next(blocks, b"")
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if block.startswith(mark))
    encoding = encoding or next(marked, "utf-8")
    try:
        "\n".encode(encoding)
    except LookupError:
        raise UsageError(f"There is no text encoding {encoding!r}. Try latin-1.") from None
    if codecs.lookup(encoding).name == "utf-8":
        yield block
        yield from blocks
        return
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    while block:
        following = next(blocks, b"")
        try:
            text = decoder.decode(block, final=not following)
        except UnicodeError as error:
            line += block[: getattr(error, "start", 0)].decode(encoding, "replace").count("\n")
            remedy = "Give the file's encoding with --encoding"
            raise InputError(path, line, f"this is not {encoding} text", remedy) from None
        yield text.encode()
        block, line = following, line + text.count("\n")


def _unix_lines(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Ends every line, the last one too, with LF. A lone CR ends lines only in a file of no LF."""
    held, ended, lone_cr_ends = b"", True, None
    for block in blocks:
        if lone_cr_ends is None:
            lone_cr_ends = b"\n" not in block and b"\r" in block
        if held or b"\r" in block:
            block = held + block
            whole = block.rstrip(b"\r")  # the LF of a CRLF may be in the next block
            held = block[len(whole) :][:2]
            block = whole.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n")
            block = block.replace(b"\r", b"\n") if lone_cr_ends else block
        if block:
            ended = block.endswith(b"\n")
            yield block
    if not ended:
        yield b"\n"


def _without_marks(lines: bytes) -> bytes:
    """Drops byte-order marks at line starts, where joining marked files leaves them."""
    if b"\xef" not in lines:  # a search for one byte is much the faster
        return lines
    return lines.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")


def _check_text(lines: bytes, path: str, first_line: int) -> None:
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
        raise InputError(path, first_line + lines.count(b"\n", 0, offset), cause, remedy)


def check_writable(path: PathLike, inputs: Sequence[PathLike | None] = ()) -> None:
    """Refuses, before any long work, an output that cannot be made or would replace an input.

    An input may be a folder, all of whose files are then kept.
    """
    target = Path(path)
    read = {Path(source).resolve() for source in inputs if source}
    if target.exists() and read & {target.resolve(), *target.resolve().parents}:
        raise InputError(str(path), None, "this is also an input", "Choose another output file")
    if target.is_dir():
        raise InputError(str(path), None, "this is a folder", "Name a file to write")
    if not target.parent.is_dir():
        cause = f"there is no folder {target.parent}"
        raise InputError(str(path), None, cause, "Create it, or choose another path")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise InputError(str(path), None, "no permission to write", "Choose another path")


def _beside(target: Path) -> Path:
    return target.with_name(f".{target.name}.{os.getpid()}.tmp")


@contextmanager
def atomic_file(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that takes its name only if the block ends without an error."""
    check_writable(path)
    if Path(path).exists() and not Path(path).is_file():  # a device or pipe cannot be replaced
        with Path(path).open("wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    temporary = _beside(target)
    try:
        with temporary.open("wb") as stream:
            yield stream
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: PathLike) -> Iterator[Path]:
    """A scratch folder whose files move to `path` only if the block ends without an error.

    Other files in an existing folder stay as they are.
    """
    target = Path(path).resolve()
    if path == "-":
        raise UsageError("A folder cannot go to standard output. Name one with -o.")
    if target.exists() and not target.is_dir():
        raise InputError(str(path), None, "this is a file", "Name a folder to write")
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = _beside(target)
    temporary.mkdir(exist_ok=True)
    try:
        yield temporary
        if target.exists():
            for file in sorted(temporary.iterdir()):
                file.replace(target / file.name)
        else:
            temporary.replace(target)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


@contextmanager
def open_output(destination: Source) -> Iterator[IO[bytes]]:
    """Standard output for `-`, a stream as it is, or an atomic file compressed by its extension."""
    if destination == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif isinstance(destination, str | os.PathLike):
        with ExitStack() as stack:
            stream = stack.enter_context(atomic_file(destination))
            compress = _COMPRESSORS.get(Path(destination).suffix.lower())
            yield stack.enter_context(compress(stream, "wb")) if compress else stream
    else:
        yield destination
