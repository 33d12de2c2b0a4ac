"""Saves the table while composed vectors are learned, so that a stopped run can carry on."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mstlink.corpora.arrays import Floats
from mstlink.corpora.io.outputs import atomic_file
from mstlink.corpora.io.store import Store
from mstlink.embeddings.npy import checksum_of
from mstlink.version import __version__

_PROGRESS = np.dtype([("done", "<u8"), ("checksum", "<u8")])  # which comes before the table


def key_of(parts: Sequence[Path], settings: Sequence[int]) -> str:
    """Names a run. A part's name is a hash of its text."""
    identity = json.dumps([[part.name for part in parts], settings, __version__])
    return hashlib.sha256(identity.encode()).hexdigest()[:24]


class Snapshots:
    """The latest table of each unfinished run in a folder, and how many parts it has `done`."""

    def __init__(self, folder: Path) -> None:
        self._store = Store(folder=folder, suffix=".composed", key_pattern="[0-9a-f]{24}")

    def save(self, key: str, table: Floats, done: int) -> None:
        with atomic_file(self._store.new_path(key)) as stream:
            stream.write(np.array((done, checksum_of(table) ^ done), _PROGRESS).tobytes())
            stream.write(table.data)

    def restore(self, key: str, table: Floats) -> int:
        """Fills the table and returns `done`, or returns 0 if no whole snapshot was saved."""
        path = self._store.path(key)
        if not path.exists() or path.stat().st_size != _PROGRESS.itemsize + table.nbytes:
            return 0
        done, checksum = np.fromfile(path, _PROGRESS, count=1).item()
        saved = np.fromfile(path, table.dtype, offset=_PROGRESS.itemsize).reshape(table.shape)
        if checksum != checksum_of(saved) ^ done:
            return 0
        table[:] = saved
        return int(done)

    def clear(self) -> None:
        self._store.clear()
