"""Keeps finished work in a folder, so that a stopped run can carry on."""

from __future__ import annotations

import hashlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mstlink.corpora.io.outputs import atomic_file, make_folder
from mstlink.corpora.io.temporary import remove_leftovers


def file_stamp(file: Path) -> str:
    """Changes whenever the file does, and is found without reading it."""
    status = file.stat()
    return f"{status.st_size}:{status.st_mtime_ns}"


def file_digest(file: Path) -> str:
    """The same for a copy of the file. It is blank for a pipe, which can be read only once."""
    if not (file.is_file() and os.access(file, os.R_OK)):
        return ""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@dataclass(frozen=True, kw_only=True)
class Store:
    """A file for each key. The folder may hold a user's files too.

    Every key matches `key_pattern`, which should hold a hash. The store neither lists nor deletes
    a file whose name does not match.
    """

    folder: Path
    suffix: str
    key_pattern: str

    def path(self, key: str) -> Path:
        return self.folder / f"{key}{self.suffix}"

    def new_path(self, key: str) -> Path:
        """The same, with the folder made, for a value that is about to be written."""
        assert re.fullmatch(self.key_pattern, key)
        make_folder(self.folder)
        return self.path(key)

    def saved_keys(self) -> list[str]:
        keys = (file.name.removesuffix(self.suffix) for file in self.folder.glob(f"*{self.suffix}"))
        return sorted(key for key in keys if re.fullmatch(self.key_pattern, key))

    def read_json(self, key: str) -> Any:
        return json.loads(self.path(key).read_bytes())

    def write_json(self, key: str, value: object) -> None:
        with atomic_file(self.new_path(key)) as stream:
            stream.write(json.dumps(value).encode())

    def clear(self) -> None:
        """Deletes what the store wrote."""
        remove_leftovers(self.folder)
        for key in self.saved_keys():
            self.path(key).unlink(missing_ok=True)
