"""Builds links, word vectors and Brown clusters from files, with a model to read raw text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

from mstlink.corpora.arrays import Floats
from mstlink.corpora.batch import Batch
from mstlink.corpora.chunks import Chunk, read_chunks
from mstlink.corpora.errors import InputError
from mstlink.corpora.files import PathLike, Source, as_sources, atomic_folder, name_of, open_output
from mstlink.corpora.reading import batch_of
from mstlink.corpora.trees import check_trees
from mstlink.embeddings import build
from mstlink.embeddings.brown import build_clusters
from mstlink.embeddings.folder import write_folder
from mstlink.embeddings.links import Links
from mstlink.embeddings.options import BrownOptions, LinkOptions, SkipGramOptions
from mstlink.embeddings.paths import Clusters
from mstlink.embeddings.word2vec import write_vectors
from mstlink.pipeline import Pipeline, load
from mstlink.progress import bar, log, with_word_count
from mstlink.threads import ordered_map

Inputs: TypeAlias = Source | Sequence[Source]
Reader: TypeAlias = Callable[[Chunk, Iterator[Chunk], Pipeline | None, int], Iterator[Batch]]


def build_link_embeddings(inputs: Inputs, output: PathLike, **options: Any) -> Links:
    """Writes a links folder and returns its contents.

    Parsed files are taken as they are, and anything else is parsed with `model`. The other options
    are `format`, `encoding`, `newlines` and those of `LinkOptions`.
    """
    batches, rest = _read(inputs, _trees, **options)
    chosen = LinkOptions(**rest)
    with atomic_folder(output) as folder, TemporaryDirectory(dir=folder) as scratch:
        links = build.build_links(batches, chosen, Path(scratch))
        names = [Path(name_of(source)).name for source in as_sources(inputs)]
        links = replace(links, about={**links.about, "files": names})
        write_folder(links, folder)
    return links


def build_word_vectors(inputs: Inputs, output: Source, **options: Any) -> tuple[list[str], Floats]:
    """Writes vectors learned from dependency contexts, and returns the words and their vectors.

    It reads as `build_link_embeddings` does, and takes the options of `SkipGramOptions`.
    """
    batches, rest = _read(inputs, _trees, **options)
    chosen = SkipGramOptions(**rest)
    with open_output(output) as stream, TemporaryDirectory() as scratch:
        words, vectors = build.build_word_vectors(batches, chosen, Path(scratch))
        write_vectors(stream, words, vectors)
    return words, vectors


def build_brown_clusters(inputs: Inputs, output: Source, **options: Any) -> Clusters:
    """Writes a `paths` file and returns its contents.

    Plain text is tokenised with `model`. The other options are `format`, `encoding`, `newlines`
    and those of `BrownOptions`.
    """
    batches, rest = _read(inputs, _words, **options)
    chosen = BrownOptions(**rest)
    with open_output(output) as stream, TemporaryDirectory() as scratch:
        clusters = build_clusters(batches, chosen, Path(scratch), partial(bar, "Clustering"))
        clusters.write(stream)
    return clusters


def _read(
    inputs: Inputs,
    reader: Reader,
    /,
    *,
    model: Pipeline | PathLike | None = None,
    format: str = "auto",
    encoding: str | None = None,
    newlines: str = "auto",
    **rest: Any,
) -> tuple[Iterator[Batch], dict[str, Any]]:
    """The batches, which are read only when asked for, and the options that are left."""
    sources = as_sources(inputs)
    pipeline = model if model is None or isinstance(model, Pipeline) else load(model)

    def batches() -> Iterator[Batch]:
        for source in sources:
            log.info(f"Reading {name_of(source)}")
            chunks = read_chunks(source, format, encoding, newlines)
            if first := next(chunks, None):
                yield from reader(first, chain([first], chunks), pipeline, rest.get("jobs", 1))

    return with_word_count(batches(), len), rest


def _trees(
    first: Chunk, chunks: Iterator[Chunk], model: Pipeline | None, jobs: int
) -> Iterator[Batch]:
    """A file counts as parsed if any word near its start has a head."""

    def checked(chunk: Chunk) -> Batch:
        check_trees(batch := batch_of(chunk))
        return batch

    if first.format != "text" and (batch_of(first).heads >= 0).any():
        return ordered_map(checked, chunks, jobs)
    if model:
        return model.map_parsed(lambda batch: batch, chunks, jobs=jobs)
    remedy = "Give a model to parse it with (-m MODEL)"
    raise InputError(first.path, first.first_line, "this file is not parsed", remedy)


def _words(
    first: Chunk, chunks: Iterator[Chunk], model: Pipeline | None, jobs: int
) -> Iterator[Batch]:
    if first.format == "text" and not model:
        remedy = "Give a model to tokenise it with (-m MODEL), or pass --format tokens"
        raise InputError(first.path, first.first_line, "this is plain text", remedy)
    return ordered_map(model.words_of if model else batch_of, chunks, jobs)
