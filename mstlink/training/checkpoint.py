"""Keeps each finished stage and epoch, so that an interrupted training carries on exactly."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from mstlink import __version__
from mstlink.corpora.errors import InputError, MstlinkError
from mstlink.corpora.io.files import PathLike, files_in
from mstlink.corpora.io.outputs import make_folder, remove_leftovers
from mstlink.corpora.treebank import Treebank
from mstlink.loading import RECORDS
from mstlink.runs.progress import log
from mstlink.storage.modelfile import read_model, write_model

Value = TypeVar("Value")
_SUFFIX = ".state"


@dataclass(frozen=True)
class Checkpoint:
    """A value is anything that a model file can hold. With no folder, nothing is kept."""

    folder: Path | None = None
    prefix: str = ""

    def within(self, name: str) -> Checkpoint:
        return replace(self, prefix=f"{self.prefix}{name}-")

    def load(self, name: str) -> Any:
        """The value that was saved, or None."""
        with suppress(InputError):  # a damaged file only costs its stage
            return self.folder and read_model(
                self.folder / f"{self.prefix}{name}{_SUFFIX}", RECORDS
            )
        return None

    def save(self, name: str, value: Any) -> None:
        if self.folder:
            write_model(make_folder(self.folder) / f"{self.prefix}{name}{_SUFFIX}", value)

    def get(self, name: str, compute: Callable[[], Value]) -> Value:
        value: Value = self.load(name)
        if value is None:
            self.save(name, value := compute())
        return value


@contextmanager
def checkpoint_in(
    folder: PathLike | None, treebanks: Iterable[Treebank | None], options: dict[str, Any]
) -> Iterator[Checkpoint]:
    """Work kept for other data or options is thrown away, and so is all if the input is bad."""
    if folder is None:
        yield Checkpoint()
        return
    prefix, kept = _fingerprint(treebanks, options) + "-", list(Path(folder).glob(f"*{_SUFFIX}"))
    if any(not file.name.startswith(prefix) for file in kept):
        log.info("An interrupted run had other data or options, so this one starts afresh")
        _clear(Path(folder))
    elif kept:
        log.info("Resuming an interrupted run")
    try:
        yield Checkpoint(Path(folder), prefix)
    except MstlinkError:
        _clear(Path(folder))
        raise


@contextmanager
def beside(model: PathLike) -> Iterator[Path]:
    """A folder for a model's checkpoint, which goes once the block has saved the model."""
    yield (folder := Path(model).with_name(f".{Path(model).name}.checkpoint"))
    _clear(folder)


def _clear(folder: Path) -> None:
    remove_leftovers(folder)
    for file in folder.glob(f"*{_SUFFIX}"):
        file.unlink()
    with suppress(OSError):
        folder.rmdir()


def _fingerprint(treebanks: Iterable[Treebank | None], options: dict[str, Any]) -> str:
    def stamp(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(stamp, value))
        if isinstance(value, os.PathLike) and Path(value).exists():
            return [[file.stat().st_size, file.stat().st_mtime_ns] for file in files_in(value)]
        return value

    stamps = {name: stamp(value) for name, value in options.items()}
    digest = hashlib.sha256(json.dumps([__version__, stamps], default=repr).encode())
    for treebank in filter(None, treebanks):
        for array in (treebank.bounds, *(column.hashes() for column in treebank.columns.values())):
            digest.update(array.tobytes())
    return digest.hexdigest()[:16]
