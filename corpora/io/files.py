"""What may be given as an input, and which files it stands for."""

import io
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Any, TypeAlias

from mstlink.corpora.errors import InputError, UsageError, warn

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = PathLike | IO[bytes]
UNFINISHED = ".unfinished"  # marks a folder of shards while some are missing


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
        elif source != "-" and not Path(source).exists():
            raise InputError(name_of(source), None, "there is no such file", "Check the path")
    return sources


def files_in(path: PathLike) -> list[Path]:
    """A file itself, or the files at any depth in a folder, except hidden ones and READMEs."""
    if not Path(path).is_dir():
        return [Path(path)]
    files = []
    for folder, subfolders, names in os.walk(path, onerror=_refuse_folder, followlinks=True):
        ancestors = {parent.resolve() for parent in Path(folder, "x").absolute().parents}
        subfolders[:] = [
            name
            for name in subfolders
            if name[0] != "." and Path(folder, name).resolve() not in ancestors
        ]
        files += [Path(folder, n) for n in names if n.upper().split(".")[0] not in ("", "README")]
        if UNFINISHED in names:
            warn(f"{folder}: the run that writes this folder has not finished all its shards.")
    if not files:
        raise InputError(name_of(path), None, "there are no files in this folder", "Check the path")
    return sorted(files)


def _refuse_folder(error: OSError) -> None:
    raise InputError(str(error.filename), None, str(error.strerror), "Check the path")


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


def check_not_input(output: Source, source: Source) -> None:
    """Refuses an output that is this input, or lies in this input folder."""
    target, read = path_of(output), path_of(source)
    if not (target and read) or read.is_char_device():
        return
    if target.resolve() == read.resolve():
        raise InputError(str(output), None, "this is also an input", "Choose another output")
    if target.resolve().is_relative_to(read.resolve()):
        cause = f"this is in {read}, which is also an input"
        raise InputError(str(output), None, cause, "Write it outside that folder")


def path_of(source: Source) -> Path | None:
    """None for a stream, and for `-`."""
    return Path(source) if isinstance(source, str | os.PathLike) and source != "-" else None


def regular_file(source: Source) -> Path | None:
    """The source's path, if it can be read more than once."""
    path = path_of(source)
    return path if path and path.is_file() else None


def name_of(source: Source) -> str:
    """How messages name a source."""
    if isinstance(source, str | os.PathLike):
        return "<stdin>" if source == "-" else os.fspath(source)
    return str(getattr(source, "name", "<input>"))
