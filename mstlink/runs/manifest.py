"""Records each finished shard, so that the same command carries on and no other is mixed in.

A record's name is a hash of all that shaped the shard's output: its content, its place, the model
and the options. Only the process that made a shard writes its record, so runs need no lock.
"""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mstlink.corpora.errors import InputError
from mstlink.corpora.formats.registry import ReadOptions
from mstlink.corpora.io.outputs import remove_leftovers
from mstlink.corpora.io.store import Store, file_stamp
from mstlink.corpora.options import flag_of
from mstlink.corpora.records import from_stored, stored_fields
from mstlink.runs.run_stats import RunStats
from mstlink.runs.shards import Shard, cut_file

_KEY = "[0-9a-f]{24}"  # what `_hash` gives


@dataclass(frozen=True)
class Task:
    shard: Shard
    settings: Mapping[str, Any]  # whatever else shapes the output
    repeat: int = 0  # of a shard just like it, in a file of the same name

    @property
    def key(self) -> str:
        shard = self.shard
        place = [Path(shard.name).name, shard.first_line, shard.format, shard.newlines]
        return _hash([shard.digest, *place, self.settings, self.repeat])


@dataclass(frozen=True)
class Record:
    task: Task
    stats: RunStats
    files: Mapping[str, int]  # each output's name and size

    def serves(self, skip_bad: bool) -> bool:
        """A shard that passed over documents serves only a run that may do so too."""
        return skip_bad or not self.stats.skipped


@dataclass(frozen=True)
class Manifest:
    outputs: Path
    folder: Path

    @property
    def _plans(self) -> Store:
        return Store(folder=self.folder, suffix=".plan", key_pattern=_KEY)

    @property
    def _records(self) -> Store:
        return Store(folder=self.folder, suffix=".json", key_pattern=_KEY)

    def plan(
        self, files: Iterable[tuple[Path, str]], options: ReadOptions, size: int | None
    ) -> list[Shard]:
        """The shards of some files and their names. A file is read again only if it has changed."""
        shards = []
        for number, (file, name) in enumerate(files, 1):
            how = [options.format, options.encoding, options.newlines, size]
            key = _hash([str(file.resolve()), file_stamp(file), *how])
            try:
                own = [from_stored(Shard, members) for members in self._plans.read_json(key)]
            except (OSError, ValueError, TypeError, KeyError, AttributeError):
                own = cut_file(file, name, options, size)
                self._plans.write_json(key, list(map(stored_fields, own)))
            shards += [replace(shard, name=name, input_number=number) for shard in own]
        return shards

    def records(self) -> dict[str, Record]:
        """Those of the shards whose outputs are still there, by their keys."""
        return {key: record for key in self.listed() if (record := self.find(key))}

    def listed(self) -> list[str]:
        return self._records.saved_keys()

    def find(self, key: str) -> Record | None:
        try:
            shard, settings, repeat, stats, files = self._records.read_json(key)
            task = Task(from_stored(Shard, shard), settings, repeat)
            record = Record(task, from_stored(RunStats, stats), files)
        except FileNotFoundError:
            return None
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            remedy = "Delete it, and that shard will be done again"
            path = str(self._records.path(key))
            raise InputError(path, None, "this record is damaged", remedy) from error
        paths = {self.outputs / name: size for name, size in files.items()}
        whole = all(path.exists() and path.stat().st_size == size for path, size in paths.items())
        return record if whole else None

    def record(self, task: Task, stats: RunStats, outputs: Sequence[Path]) -> Record:
        files = {path.name: path.stat().st_size for path in outputs}
        entry = [stored_fields(task.shard), task.settings, task.repeat, stored_fields(stats), files]
        self._records.write_json(task.key, entry)
        return Record(task, stats, files)

    def tidy(self) -> None:
        """Removes what killed processes left half-written. No shard may be under way."""
        for folder in {self.outputs, self.folder}:
            remove_leftovers(folder)


def tasks_of(shards: Iterable[Shard], settings: Mapping[str, Any]) -> list[Task]:
    seen, tasks = Counter[str](), []
    for shard in shards:
        key = Task(shard, settings).key
        tasks.append(Task(shard, settings, seen[key]))
        seen[key] += 1
    return tasks


def difference(old: Task, tasks: Sequence[Task]) -> str:
    """Why a finished shard is none of this run's."""
    settings = tasks[0].settings if tasks else old.settings
    for name in sorted(settings.keys() - {"output"}):
        if old.settings.get(name) != settings[name]:
            other = {"model": "another model", "version": "another version of mstlink"}
            return f"it was made with {other.get(name, f'another {flag_of(name)}')}"
    if any(task.shard.path == old.shard.path for task in tasks):
        return f"it was made before {old.shard.name} changed or moved in the list of inputs"
    return f"it was made from {old.shard.name}, which is not an input now"


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
