"""Keeps the result of each step of teaching, so that a stopped run carries on."""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from mstlink.corpora.errors import InputError
from mstlink.corpora.io.files import PathLike
from mstlink.corpora.io.locks import folder_lock
from mstlink.corpora.io.outputs import atomic_file
from mstlink.log import log
from mstlink.training.checkpoint import checkpoint_of, with_digests
from mstlink.version import __version__

_RECORD = "steps.json"


class Step(NamedTuple):
    path: Path  # of its file or folder
    key: str  # a hash of all that it was made from
    result: Any


@dataclass(frozen=True)
class WorkFolder:
    """A step is done again only if something that it depends on has changed."""

    folder: Path
    records: dict[str, dict[str, Any]]  # for each step that was begun: its key, and any result

    def step(self, name: str, inputs: list[Any], make: Callable[[Path], Any], title: str) -> Step:
        """`make` writes the path that it is given, and may return what JSON can hold.

        Among the `inputs`, a `Path` stands for what its files hold. If `make` was stopped, it
        finds whatever it had written.
        """
        path = self.folder / name
        keys = [each.key if isinstance(each, Step) else with_digests(each) for each in inputs]
        key = hashlib.sha256(json.dumps([__version__, name, keys]).encode()).hexdigest()[:16]
        if self.records.get(name, {}).get("key") != key:
            if name in self.records:
                _remove(path)
            self._record(name, key=key)
        if "result" not in self.records[name] or not path.exists():
            log.info(title)
            self._record(name, key=key, result=make(path))
        return Step(path, key, self.records[name]["result"])

    def clear(self) -> None:
        for name in self.records:
            _remove(self.folder / name)
            _remove(checkpoint_of(self.folder / name))
        _remove(self.folder / _RECORD)

    def _record(self, name: str, **record: Any) -> None:
        self.records[name] = record
        with atomic_file(self.folder / _RECORD) as stream:
            stream.write(json.dumps(self.records, indent=1).encode())


@contextmanager
def work_folder_at(path: PathLike) -> Iterator[WorkFolder]:
    """A folder that holds anything else is refused, and so is a second run."""
    folder = Path(path)
    with folder_lock(folder):
        try:
            records = json.loads((folder / _RECORD).read_bytes())
        except (FileNotFoundError, ValueError):
            if any(folder.glob("[!.]*")):
                cause = "this folder holds other files than those of teaching"
                raise InputError(str(path), None, cause, "Name a new or empty folder") from None
            records = {}
        yield WorkFolder(folder, records)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
