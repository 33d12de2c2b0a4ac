"""Takes inputs of any size through some work, a few chunks at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import IO, TypeAlias, TypeVar

from mstlink.corpora.formats.chunking import read_chunks
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.registry import ReadOptions
from mstlink.corpora.formats.skipping import each_good
from mstlink.corpora.io.files import Source, regular_file
from mstlink.runs.run_stats import ProgressMeter, RunStats
from mstlink.runs.threads import ordered_map

Result = TypeVar("Result")
Listener: TypeAlias = Callable[[RunStats, int], None]  # hears of each chunk, and of its weight


def meter_for(sources: Sequence[Source]) -> ProgressMeter:
    files = list(map(regular_file, sources))
    return ProgressMeter(sum(file.stat().st_size for file in files if file) if all(files) else None)


def chunks_of(sources: Sequence[Source], options: ReadOptions) -> Iterator[Chunk]:
    for number, source in enumerate(sources, 1):
        if file := regular_file(source):
            with file.open("rb") as stream:
                yield from weighed(read_chunks(stream, options, input_number=number), stream)
        else:
            yield from read_chunks(source, options, input_number=number)


def weighed(chunks: Iterable[Chunk], stream: IO[bytes]) -> Iterator[Chunk]:
    """Gives each chunk the bytes by which its stream moved."""
    passed = 0
    for chunk in chunks:
        yield replace(chunk, weight=(now := stream.tell()) - passed)
        passed = now


def stream_through(
    work: Callable[[Chunk], tuple[Result, RunStats]],
    chunks: Iterable[Chunk],
    jobs: int,
    listen: Listener,
) -> Iterator[Result]:
    """The results in order, on any number of threads."""

    def guarded(chunk: Chunk) -> tuple[list[Result], RunStats, int]:
        outcomes, errors = each_good(work, chunk)
        total = RunStats(skipped=list(map(str, errors)))
        for _, stats in outcomes:
            total.add(stats)
        return [result for result, _ in outcomes], total, chunk.weight

    for results, stats, weight in ordered_map(guarded, chunks, jobs):
        listen(stats, weight)
        yield from results
