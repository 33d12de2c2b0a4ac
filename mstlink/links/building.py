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
from mstlink.corpora.io.extensions import promised_format
from mstlink.corpora.io.files import PathLike, Source, all_files, check_not_input
from mstlink.corpora.io.locks import folder_lock
from mstlink.corpora.io.outputs import atomic_folder, names_folder, open_output
from mstlink.corpora.k_best import with_first_trees
from mstlink.corpora.options import byte_size, split_options
from mstlink.embeddings import build, skipgram
from mstlink.embeddings.brown import build_clusters
from mstlink.embeddings.composed.learning import learn_vectors
from mstlink.embeddings.composed.snapshots import Snapshots
from mstlink.embeddings.folder import check_replaceable, write_folder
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
from mstlink.links.counting import COUNTS, LinkCounts, count_links, trees_of
from mstlink.loading import load
from mstlink.log import bar
from mstlink.pipelines.pipeline import Pipeline
from mstlink.runs.parse_options import ParseOptions
from mstlink.runs.run_stats import RunStats
from mstlink.runs.shards.options import ShardKeywords, ShardOptions
from mstlink.runs.streaming import chunks_of, meter_for, stream_through
from mstlink.runs.workers import WorkerContext

Inputs: TypeAlias = Source | Sequence[Source]
Model: TypeAlias = Pipeline | PathLike | None
_DEFAULT_MEMORY = 10**9  # for the stages that can work in less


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
    memory: int | str | None = None,
    add: bool = False,
    **options: Unpack[_LinkKeywords],
) -> Links | None:
    """Learns link embeddings (Bansal, 2015) from a corpus, and writes a links folder.

    A link is a pair of a head word and a dependent word. If a run is stopped, the same call resumes
    it.

    Parameters
    ----------
    inputs : str, path, binary stream, or a list of these
        Files or folders. Parsed files are used as they are, and others are parsed with `model`.
    output : str or path
        The folder to write.
    model : Pipeline, str or path, optional
        The parser for inputs that are not parsed, such as "english".
    memory : int or str, optional
        The memory that each worker may use, in bytes or as a string such as "4GB". Skip-gram is
        refused if it needs more. By default it has no limit, and the other stages use 1GB.
    add : bool
        Whether to add the inputs to the counts that `output` already holds.
    **options
        The options of `mstlink build-link-embeddings`, with `_` in place of `-`. docs/links.md
        describes them. The commonest are:

        - `method`: how each frequent link gets its own vector. "skipgram" is the default and needs
          gensim, "svd" is faster, and "none" leaves only the composed vectors and the counts.
        - `composed_rows`: the most rows of composed vectors; 40,000 by default.
        - `min_count`: how often a link must occur to be kept; 4 by default.
        - `dimensions`: the length of each vector; 100 by default.
        - `clusters`: the number of clusters of links; 1000 by default.
        - `jobs`: the number of threads.

    Returns
    -------
    Links or None
        The folder's contents. With the option `shard`, links are only counted, and this is None.

    Examples
    --------
    >>> links = mstlink.build_link_embeddings("train.conllu", "links", method="svd", dimensions=4)
    >>> links.vectors.shape == (len(links), 4)
    True
    """
    reading, others = split_options(ReadOptions, options)
    sharding, others = split_options(ShardOptions, others)
    settings = LinkOptions(**others)
    limit = None if memory is None else byte_size("memory", memory, minimum=1_000_000)
    if output == "-":
        raise UsageError("A folder cannot go to standard output. Name one with -o.")
    if not names_folder(output):
        promised_format(output, [])
    if settings.method == "skipgram":
        skipgram.check_installed(" `--method svd` and `--method none` do without it.")
    if add and not Path(output, COUNTS).is_dir():
        raise UsageError(f"{output} has no {COUNTS}/ to add to. Give all the text, without --add.")
    sources = [] if add and not inputs else all_files(inputs, output)
    context = WorkerContext(_reader_for(output, model), settings.jobs)
    check_replaceable(output)
    with folder_lock(output, sharding.shard):
        counts = count_links(
            sources,
            Path(output),
            context,
            reading,
            sharding,
            min_count=settings.min_count,
            memory=limit or _DEFAULT_MEMORY,
            add=add,
        )
        if counts is None:
            return None
        return _learn_and_write(counts, Path(output), settings, limit)


def _learn_and_write(
    counts: LinkCounts, folder: Path, options: LinkOptions, limit: int | None
) -> Links:
    spool, memory = counts.spool, limit or _DEFAULT_MEMORY
    snapshots = Snapshots(folder / COUNTS)
    watch = partial(bar, "Composed vectors")
    learn_composed = partial(learn_vectors, spool, options, memory, snapshots, watch)
    with atomic_folder(folder) as scratch, TemporaryDirectory(dir=scratch) as tuples:
        links = build.build_links(
            spool, counts.totals, options, Path(tuples), limit, learn_composed
        )
    links = replace(links, about={**links.about, "files": counts.files})
    write_folder(links, folder)
    snapshots.clear()
    return links


def build_word_vectors(
    inputs: Inputs, output: Source, *, model: Model = None, **options: Unpack[_VectorKeywords]
) -> tuple[list[str], Floats]:
    """Learns word vectors from dependency contexts (Bansal, Gimpel and Livescu, 2014).

    This needs gensim.

    Parameters
    ----------
    inputs : str, path, binary stream, or a list of these
        Files or folders. Parsed files are used as they are, and others are parsed with `model`.
    output : str, path or binary stream
        The file to write, in word2vec's text format.
    model : Pipeline, str or path, optional
        The parser for inputs that are not parsed, such as "english".
    **options
        The options of `mstlink build-word-vectors`, with `_` in place of `-`. docs/links.md
        describes them. The commonest are:

        - `min_count`: how often a word must occur to be kept; 10 by default.
        - `dimensions`: the length of each vector; 100 by default.
        - `jobs`: the number of threads.

    Returns
    -------
    words : list of str
        The words that were kept.
    vectors : numpy.ndarray
        One row for each word.

    Examples
    --------
    >>> words, vectors = mstlink.build_word_vectors("train.conllu", "vectors.txt", dimensions=4)
    >>> vectors.shape == (len(words), 4)
    True
    """
    reading, others = split_options(ReadOptions, options)
    settings = SkipGramOptions(**others)
    skipgram.check_installed()
    batches = _batches(
        trees_of, _reader_for(output, model), all_files(inputs, output), reading, settings.jobs
    )
    promised_format(output, ["vec", "txt"])
    with open_output(output) as stream, TemporaryDirectory() as scratch:
        words, vectors = build.build_word_vectors(batches, settings, Path(scratch))
        write_vectors(stream, words, vectors)
    return words, vectors


def build_brown_clusters(
    inputs: Inputs, output: Source, *, model: Model = None, **options: Unpack[_ClusterKeywords]
) -> Clusters:
    """Clusters words by their neighbours in text (Brown et al., 1992).

    Parameters
    ----------
    inputs : str, path, binary stream, or a list of these
        Files or folders, in any format. They need not be parsed.
    output : str, path or binary stream
        The `paths` file to write, with a line for each word.
    model : Pipeline, str or path, optional
        The model whose tokenizer reads plain text, such as "english".
    **options
        The options of `mstlink build-brown-clusters`, with `_` in place of `-`. docs/links.md
        describes them. The commonest are:

        - `clusters`: the number of clusters; 1000 by default.
        - `min_count`: how often a word must occur to be kept; 10 by default.
        - `jobs`: the number of threads for tokenising.

    Returns
    -------
    Clusters
        The file's contents: `words`, and each word's `bits` and `counts`.

    Examples
    --------
    >>> clusters = mstlink.build_brown_clusters("train.conllu", "paths", clusters=4, min_count=2)
    >>> len(set(clusters.bits))
    4
    """
    reading, others = split_options(ReadOptions, options)
    settings = BrownOptions(**others)
    batches = _batches(
        _words_of, _reader_for(output, model), all_files(inputs, output), reading, settings.jobs
    )
    promised_format(output, ["txt", "tsv"])
    with open_output(output) as stream:
        clusters = build_clusters(batches, settings, partial(bar, "Clustering"))
        clusters.write(stream)
    return clusters


def _reader_for(output: Source, model: Model) -> Pipeline | None:
    """The model that reads raw text, whose file must not be the output."""
    if model is None or isinstance(model, Pipeline):
        return model
    if Path(model).is_file():
        check_not_input(output, model)
    return load(model)


def _batches(
    read: Callable[[Pipeline | None, Chunk], tuple[Batch, RunStats]],
    model: Pipeline | None,
    sources: Sequence[Source],
    options: ReadOptions,
    jobs: int,
) -> Iterator[Batch]:
    chunks = chunks_of(sources, options)
    if model:
        chunks = model.in_pieces(model.language_checked(chunks), ParseOptions())
    with meter_for(sources) as meter:
        yield from stream_through(partial(read, model), chunks, jobs, meter.add)


def _words_of(model: Pipeline | None, chunk: Chunk) -> tuple[Batch, RunStats]:
    if chunk.format.needs_tokenizer and not model:
        remedy = "Give a model to tokenise it with (-m MODEL), or pass --format tokens"
        raise UnfitInputError(chunk.path, chunk.first_line, "this is plain text", remedy)
    chunk = with_first_trees(chunk)
    batch = model.words_of(chunk) if model else batch_of(chunk)
    return batch, RunStats.of(chunk, batch, {})
