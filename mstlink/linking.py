"""Builds link embeddings from files, parsing those that have no trees yet."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mstlink.corpora.batch import Batch
from mstlink.corpora.chunks import Chunk, read_chunks
from mstlink.corpora.errors import InputError
from mstlink.corpora.files import PathLike, Source, as_sources, atomic_folder, name_of
from mstlink.corpora.reading import batch_of
from mstlink.corpora.trees import check_trees
from mstlink.embeddings.build import build_links
from mstlink.embeddings.folder import Links
from mstlink.embeddings.options import LinkOptions
from mstlink.pipeline import Pipeline, load
from mstlink.progress import log, with_word_count


def build_link_embeddings(
    inputs: Source | Sequence[Source],
    output: PathLike,
    *,
    model: Pipeline | PathLike | None = None,
    format: str = "auto",
    encoding: str | None = None,
    newlines: str = "auto",
    **options: Any,
) -> Links:
    """Writes a links folder and returns its contents. `LinkOptions` lists the options.

    Parsed files are taken as they are, and anything else is parsed with `model`.
    """
    chosen, sources = LinkOptions(**options), as_sources(inputs)
    pipeline = model if model is None or isinstance(model, Pipeline) else load(model)

    def batches() -> Iterator[Batch]:
        for source in sources:
            log.info(f"Reading {name_of(source)}")
            yield from _trees(
                read_chunks(source, format, encoding, newlines), pipeline, chosen.jobs
            )

    with atomic_folder(output) as folder, TemporaryDirectory(dir=folder) as scratch:
        links = build_links(with_word_count(batches(), len), chosen, Path(scratch))
        names = [Path(name_of(source)).name for source in sources]
        links = replace(links, about={**links.about, "files": names})
        links.write(folder)
    return links


def _trees(chunks: Iterator[Chunk], pipeline: Pipeline | None, jobs: int) -> Iterator[Batch]:
    """A file counts as parsed if any word near its start has a head."""
    first = next(chunks, None)
    if first is None:
        return
    chunks = chain([first], chunks)
    if first.format != "text" and (batch_of(first).heads >= 0).any():
        for batch in map(batch_of, chunks):
            check_trees(batch)
            yield batch
    elif pipeline:
        yield from pipeline.map_parsed(lambda batch: batch, chunks, jobs=jobs)
    else:
        remedy = "Give a model to parse it with (-m MODEL)"
        raise InputError(first.path, first.first_line, "this file is not parsed", remedy)
