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

from mstlink.corpora.errors import InputError, UsageError, warn

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = PathLike | IO[bytes]

BLOCK_BYTES = 1 << 18
MAX_LINE_BYTES = 1 << 24
COMPRESSIONS = ("gz", "bz2", "xz")
READ_ERRORS = (EOFError, zlib.error, lzma.LZMAError, OSError)
UNFINISHED = ".unfinished"  # marks a folder of shards while some are missing
_TEMPORARY = ".mstlink-tmp"
# What cannot be decoded becomes a lone surrogate, which `check_text` finds later.
codecs.register_error("mstlink.mark", lambda error: ("\udcff", getattr(error, "end", 0)))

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
    files = []
    for folder, inner, names in os.walk(path, onerror=_refuse_folder, followlinks=True):
        above = {parent.resolve() for parent in Path(folder, "x").absolute().parents}
        inner[:] = [n for n in inner if n[0] != "." and Path(folder, n).resolve() not in above]
        files += [Path(folder, n) for n in names if not n.upper().startswith((".", "README"))]
        if UNFINISHED in names:
            warn(f"{folder}: the run that writes this folder has not finished all its shards.")
    if not files:
        raise InputError(name_of(path), None, "there are no files in this folder", "Check the path")
    return sorted(files)


def _refuse_folder(error: OSError) -> None:
    raise InputError(str(error.filename), None, str(error.strerror), "Check the path")


def all_files(given: Source | Sequence[Source], output: Source | None = None) -> list[Source]:
    """The sources, with each folder's files in its place. No folder may hold the output."""
    files: list[Source] = []
    for source in as_sources(given):
        if not isinstance(source, str | os.PathLike) or source == "-" or not Path(source).is_dir():
            files.append(source)
            continue
        target = Path(output) if isinstance(output, str | os.PathLike) and output != "-" else None
        if target and target.resolve().is_relative_to(Path(source).resolve()):
            cause = f"this is in {name_of(source)}, which is also an input"
            raise InputError(str(output), None, cause, "Write it outside that folder")
        files += files_in(source)
    return files


def regular_file(source: Source) -> Path | None:
    """The source's path, if it can be read more than once."""
    if isinstance(source, str | os.PathLike) and source != "-" and Path(source).is_file():
        return Path(source)
    return None


def name_of(source: Source) -> str:
    """How messages name a source."""
    if isinstance(source, str | os.PathLike):
        return "<stdin>" if source == "-" else os.fspath(source)
    return str(getattr(source, "name", "<input>"))


def read_blocks(
    source: Source, encoding: str | None = None, line: int = 1, check: bool = True
) -> Iterator[tuple[int, bytes]]:
    """Blocks of whole lines, as UTF-8 with LF line ends, each with its first line's number.

    Compression and byte-order marks are recognised by content. `-` is standard input. Without
    `check`, bad lines are left for `check_text` to find.
    """
    path, rest = name_of(source), b""
    try:
        for block in _unix_lines(_as_utf8(_raw_blocks(source), encoding, path, check)):
            cut = block.rfind(b"\n") + 1
            if cut:
                lines, rest = rest + block[:cut], block[cut:]
                if check:
                    check_text(lines, path, line)
                yield line, _without_marks(lines)
                line += count_lines(lines)
            elif len(rest) <= MAX_LINE_BYTES:
                rest += block
            elif check:
                check_text(rest, path, line)
    except READ_ERRORS as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(path, None, error.strerror, "Check the path") from error
        cause = f"the compressed data is damaged or cut short ({error})"
        raise InputError(path, line, cause, "Copy or compress the file again") from error


def count_lines(data: bytes) -> int:
    """Several times faster than `bytes.count`, which the one reading thread would feel."""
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
        start = stream.peek(8)
        for magic, decompress in _DECOMPRESSORS.items():
            if unpack and start.startswith(magic):
                stream = stack.enter_context(decompress(stream, "rb"))
        yield stream


def _raw_blocks(source: Source) -> Iterator[bytes]:
    with open_unpacked(source) as stream:
        while block := stream.read(BLOCK_BYTES):
            yield block


def _as_utf8(
    blocks: Iterator[bytes], encoding: str | None, path: str, check: bool
) -> Iterator[bytes]:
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
    decoder, line = codecs.getincrementaldecoder(encoding)("strict" if check else "mstlink.mark"), 1
    while block:
        following = next(blocks, b"")
        try:
            text = decoder.decode(block, final=not following)
        except UnicodeError as error:
            line += block[: getattr(error, "start", 0)].decode(encoding, "replace").count("\n")
            remedy = "Give the file's encoding with --encoding"
            raise InputError(path, line, f"this is not {encoding} text", remedy) from None
        yield text.encode(errors="surrogatepass")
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


def check_text(lines: bytes, path: str, first_line: int | None, wrapped: bool = False) -> None:
    """Refuses a line that is too long or not UTF-8. In `wrapped` text, vertical tabs end lines."""
    for number, row in enumerate(lines.split(b"\n") if len(lines) > MAX_LINE_BYTES else ()):
        if len(row) > MAX_LINE_BYTES:
            cause = f"this line is over {MAX_LINE_BYTES >> 20} MB long"
            line = first_line and first_line + number
            raise InputError(path, line, cause, "Break it at paragraph or sentence ends")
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
        passed = lines.count(b"\n", 0, offset) + lines.count(b"\v", 0, offset) * wrapped
        raise InputError(path, first_line and first_line + passed, cause, remedy)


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
    """Processes on two machines may share a folder and a process ID, so the name is random."""
    return target.with_name(f".{target.name[:100]}.{os.urandom(6).hex()}{_TEMPORARY}")


def remove_leftovers(folder: Path) -> None:
    """Removes the temporary files of writers that were killed."""
    for file in folder.glob(f".*{_TEMPORARY}"):
        file.unlink(missing_ok=True)


def make_folder(folder: Path) -> Path:
    """Its absolute path."""
    for path in (folder, *folder.parents):
        if path.exists() and not path.is_dir():
            raise InputError(str(path), None, "this is a file", "Name a folder to write")
    folder.mkdir(parents=True, exist_ok=True)
    return folder.resolve()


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
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(target)
    except OSError as error:
        error.filename = error.filename or str(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: PathLike) -> Iterator[Path]:
    """A scratch folder whose files move to `path` only if the block ends without an error.

    Other files in the folder stay as they are.
    """
    target = make_folder(Path(path))
    temporary = target / f".new{_TEMPORARY}"
    shutil.rmtree(temporary, ignore_errors=True)  # a killed run's
    temporary.mkdir()
    try:
        yield temporary
        for file in sorted(temporary.iterdir()):
            file.replace(target / file.name)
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
