"""What a run has read, and how it shows its progress."""

from __future__ import annotations

import logging
import sys
import time
from dataclasses import dataclass, field
from typing import Any

from mstlink.corpora.batch import Batch
from mstlink.corpora.errors import MstlinkError, counted, warn
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.records import stored_as
from mstlink.runs.progress import bar, log

_BAR_DELAY, _LOG_DELAY = 0.5, 10.0  # seconds


@stored_as(
    "Tally",
    words="words",
    sentences="sentences",
    empty="empty",
    skipped="skipped",
    warnings="doubts",
)
@dataclass
class RunStats:
    """`skipped` has a message for each bad document, and `empty` counts those with no words."""

    words: int = 0
    sentences: int = 0
    empty: int = 0
    skipped: list[str] = field(default_factory=list)
    warnings: dict[str, str] = field(default_factory=dict, repr=False)  # the first of each kind

    @classmethod
    def of(cls, chunk: Chunk, batch: Batch, warnings: dict[str, str]) -> RunStats:
        empty: list[int] = []
        if chunk.format.document_per_line:
            rows = enumerate(chunk.data.split(b"\n"), chunk.first_line)
            filled = set(batch.rows.lines[batch.bounds[:-1]].tolist())
            empty = [line for line, row in rows if row.strip() and line not in filled]
        for line in empty[:1]:
            place = f"{chunk.path}:{line}"
            warnings = {
                **warnings,
                "empty": f"{place}: this document has no words, so no sentence.",
            }
        return cls(len(batch), batch.n_sentences, len(empty), [], warnings)

    def add(self, other: RunStats) -> None:
        self.words += other.words
        self.sentences += other.sentences
        self.empty += other.empty
        self.skipped += other.skipped
        self.warnings = other.warnings | self.warnings


class ProgressMeter:
    """Adds up a run's tallies, voices their warnings, and shows words/s and the time left.

    Time left goes by the input's bytes, of which `size` is the total, if it is known.
    """

    def __init__(self, size: int | None = None) -> None:
        self.stats, self._size = RunStats(), size
        self._words = self._read = 0  # in this run, and not in one that it carries on
        self._start = time.monotonic()
        self._bar: Any = None
        self._due = _BAR_DELAY if sys.stderr.isatty() else _LOG_DELAY

    def __enter__(self) -> ProgressMeter:
        return self

    def __exit__(self, failure: object, *_: Any) -> None:
        if self._bar is not None:
            self._bar.close()
        if self.stats.skipped and not failure:
            if not self.stats.words:
                raise MstlinkError("Every document was bad. See the causes listed above.")
            warn(f"Passed over {counted(len(self.stats.skipped), 'bad document')}, listed above.")
        if self.stats.empty > 1 and not failure:
            warn(f"{counted(self.stats.empty, 'document')} had no words.")

    def recall(self, stats: RunStats) -> None:
        """Counts work that takes none of this run's time."""
        for kind in sorted(stats.warnings.keys() - self.stats.warnings.keys()):
            warn(stats.warnings[kind])
        for message in stats.skipped:
            warn(f"Skipped {message}")
        self.stats.add(stats)

    def add(self, stats: RunStats, weight: int) -> None:
        self.recall(stats)
        self._words, self._read = self._words + stats.words, self._read + weight
        seconds = time.monotonic() - self._start
        if seconds < self._due or not log.isEnabledFor(logging.INFO):
            return
        if not sys.stderr.isatty():
            self._due = seconds + max(_LOG_DELAY, seconds / 10)
            log.info(self.status())
            return
        if self._bar is None:
            shape = "{percentage:3.0f}%|{bar:20}| {desc}" if self._size else "{desc}"
            self._bar = bar("", total=self._size, bar_format=shape)
        self._bar.set_description_str(self.status(), refresh=False)
        self._bar.update(min(self._read, self._size or self._read) - self._bar.n)

    def status(self) -> str:
        seconds = max(time.monotonic() - self._start, 1e-6)
        status = f"{counted(self._words, 'word')}, {self._words / seconds:,.0f} words/s"
        if not self._size or not 0 < self._read < self._size:
            return status
        minutes, rest = divmod(round(seconds * (self._size / self._read - 1)), 60)
        return f"{status}, {minutes // 60}:{minutes % 60:02}:{rest:02} left"
