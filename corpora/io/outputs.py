"""Outputs that appear whole or not at all."""

import io
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from mstlink.corpora.errors import InputError, UsageError
from mstlink.corpora.io.compression import compressor_for
from mstlink.corpora.io.files import PathLike, Source, check_not_input

_TEMPORARY = ".mstlink-tmp"


def check_writable(path: PathLike, inputs: Sequence[PathLike | None] = ()) -> None:
    """Refuses, before any long work, a file that cannot be made or would replace an input.

    An input may be a folder, all of whose files are then kept.
    """
    if path == "-":
        raise UsageError("This cannot go to standard output. Name a file with -o.")
    target = Path(path)
    if target.exists():
        for source in filter(None, inputs):
            check_not_input(path, source)
    if target.is_dir():
        raise InputError(str(path), None, "this is a folder", "Name a file to write")
    if not target.parent.is_dir():
        cause = f"there is no folder {target.parent}"
        raise InputError(str(path), None, cause, "Create it, or choose another path")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise InputError(str(path), None, "no permission to write", "Choose another path")


def check_output(path: str, inputs: Sequence[PathLike | None]) -> None:
    """The same, for an output that may be `-`."""
    if path != "-":
        check_writable(path, inputs)


def names_folder(output: PathLike) -> bool:
    return output != "-" and (os.fspath(output).endswith(("/", os.sep)) or Path(output).is_dir())


def _temporary_beside(target: Path) -> Path:
    """Processes on two machines may share a folder and a process ID, so the name is random."""
    return target.with_name(f".{target.name[:100]}.{os.urandom(6).hex()}{_TEMPORARY}")


def remove_leftovers(folder: Path) -> None:
    """Removes the temporary files of writers that were killed."""
    for file in folder.glob(f".*{_TEMPORARY}"):
        file.unlink(missing_ok=True)


def make_folder(folder: Path) -> Path:
    """Creates the folder if it is missing, and returns its absolute path."""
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
    temporary = _temporary_beside(target)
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
    shutil.rmtree(temporary, ignore_errors=True)  # left by a killed run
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
    if destination == "-" and not hasattr(sys.stdout, "buffer"):  # as in a notebook
        buffer = io.BytesIO()
        yield buffer
        sys.stdout.write(buffer.getvalue().decode())
    elif destination == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif isinstance(destination, str | os.PathLike):
        compress = compressor_for(Path(destination).suffix)
        with ExitStack() as stack:
            stream = stack.enter_context(atomic_file(destination))
            yield stack.enter_context(compress(stream)) if compress else stream
    else:
        yield destination
