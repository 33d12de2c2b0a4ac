"""What may be given as an input, and which files it stands for."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import IO, TypeAlias

from mstlink.corpora.errors import InputError, UsageError, warn

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = PathLike | IO[bytes]
UNFINISHED = ".unfinished"  # marks a folder of shards while some are missing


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
