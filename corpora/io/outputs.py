"""Outputs that appear whole or not at all."""

import io
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from mstlink.corpora.errors import InputError, UsageError, reason_of
from mstlink.corpora.io.compression import compressor_for
from mstlink.corpora.io.files import PathLike, Source, check_not_input, real_path, standard_stream
from mstlink.corpora.io.temporary import SUFFIX, copy_permissions, remove_leftovers, replacement_for


def check_writable(path: PathLike, inputs: Sequence[PathLike | None] = ()) -> None:
    """Refuses, before any long work, a file that cannot be made or would replace an input.

    An input may be a folder, all of whose files are then kept.
    """
    if path == "-":
        raise UsageError("This cannot go to standard output. Name a file with -o.")
    if path == "":
        raise UsageError("The output's name is empty. Name a file.")
    target = Path(path)
    for source in filter(None, inputs):
        if target.exists() or source == "-":
            check_not_input(path, source)
    if target.is_dir():
        raise InputError(str(path), None, "this is a folder", "Name a file to write")
    if not target.parent.is_dir():
        cause = f"there is no folder {target.parent}"
        raise InputError(str(path), None, cause, "Create it, or choose another path")
    if _descriptor_named(target) is not None:
        return
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(str(path), None, "no permission to write", "Choose another path")
    folder = real_path(target).parent
    if not is_written_in_place(target) and not os.access(folder, os.W_OK):
        cause = f"no permission to write in {folder}"
        raise InputError(str(path), None, cause, "Choose another path")


def check_output(path: str, inputs: Sequence[PathLike | None]) -> None:
    """The same, for an output that may be `-`, which must be open and not go to an input."""
    if path != "-":
        check_writable(path, inputs)
        return
    standard_stream("stdout")
    for source in filter(None, inputs):
        check_not_input(path, source)


def names_folder(output: PathLike) -> bool:
    if output in ("-", ""):
        return False
    return os.fspath(output).endswith(("/", os.sep)) or Path(output).is_dir()


def is_written_in_place(path: PathLike) -> bool:
    """Whether this is a device, a pipe or an open descriptor, none of which can be replaced."""
    target = Path(path)
    return _descriptor_named(target) is not None or (target.exists() and not target.is_file())


def _descriptor_named(path: Path) -> int | None:
    """The number of the open descriptor that a path such as /dev/stdout or /dev/fd/3 stands for."""
    if not path.exists():
        return None
    while real_path(path.parent) != real_path("/dev/fd"):
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name) if path.name.isdecimal() else None


def make_folder(folder: Path) -> Path:
    """Creates the folder if it is missing, and returns its absolute path."""
    for path in (folder, *folder.parents):
        if path.exists() and not path.is_dir():
            raise InputError(str(path), None, "this is a file", "Name a folder to write")
    folder.mkdir(parents=True, exist_ok=True)
    return folder.resolve()


@contextmanager
def atomic_file(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that takes its name only if the block ends without an error.

    It has the permissions of the file that it replaces.
    """
    check_writable(path)
    descriptor = _descriptor_named(Path(path))
    with _naming_errors(path), ExitStack() as stack:
        if descriptor is not None:  # opening it again would empty a file that `>>` appends to
            yield stack.enter_context(os.fdopen(descriptor, "wb", closefd=False))
        elif is_written_in_place(path):
            yield stack.enter_context(Path(path).open("wb"))
        else:
            yield stack.enter_context(replacement_for(real_path(path)))


@contextmanager
def atomic_folder(path: PathLike) -> Iterator[Path]:
    """A scratch folder whose files move to `path` only if the block ends without an error.

    Other files in the folder stay as they are. The caller holds the folder's lock.
    """
    target = make_folder(Path(path))
    temporary = target / f".new{SUFFIX}"
    shutil.rmtree(temporary, ignore_errors=True)  # left by a killed run
    remove_leftovers(target)
    try:
        with _naming_errors(path):
            temporary.mkdir()
            yield temporary
            for file in sorted(temporary.iterdir()):
                copy_permissions(target / file.name, file)
                file.replace(target / file.name)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


@contextmanager
def _naming_errors(path: PathLike) -> Iterator[None]:
    """An error that names no file, or only a temporary one, gets the output's name."""
    try:
        yield
    except OSError as error:
        if not error.filename or SUFFIX in str(error.filename):
            error.strerror = reason_of(error)
            error.filename = str(path)
        raise


@contextmanager
def open_output(destination: Source) -> Iterator[IO[bytes]]:
    """Standard output for `-`, a stream as it is, or an atomic file compressed by its extension."""
    if destination == "-" and not hasattr(standard_stream("stdout"), "buffer"):  # as in a notebook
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
