"""Builds links, word vectors and Brown clusters from files, with a model to read raw text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias, Unpack

from mstlink.corpora.arrays import Floats
from mstlink.corpora.batch import Batch, batch_of
from mstlink.corpora.errors import UnfitInputError, UsageError
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.registry import ReadKeywords, ReadOptions
from mstlink.corpora.io.files import PathLike, Source, all_files
from mstlink.corpora.io.outputs import atomic_folder, open_output
from mstlink.corpora.options import byte_size, split_options
from mstlink.embeddings import build, skipgram
from mstlink.embeddings.brown import build_clusters
from mstlink.embeddings.folder import write_folder
from mstlink.embeddings.links import Links
from mstlink.embeddings.options import (
    BrownKeywords,
    BrownOptions,
    LinkKeywords,
    LinkOptions,
    SkipGramKeywords,
    SkipGramOptions,
)
from mstlink.embeddings.paths import Clusters
from mstlink.embeddings.word2vec import write_vectors
from mstlink.loading import load
from mstlink.pipelines.pipeline import Pipeline
from mstlink.runs.progress import bar
from mstlink.runs.run_stats import RunStats
from mstlink.runs.sharding import ShardKeywords, ShardOptions
from mstlink.runs.streaming import chunks_of, meter_for, stream_through
from mstlink.runs.workers import WorkerContext
from mstlink.tools.link_counting import COUNTS, count_links, trees_of

Inputs: TypeAlias = Source | Sequence[Source]
Model: TypeAlias = Pipeline | PathLike | None
MEMORY = "1GB"


class _LinkKeywords(ReadKeywords, ShardKeywords, LinkKeywords, total=False):
    pass


class _VectorKeywords(ReadKeywords, SkipGramKeywords, total=False):
    pass


class _ClusterKeywords(ReadKeywords, BrownKeywords, total=False):
    pass


def build_link_embeddings(
    inputs: Inputs,
    output: PathLike,
    *,
    model: Model = None,
    memory: int | str = MEMORY,
    add: bool = False,
    **options: Unpack[_LinkKeywords],
) -> Links | None:
    """Writes a links folder and returns its contents, or with `shard` only counts and returns None.

    Parsed files are taken as they are, and anything else is parsed with `model`. The other options
    are those of `ReadOptions`, `ShardOptions` and `LinkOptions`.
    """
    reading, others = split_options(ReadOptions, options)
    sharding, others = split_options(ShardOptions, others)
    chosen, size = LinkOptions(**others), byte_size("memory", memory, least=1_000_000)
    if output == "-":
        raise UsageError("A folder cannot go to standard output. Name one with -o.")
    if chosen.method == "skipgram":
        skipgram.check_installed(" `--method svd` does without it.")
    if add and not Path(output, COUNTS).is_dir():
        raise UsageError(f"{output} has no {COUNTS}/ to add to. Give all the text, without --add.")
    sources = [] if add and not inputs else all_files(inputs, output)
    context = WorkerContext(_loaded(model), chosen.jobs)
    counted = count_links(
        sources,
        Path(output),
        context,
        reading,
        sharding,
        least=chosen.min_count,
        memory=size,
        add=add,
    )
    if counted is None:
        return None
    with atomic_folder(output) as folder, TemporaryDirectory(dir=folder) as scratch:
        links = build.build_links(counted.spool, counted.totals, chosen, Path(scratch))
        links = replace(links, about={**links.about, "files": counted.files})
        write_folder(links, folder)
    return links


def build_word_vectors(
    inputs: Inputs, output: Source, *, model: Model = None, **options: Unpack[_VectorKeywords]
) -> tuple[list[str], Floats]:
    """Writes vectors learned from dependency contexts, and returns the words and their vectors.

    It reads as `build_link_embeddings` does. See `ReadOptions` and `SkipGramOptions`.
    """
    reading, others = split_options(ReadOptions, options)
    chosen = SkipGramOptions(**others)
    skipgram.check_installed()
    work = partial(trees_of, _loaded(model))
    batches = _batches(work, all_files(inputs, output), reading, chosen.jobs)
    with open_output(output) as stream, TemporaryDirectory() as scratch:
        words, vectors = build.build_word_vectors(batches, chosen, Path(scratch))
        write_vectors(stream, words, vectors)
    return words, vectors


def build_brown_clusters(
    inputs: Inputs, output: Source, *, model: Model = None, **options: Unpack[_ClusterKeywords]
) -> Clusters:
    """Writes a `paths` file and returns its contents.

    Plain text is tokenised with `model`. See `ReadOptions` and `BrownOptions`.
    """
    reading, others = split_options(ReadOptions, options)
    chosen = BrownOptions(**others)
    work = partial(_words_of, _loaded(model))
    batches = _batches(work, all_files(inputs, output), reading, chosen.jobs)
    with open_output(output) as stream:
        clusters = build_clusters(batches, chosen, partial(bar, "Clustering"))
        clusters.write(stream)
    return clusters


def _loaded(model: Model) -> Pipeline | None:
    return model if model is None or isinstance(model, Pipeline) else load(model)


def _batches(
    work: Callable[[Chunk], tuple[Batch, RunStats]],
    sources: Sequence[Source],
    options: ReadOptions,
    jobs: int,
) -> Iterator[Batch]:
    with meter_for(sources) as meter:
        yield from stream_through(work, chunks_of(sources, options), jobs, meter.add)


def _words_of(model: Pipeline | None, chunk: Chunk) -> tuple[Batch, RunStats]:
    if chunk.format.needs_tokenizer and not model:
        remedy = "Give a model to tokenise it with (-m MODEL), or pass --format tokens"
        raise UnfitInputError(chunk.path, chunk.first_line, "this is plain text", remedy)
    batch = model.words_of(chunk) if model else batch_of(chunk)
    return batch, RunStats.of(chunk, batch, {})
