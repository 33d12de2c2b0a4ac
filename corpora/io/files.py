"""What may be given as an input, and which files it stands for."""

import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, Literal, TextIO, TypeAlias

from mstlink.corpora.errors import InputError, UsageError, reason_of
from mstlink.corpora.io.shard_folders import check_whole

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = PathLike | IO[bytes]


def as_sources(inputs: Source | Iterable[Source]) -> list[Source]:
    """A list of sources, from one or from several."""
    sources: list[Any] = [inputs]
    if isinstance(inputs, Iterable) and not (
        isinstance(inputs, str | bytes) or hasattr(inputs, "read")
    ):
        sources = list(inputs)
    if not sources:
        raise UsageError("No input was given. Name at least one file.")
    for source in sources:  # checked now, and not after hours spent on the earlier files
        if not isinstance(source, str | os.PathLike):
            if isinstance(source, io.TextIOBase) or not hasattr(source, "read"):
                raise TypeError(f"Give a path or a binary stream, not {type(source).__name__}.")
        elif source == "-":
            standard_stream("stdin")
        elif source == "":
            raise UsageError("An input's name is empty. Name a file.")
        elif not Path(source).exists():
            raise InputError(name_of(source), None, "there is no such file", "Check the path")
    return sources


def files_in(path: PathLike) -> list[Path]:
    """A file itself, or the files at any depth in a folder, except hidden ones and READMEs."""
    if not Path(path).is_dir():
        return [Path(path)]
    files = []
    for folder, names in _walk(path):
        check_whole(Path(folder), names)
        files += [Path(folder, name) for name in names if _is_read(name)]
    if not files:
        raise InputError(name_of(path), None, "there are no files in this folder", "Check the path")
    return sorted(files)


def _is_read(name: str) -> bool:
    return name.upper().split(".")[0] not in ("", "README")


def _walk(path: PathLike) -> Iterator[tuple[str, list[str]]]:
    """Each folder that is not hidden, with the names of its files."""
    for folder, subfolders, names in os.walk(path, onerror=_refuse_folder, followlinks=True):
        ancestors = {parent.resolve() for parent in Path(folder, "x").absolute().parents}
        subfolders[:] = [
            name
            for name in subfolders
            if name[0] != "." and Path(folder, name).resolve() not in ancestors
        ]
        yield folder, names


def _refuse_folder(error: OSError) -> None:
    raise InputError(str(error.filename), None, reason_of(error), "Check the path")


def all_files(inputs: Source | Sequence[Source], output: Source | None = None) -> list[Source]:
    """The sources, with each folder's files in its place. None may be the output, or hold it."""
    files: list[Source] = []
    for source in as_sources(inputs):
        if output is not None:
            check_not_input(output, source)
        path = path_of(source)
        if path and path.is_dir():
            files += files_in(path)
        else:
            files.append(source)
    return files


def document_names(inputs: Sequence[Source], files: Sequence[Source]) -> list[str]:
    """A name for each of the inputs' files: its path from the folder that holds all the inputs.

    A file that is the only input gets "", as do inputs that are all streams.
    """
    paths = [path.absolute() for path in map(path_of, inputs) if path]
    folders = [path if path.is_dir() else path.parent for path in paths if not path.is_fifo()]
    if not paths or (len(inputs) == 1 and not paths[0].is_dir()):
        return [""] * len(files)
    n_common = len(os.path.commonprefix([_parts(folder) for folder in folders]))
    return [
        name_of(Path(*_parts(path)[n_common:]).as_posix() if path else file)
        for file, path in zip(files, map(regular_file, files), strict=True)
    ]


def _parts(path: Path) -> tuple[str, ...]:
    return Path(os.path.normpath(path.absolute())).parts


def check_not_input(output: Source, source: Source) -> None:
    """Refuses an output that is this input, lies in this input folder, or would be made of nothing.

    Either may be an open file, or `-` with the standard stream redirected to a file.
    """
    if output == "":
        raise UsageError("The output's name is empty. Name a file.")
    target, read = path_of(output), path_of(source)
    if target and read and not read.is_char_device():
        if real_path(target) == real_path(read):
            raise InputError(str(output), None, "this is also an input", "Choose another output")
        if real_path(target).is_relative_to(real_path(read)):
            cause = f"this is in {read}, which is also an input"
            raise InputError(str(output), None, cause, "Write it outside that folder")
    if target and source == "-":
        _check_stdin_has_bytes(target)
    written = _file_identity(standard_stream("stdout") if output == "-" else output)
    files: Iterable[Source | TextIO] = [standard_stream("stdin") if source == "-" else source]
    if written is None:
        return
    if read and read.is_dir():
        files = (Path(folder, n) for folder, names in _walk(read) for n in names if _is_read(n))
    for file in files:
        if _file_identity(file) == written:
            name, cause = name_of(output), "this is also an input"
            if output == "-":
                name = name_of(file) if isinstance(file, Path) else name_of(source)
                cause = "standard output goes to this file, which is also an input"
            raise InputError(name, None, cause, "Choose another output")


def _check_stdin_has_bytes(target: Path) -> None:
    """A command that fails leaves the next one in its pipe with no bytes at all."""
    is_device = target.exists() and not target.is_file() and not target.is_dir()
    stream = getattr(standard_stream("stdin"), "buffer", None)
    if not is_device and isinstance(stream, io.BufferedReader) and not stream.peek(1):
        cause = f"standard input is empty, so {name_of(target)} is not written"
        raise InputError("<stdin>", None, cause, "Check the command that comes before this one")


def _file_identity(file: Source | TextIO) -> tuple[int, int] | None:
    """Equal for all names and open streams of one regular file, and None for anything else."""
    try:
        status = (
            Path(file).stat() if isinstance(file, str | os.PathLike) else os.fstat(file.fileno())
        )
    except (OSError, AttributeError):  # a missing file, or a stream in memory
        return None
    if not stat.S_ISREG(status.st_mode) or not status.st_ino:  # some file systems number no files
        return None
    return status.st_dev, status.st_ino


def standard_stream(name: Literal["stdin", "stdout"]) -> TextIO:
    """Refuses a stream that was closed, as by `<&-` or `>&-`."""
    stream: TextIO | None = getattr(sys, name)
    if stream is None:
        noun = "input" if name == "stdin" else "output"
        raise InputError(f"<{name}>", None, f"standard {noun} is closed", "Redirect it to a file")
    return stream


def real_path(path: PathLike) -> Path:
    """Like `Path.resolve`, which before Python 3.13 raises RuntimeError on a loop of links."""
    return Path(os.path.realpath(path))


def path_of(source: Source) -> Path | None:
    """None for a stream, and for `-`."""
    return Path(source) if isinstance(source, str | os.PathLike) and source != "-" else None


def regular_file(source: Source) -> Path | None:
    """The source's path, if it can be read more than once."""
    path = path_of(source)
    return path if path and path.is_file() else None


def name_of(source: Source) -> str:
    """How messages name a source. Bytes of its name that are not text are escaped."""
    if isinstance(source, str | os.PathLike):
        name = "<stdin>" if source == "-" else os.fspath(source)
    else:
        name = str(getattr(source, "name", "<input>"))
    return name.encode(errors="backslashreplace").decode()


def last_component(path: PathLike) -> str:
    """All that a model records of a path."""
    return Path(os.path.normpath(path)).name
