"""Keeps each finished result of a long run, so that the same command carries on after a stop."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from mstlink.corpora.errors import InputError
from mstlink.corpora.io.store import Store, file_digest
from mstlink.log import log

Result = TypeVar("Result")


class ResultCache:
    """A folder of results and the files that go with them, all made from one set of inputs."""

    def __init__(self, folder: Path, files: Iterable[Path], settings: Mapping[str, Any]) -> None:
        self.folder = folder
        self._store = Store(folder=folder, suffix=".json", key_pattern=".+")
        digests = [[file.name, file_digest(file)] for file in files]
        inputs = json.loads(json.dumps({"files": digests, **settings}))
        if self.get("inputs", lambda: inputs) != inputs:
            cause = "this folder holds a run on other files or with other options"
            raise InputError(str(folder), None, cause, "Delete it, or choose another with -o")

    def get(self, name: str, compute: Callable[[], Result]) -> Result:
        """Reads a saved result, or else computes and saves it. It must be plain data."""
        if not self._store.path(name).exists():
            log.info(f"Working on {name}")
            self._store.write_json(name, compute())
        result: Result = self._store.read_json(name)
        return result
