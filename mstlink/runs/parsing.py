"""Writes parsed text: to one file or stream, or in shards to a folder."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from io import BufferedWriter
from pathlib import Path
from typing import IO, Protocol, TypeVar

from mstlink.corpora.batch import Batch
from mstlink.corpora.errors import InputError, UnfitInputError, UsageError
from mstlink.corpora.formats.conll import CONLLU
from mstlink.corpora.formats.format import Chunk, Format
from mstlink.corpora.formats.registry import FORMATS
from mstlink.corpora.io.compression import COMPRESSIONS
from mstlink.corpora.io.files import UNFINISHED, Source, name_of, regular_file
from mstlink.corpora.io.locks import folder_lock
from mstlink.corpora.io.outputs import make_folder, open_output
from mstlink.corpora.options import check_choice
from mstlink.runs.manifest import Manifest, Task, mismatch_reason, tasks_of
from mstlink.runs.parse_options import ParseKeywords, ParseOptions
from mstlink.runs.progress import log
from mstlink.runs.run_stats import RunStats
from mstlink.runs.sharding import ShardKeywords, ShardOptions, run_tasks, settings_of
from mstlink.runs.streaming import Listener, chunks_of, meter_for, stream_through
from mstlink.runs.workers import WorkerContext

_START_AGAIN = "Choose another folder with -o, or delete the numbered shards and .shards"
# What `_output_name` gives for the first 100,000 shards. A user's file may well start with a date.
_SHARD_NAME = re.compile(
    rf"0[0-9]{{5}}-[1-9][0-9]*-\w*\.({'|'.join(FORMATS)})(\.({'|'.join(COMPRESSIONS)}))?"
)

Result = TypeVar("Result")


class WriteKeywords(ParseKeywords, ShardKeywords, total=False):
    """The keywords of `Pipeline.write_parsed`."""


class ChunkParser(Protocol):
    """What a run needs of a pipeline."""

    def parse_chunk(
        self, chunk: Chunk, options: ParseOptions, finish: Callable[[Batch], Result]
    ) -> tuple[Result, RunStats]: ...


def parse_to_file(
    pipeline: ChunkParser, sources: Sequence[Source], output: Source, options: ParseOptions
) -> RunStats:
    chunks = _of_one_format(chunks_of(sources, options), options)
    with open_output(output) as stream, meter_for(sources) as meter:
        _write(WorkerContext(pipeline, options.jobs), chunks, options, stream, meter.add)
    if regular_file(output):
        log.info(f"Wrote {name_of(output)}: {meter.status()}")
    return meter.stats


def parse_to_folder(
    pipeline: ChunkParser,
    sources: Sequence[Source],
    folder: Path,
    options: ParseOptions,
    sharding: ShardOptions,
    compress: str | None,
) -> RunStats:
    if compress is not None:
        check_choice("compress", compress, COMPRESSIONS)
    files = [(file, name_of(source)) for source in sources if (file := regular_file(source))]
    if len(files) < len(sources):
        raise UsageError(
            "Shards need files that can be read again. Save the input, or use -o FILE."
        )
    with folder_lock(folder, sharding.shard):
        return _parse_shards(pipeline, files, folder, options, sharding, compress)


def _parse_shards(
    pipeline: ChunkParser,
    files: Sequence[tuple[Path, str]],
    folder: Path,
    options: ParseOptions,
    sharding: ShardOptions,
    compress: str | None,
) -> RunStats:
    manifest = Manifest(folder.resolve(), make_folder(folder / ".shards"))
    settings = settings_of(pipeline, options, sharding) | {"compress": compress}
    tasks = [
        replace(task, settings=settings | {"output": _output_name(number, task, options, compress)})
        for number, task in enumerate(tasks_of(manifest.plan(files, options, sharding.size), {}))
    ]
    records = manifest.records()
    keys = {task.key for task in tasks}
    if foreign_keys := records.keys() - keys:
        reason = mismatch_reason(records[min(foreign_keys)].task, tasks)
        cause = f"this folder holds another run: {reason}"
        raise InputError(str(folder), None, cause, _START_AGAIN)
    names = {task.settings["output"] for task in tasks}
    shard_names = {file.name for file in folder.iterdir() if _SHARD_NAME.fullmatch(file.name)}
    if foreign_names := shard_names - names:
        cause = f"{min(foreign_names)} is a shard of another run"
        raise InputError(str(folder), None, cause, _START_AGAIN)
    if keys - records.keys():
        (folder / UNFINISHED).touch()
    run_task = partial(_parse_shard, manifest.outputs, options)
    context = WorkerContext(pipeline, options.jobs)
    with run_tasks(run_task, tasks, manifest, context, sharding, options.skip_bad) as (stats, _):
        if keys <= manifest.records().keys():
            manifest.remove_partial_files()
            (folder / UNFINISHED).unlink(missing_ok=True)
    return stats


def _parse_shard(
    folder: Path, options: ParseOptions, context: WorkerContext, task: Task, listener: Listener
) -> list[Path]:
    output = folder / task.settings["output"]
    with open_output(output) as stream:
        _write(context, task.shard.chunks(options), options, stream, listener)
    return [output]


def _write(
    context: WorkerContext,
    chunks: Iterator[Chunk],
    options: ParseOptions,
    stream: IO[bytes],
    listener: Listener,
) -> None:
    work = partial(context.model.parse_chunk, options=options, finish=Batch.to_bytes)
    for text in stream_through(work, chunks, context.jobs, listener):
        stream.write(text)
        if isinstance(stream, BufferedWriter):  # a flush would change a compressor's bytes
            stream.flush()


def _written_format(format: Format, options: ParseOptions) -> str:
    return CONLLU.name if options.adds_annotations else format.output_format.name


def _output_name(number: int, task: Task, options: ParseOptions, compress: str | None) -> str:
    """Names sort in the order of the input. The input's number is part of its sentences' IDs."""
    shard = task.shard
    stem = re.sub(r"\W+", "_", Path(shard.name).name.partition(".")[0])[:40]
    format = FORMATS.get(shard.format, CONLLU)  # a file that cannot be read has none
    name = f"{number:06}-{shard.input_number}-{stem}.{_written_format(format, options)}"
    return f"{name}.{compress}" if compress else name


def _of_one_format(chunks: Iterator[Chunk], options: ParseOptions) -> Iterator[Chunk]:
    """Refuses inputs that would be written in different formats to the same file."""
    first: str | None = None
    for chunk in chunks:
        written = _written_format(chunk.format, options)
        if first is None and not chunk.fault:
            first = written
        if written != first and not chunk.fault:
            cause = f"this file would be written as {written}, and those before it as {first}"
            remedy = "Parse it into a separate file, or parse all the inputs into a folder"
            raise UnfitInputError(chunk.path, chunk.first_line, cause, remedy)
        yield chunk
