"""A trained model: text or words in, labelled trees out. A subclass supplies the trees."""

from __future__ import annotations

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from mstlink.corpora.annotations import stale_annotations, stale_deps, with_offsets
from mstlink.corpora.batch import Batch, batch_of
from mstlink.corpora.errors import UnfitInputError, UsageError
from mstlink.corpora.formats.chunking import ending_in_text, split_chunk
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.text import TEXT, newlines_doubt, text_chunk
from mstlink.corpora.io.files import PathLike, Source, all_files
from mstlink.corpora.io.lines import encoded
from mstlink.corpora.io.outputs import names_folder
from mstlink.corpora.options import flag_of, split_options
from mstlink.corpora.reading import batches_of_sentences
from mstlink.corpora.records import format_version
from mstlink.corpora.sentence import Sentence, sentences_in
from mstlink.runs.parse_options import ParseKeywords, ParseOptions
from mstlink.runs.run_stats import ProgressMeter, RunStats
from mstlink.runs.streaming import chunks_of, meter_for, stream_through
from mstlink.runs.threads import ordered_map
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.text.preprocessor import Preprocessor
from mstlink.storage.modelfile import model_file_parts, write_model

if TYPE_CHECKING:
    from mstlink.pipelines.explaining import Explanation
    from mstlink.runs.parsing import WriteKeywords

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Pipeline(ABC):
    """A trained model, made by `mstlink.train` or `mstlink.load`.

    It is immutable, so threads may share it. It can also be pickled.

    Examples
    --------
    >>> pipeline = mstlink.load()
    >>> pipeline.parse("She slept.")[0].heads
    [2, 0, 2]
    """

    preprocessor: Preprocessor
    metadata: Mapping[str, Any]
    compacted: bool = False

    @abstractmethod
    def add_trees(
        self, batch: Batch, words: Attributes, options: ParseOptions
    ) -> tuple[Batch, dict[str, str]]:
        """The tagged batch with its trees, and warnings by their kind."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """For `info`: the `stages` after the preprocessor's, the `labels`, and anything else."""

    def explain(self, sentence: Sentence, word: int) -> Explanation:
        """Lists the features that made the parser prefer a word's head to the runner-up.

        A neural model has no such features, and raises `UsageError`.

        Parameters
        ----------
        sentence : Sentence
            The sentence, as `parse` returns it.
        word : int
            The word's number, counted from 1.

        Returns
        -------
        Explanation
            It has `head`, `runner_up`, `margin`, `reasons` and `to_dict()`. Printing it gives the
            same text as `mstlink explain`.

        Examples
        --------
        >>> pipeline = mstlink.load()
        >>> sentence = pipeline.parse("She found a boat.")[0]
        >>> pipeline.explain(sentence, 4).head
        2
        """
        raise UsageError("Only a model made by `mstlink train` has features to explain.")

    def compact(self, max_size: int | str | None = None) -> Pipeline:
        """Makes a smaller copy of the model, with coarser weights and perhaps fewer links.

        A neural model cannot be compacted, and raises `UsageError`.

        Parameters
        ----------
        max_size : int or str, optional
            The largest size that the saved file may have: a number of bytes, or a string such as
            "12MB". Without it, the parser's weights are rounded slightly and all links are kept.

        Returns
        -------
        Pipeline
            The copy, which `save` writes compressed.

        Examples
        --------
        >>> small = mstlink.train("train.conllu", epochs=1).compact()
        >>> small.info()["compacted"]
        True
        """
        raise UsageError("Only a model made by `mstlink train` can be compacted.")

    def save(self, path: PathLike) -> None:
        """Writes the model file, which `mstlink.load` opens.

        Parameters
        ----------
        path : str or path
            The file to write. An older file is replaced only when the new one is complete.

        Examples
        --------
        >>> mstlink.load().save("copy.mstlink")
        >>> mstlink.load("copy.mstlink").info() == mstlink.load().info()
        True
        """
        write_model(path, self, compress=self.compacted)

    def __repr__(self) -> str:
        return f"<Pipeline: {', '.join(self.info()['stages'])}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the model's file, so another process needs no access to it."""
        from mstlink.loading import from_bytes

        return from_bytes, (b"".join(model_file_parts(self)),)

    def info(self) -> dict[str, Any]:
        """Describes what the model can do and how it was trained.

        Returns
        -------
        dict
            The data that `mstlink info --json` prints, such as `stages`, `labels` and `options`.

        Examples
        --------
        >>> "nsubj" in mstlink.load().info()["labels"]
        True
        """
        description = self.describe()
        return {
            "format_version": format_version(self),
            **description,
            "stages": [*self.preprocessor.stages, *description["stages"]],
            "word_tables": list(self.preprocessor.word_tables),
            "compacted": self.compacted,
            **json.loads(json.dumps(self.metadata)),
        }

    def parse(self, text: str | Iterable[Any], **options: Unpack[ParseKeywords]) -> list[Sentence]:
        """Parses a string, or sentences that are already split into words.

        Parameters
        ----------
        text : str or iterable
            A string is read as plain text, unless you pass `format`. Otherwise, each item is a
            sentence: a list of words, a `conllu.TokenList` or a `Sentence`.
        **options
            The options of `mstlink parse`, with `_` in place of `-`. docs/commands.md describes
            them all. The commonest are:

            - `retag`: replace the input's tags, features and lemmas with predicted ones.
            - `keep_heads`: keep the input's heads and labels, and predict only the missing ones.
            - `confidence`: add the probability of each head, label and tree.
            - `k_best`: return up to this many trees for each sentence, best first.
            - `jobs`: the number of threads, which never changes the result.

        Returns
        -------
        list of Sentence
            The parsed sentences, in order.

        Examples
        --------
        >>> pipeline = mstlink.load()
        >>> [sentence.forms for sentence in pipeline.parse("She slept. He left.")]
        [['She', 'slept', '.'], ['He', 'left', '.']]
        >>> pipeline.parse([["She", "slept", "."]])[0].labels
        ['nsubj', 'root', 'punct']
        """
        settings = self._settings(options)
        meter = ProgressMeter()
        if isinstance(text, str) and (
            settings.skip_bad or settings.format not in ("auto", TEXT.name)
        ):
            stream = BytesIO(text.encode(errors="surrogatepass"))
            options["encoding"] = None
            options["format"] = TEXT.name if settings.format == "auto" else settings.format
            return list(self.parse_files(stream, **options))
        if isinstance(text, str):
            data = encoded(text, "<text>")
            chunk = text_chunk(text, Chunk(b"", TEXT, options=settings))
            if doubt := newlines_doubt(data, settings):
                chunk = replace(chunk, doubt=f"{chunk.path}: {doubt}")
            return list(self._sentences(ending_in_text(split_chunk(chunk)), settings, meter))
        sentences: list[Sentence] = []
        work = partial(self.annotate, options=settings)
        for batch, warnings in ordered_map(work, batches_of_sentences(text), settings.jobs):
            meter.count_and_warn(RunStats(warnings=warnings))
            sentences += sentences_in(batch)
        return sentences

    def parse_files(
        self, inputs: Source | Sequence[Source], **options: Unpack[ParseKeywords]
    ) -> Iterator[Sentence]:
        """Parses files one sentence at a time, in memory that does not grow with the input.

        Parameters
        ----------
        inputs : str, path, binary stream, or a list of these
            Files or folders, in any format. "-" is standard input.
        **options
            The options of `parse`. Those for reading files include `format`, which is detected
            by default, `encoding`, and `skip_bad`, which skips bad documents with a warning.

        Returns
        -------
        iterator of Sentence
            The parsed sentences, in order.

        Examples
        --------
        >>> sentences = mstlink.load().parse_files("text.txt")
        >>> all(sentence.heads.count(0) == 1 for sentence in sentences)
        True
        """
        settings = self._settings(options)
        sources = all_files(inputs)
        return self._sentences(chunks_of(sources, settings), settings, meter_for(sources))

    def write_parsed(
        self,
        inputs: Source | Sequence[Source],
        output: Source,
        *,
        compress: str | None = None,
        **options: Unpack[WriteKeywords],
    ) -> RunStats:
        """Parses files, and writes the trees to one file or to a folder of shards.

        This is the fastest way to parse. A file appears only when it is complete. A run into a
        folder can be stopped, and the same call then resumes it.

        Parameters
        ----------
        inputs : str, path, binary stream, or a list of these
            Files or folders, in any format. "-" is standard input.
        output : str, path or binary stream
            Where to write. "-" is standard output. For shards, give an existing folder or a
            string that ends with a slash.
        compress : {"gz", "bz2", "xz", "zst"}, optional
            How to compress shards. A single file is compressed according to its extension.
        **options
            The options of `parse` and `parse_files`, and these for shards, which docs/corpora.md
            describes:

            - `shard_size`: the input in each shard, in bytes or as a string such as "4MB".
            - `shard`: a string "I/N", to do only share I of N shares of the shards.
            - `scheduler`: a Dask scheduler's address, or "local" to start `jobs` workers.

        Returns
        -------
        RunStats
            It has the counts `words` and `sentences`, and `skipped`, a list with a message for
            each bad document.

        Examples
        --------
        >>> stats = mstlink.load().write_parsed("test.conllu", "parsed.conllu", retag=True)
        >>> stats.sentences == len(list(mstlink.read("parsed.conllu")))
        True
        """
        from mstlink.runs.parsing import parse_to_file, parse_to_folder
        from mstlink.runs.sharding import ShardOptions

        sharding, others = split_options(ShardOptions, options)
        settings = self._settings(others)
        sources = all_files(inputs, output)
        if isinstance(output, str | os.PathLike) and names_folder(output):
            return parse_to_folder(self, sources, Path(output), settings, sharding, compress)
        for name, value in {**vars(sharding), "compress": compress}.items():
            if value is not None:
                raise UsageError(f"{flag_of(name)} is for shards. Name a folder, as in -o DIR/.")
        return parse_to_file(self, sources, output, settings)

    def _settings(self, options: Mapping[str, Any]) -> ParseOptions:
        """The user's options, with text read as this model's format version reads it."""
        tokenizer = self.preprocessor.tokenizer
        exact_text = tokenizer is not None and not tokenizer.is_version_1
        return ParseOptions(**options, exact_text=exact_text)

    def _sentences(
        self, chunks: Iterable[Chunk], options: ParseOptions, meter: ProgressMeter
    ) -> Iterator[Sentence]:
        work = partial(self.parse_chunk, options=options, finish=sentences_in)
        with meter:
            for sentences in stream_through(work, chunks, options.jobs, meter.add):
                yield from sentences

    def parse_chunk(
        self, chunk: Chunk, options: ParseOptions, finish: Callable[[Batch], Result]
    ) -> tuple[Result, RunStats]:
        """Reads and parses a chunk, and applies `finish` to the result in the same thread."""
        batch = self.words_of(chunk)
        parsed, warnings = self.annotate(batch, options)
        return finish(parsed), RunStats.of(chunk, batch, warnings)

    def words_of(self, chunk: Chunk) -> Batch:
        """Reads a chunk, with the tokenizer if it is raw text."""
        if not chunk.format.needs_tokenizer:
            return batch_of(chunk)
        if self.preprocessor.tokenizer is None:
            cause = "this is plain text, and the model has no tokenizer"
            remedy = "Give CoNLL-U, or use a model that was trained to read text"
            raise UnfitInputError(chunk.path, chunk.first_line, cause, remedy)
        return self.preprocessor.tokenizer.tokenize(chunk)

    def _retags_first(self, options: ParseOptions) -> bool:
        """Whether the preprocessor is to replace the input's tags."""
        return options.retag

    def annotate(self, batch: Batch, options: ParseOptions) -> tuple[Batch, dict[str, str]]:
        """The batch with its tags and trees, and warnings by their kind."""
        if not len(batch):
            return batch, {}
        stale_warnings = stale_annotations(batch, options.confidence, options.k_best is not None)
        stale_warnings |= stale_deps(batch, options.keep_heads)
        batch, words, warnings = self.preprocessor.prepare(batch, self._retags_first(options))
        batch, parser_warnings = self.add_trees(batch, words, options)
        if options.offsets:
            batch = with_offsets(batch)
        return batch, stale_warnings | warnings | parser_warnings
