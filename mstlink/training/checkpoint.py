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

from mstlink.corpora.errors import InputError, MstlinkError
from mstlink.corpora.io.files import PathLike, files_in
from mstlink.corpora.io.locks import folder_lock
from mstlink.corpora.io.outputs import is_written_in_place
from mstlink.corpora.io.store import Store, file_digest
from mstlink.corpora.treebank import Treebank
from mstlink.loading import RECORDS
from mstlink.log import log
from mstlink.storage.modelfile import read_model, write_model
from mstlink.version import __version__

Value = TypeVar("Value")


@dataclass(frozen=True)
class Checkpoint:
    """A value is anything that a model file can hold. With no store, nothing is kept."""

    store: Store | None = None
    prefix: str = ""

    def within(self, name: str) -> Checkpoint:
        return replace(self, prefix=f"{self.prefix}{name}-")

    def load(self, name: str) -> Any:
        """The value that was saved, or None."""
        with suppress(InputError):  # a damaged file only costs its stage
            return self.store and read_model(self.store.path(self.prefix + name), RECORDS)
        return None

    def save(self, name: str, value: Any) -> None:
        if self.store:
            write_model(self.store.new_path(self.prefix + name), value)

    def get(self, name: str, compute: Callable[[], Value]) -> Value:
        value: Value = self.load(name)
        if value is None:
            value = compute()
            self.save(name, value)
        return value


@contextmanager
def checkpoint_in(
    folder: PathLike | None, treebanks: Iterable[Treebank | None], options: dict[str, Any]
) -> Iterator[Checkpoint]:
    """Discards work saved for other data or options, and all work if the input proves bad.

    A second run with the same folder is refused.
    """
    if folder is None:
        yield Checkpoint()
        return
    store = _store_in(Path(folder))
    prefix = _fingerprint(treebanks, options) + "-"
    with folder_lock(folder):
        saved_keys = store.saved_keys()
        if any(not key.startswith(prefix) for key in saved_keys):
            log.info("An interrupted run had other data or options, so this one starts afresh")
            store.clear()
        elif saved_keys:
            log.info("Resuming an interrupted run")
        try:
            yield Checkpoint(store, prefix)
        except MstlinkError:
            store.clear()
            raise


@contextmanager
def checkpoint_beside(model: PathLike) -> Iterator[Path | None]:
    """A folder for a model's checkpoint, which is removed once the block has saved the model.

    A device or a pipe gets none.
    """
    if is_written_in_place(model):
        yield None
        return
    folder = checkpoint_of(model)
    try:
        yield folder
        _store_in(folder).clear()
    finally:
        with suppress(OSError):  # it stays unless it is empty
            folder.rmdir()


def checkpoint_of(model: PathLike) -> Path:
    return Path(model).with_name(f".{Path(model).name}.checkpoint")


def with_digests(value: Any) -> Any:
    """With the digests of its files in the place of each path."""
    if isinstance(value, list | tuple):
        return list(map(with_digests, value))
    if isinstance(value, os.PathLike) and Path(value).exists():
        return list(map(file_digest, files_in(value)))
    return value


def _store_in(folder: Path) -> Store:
    return Store(folder=folder, suffix=".state", key_pattern="[0-9a-f]{16}-.+")


def _fingerprint(treebanks: Iterable[Treebank | None], options: dict[str, Any]) -> str:
    digested = {name: with_digests(value) for name, value in options.items()}
    digest = hashlib.sha256(json.dumps([__version__, digested], default=repr).encode())
    for treebank in filter(None, treebanks):
        for array in (treebank.bounds, *(column.hashes() for column in treebank.columns.values())):
            digest.update(array.tobytes())
    return digest.hexdigest()[:16]
