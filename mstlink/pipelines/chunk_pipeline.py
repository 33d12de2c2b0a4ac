"""Takes chunks of input through the tokenizer and the stages. `Pipeline` is its public face."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from mstlink.corpora.annotations import with_offsets, without_stale
from mstlink.corpora.batch import Batch, batch_of
from mstlink.corpora.enhancing import with_enhanced
from mstlink.corpora.errors import UnfitInputError, warn
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.text import TEXT
from mstlink.corpora.reading import batches_of_sentences
from mstlink.pipelines.stages import Stages, table_of
from mstlink.pipelines.wrong_language import MIN_BYTES, language_checked
from mstlink.runs.parse_options import ParseKeywords, ParseOptions
from mstlink.runs.run_stats import ProgressMeter, RunStats
from mstlink.runs.streaming import (
    chunk_of_string,
    chunks_of_string,
    stream_through,
    tokenised_pieces,
)
from mstlink.runs.threads import ordered_map
from mstlink.stages.text.language import Language
from mstlink.stages.text.pieces import PIECE_BYTES

Result = TypeVar("Result")
_DEFAULTS = ParseOptions()
_SHORT_TEXT = 4000  # characters


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ChunkPipeline(Stages, ABC):
    language: Language | None = None

    @abstractmethod
    def _with_trees(self, batch: Batch, options: ParseOptions) -> tuple[Batch, dict[str, str]]:
        """The batch with its tags and trees, and warnings by their kind."""

    def _with_tags(self, batch: Batch, options: ParseOptions) -> Batch:
        """For a run that stops before the trees."""
        return self._run(batch, table_of(batch), options.retag, with_trees=False)[0]

    def _parsed(
        self, text: str | Iterable[Any], options: ParseKeywords, finish: Callable[[Batch], Result]
    ) -> Iterator[Result]:
        """What `finish` makes of each parsed batch of a string, or of sentences."""
        settings = ParseOptions(**options) if options else _DEFAULTS
        if isinstance(text, str) and _is_one_short_line(text, settings):
            chunk = chunk_of_string(text, settings)
            if len(chunk.data) >= MIN_BYTES:
                next(self.language_checked([chunk]))
            batch, warnings = self.annotate(self.words_of(chunk, settings), settings)
            for warning in warnings.values():
                warn(warning)
            yield finish(batch)
            return
        meter = ProgressMeter()
        if isinstance(text, str):
            yield from self._finished(chunks_of_string(text, settings), settings, meter, finish)
            return
        work = partial(self.annotate, options=settings)
        batches = language_checked(batches_of_sentences(text), self.language)
        for batch, warnings in ordered_map(work, batches, settings.jobs):
            meter.count_and_warn(RunStats(warnings=warnings))
            yield finish(batch)

    def _finished(
        self,
        chunks: Iterable[Chunk],
        options: ParseOptions,
        meter: ProgressMeter,
        finish: Callable[[Batch], Result],
    ) -> Iterator[Result]:
        work = partial(self.parse_chunk, options=options, finish=finish)
        chunks = self.in_pieces(self.language_checked(chunks), options)
        with meter:
            yield from stream_through(work, chunks, options.jobs, meter.add)

    def language_checked(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        return language_checked(chunks, self.language)

    def in_pieces(self, chunks: Iterable[Chunk], options: ParseOptions) -> Iterator[Chunk]:
        """Tokenises the chunks that are too long for one batch, and passes the others on."""
        tokenizer = self.tokenizer
        for chunk in chunks:
            size = len(chunk.data) + sum(len(record.text) for record in chunk.records)
            if not (tokenizer and chunk.format.needs_tokenizer and size > 2 * PIECE_BYTES):
                yield chunk
                continue
            tokenize = partial(tokenizer.pieces, options=options)
            yield from tokenised_pieces(chunk, tokenize)

    def parse_chunk(
        self, chunk: Chunk, options: ParseOptions, finish: Callable[[Batch], Result]
    ) -> tuple[Result, RunStats]:
        """Reads and parses a chunk, and applies `finish` to the result in the same thread."""
        batch = self.words_of(chunk, options)
        parsed, warnings = self.annotate(batch, options)
        return finish(parsed), RunStats.of(chunk, batch, warnings)

    def words_of(self, chunk: Chunk, options: ParseOptions = _DEFAULTS) -> Batch:
        """Reads a chunk, with the tokenizer if it is raw text."""
        if not chunk.format.needs_tokenizer:
            return batch_of(chunk)
        if self.tokenizer is None:
            cause = "this is plain text, and the model has no tokenizer"
            remedy = "Give CoNLL-U, or use a model that was trained to read text"
            raise UnfitInputError(chunk.path, chunk.first_line, cause, remedy)
        rows = chunk.rows or self.tokenizer.tokenize(chunk, options)
        return Batch(rows, known_doc_ids={0: chunk.doc_id})

    def annotate(self, batch: Batch, options: ParseOptions) -> tuple[Batch, dict[str, str]]:
        """The batch with its tags and trees, and warnings by their kind."""
        if not len(batch):
            return batch, {}
        warnings: dict[str, str] = {}
        if options.until == "parser":
            batch, warnings = self._with_trees(without_stale(batch, options.keep_heads), options)
        elif options.until == "tagger":
            batch = self._with_tags(batch, options)
        if options.enhanced:
            batch = with_enhanced(batch)
        if options.offsets:
            batch = with_offsets(batch)
        return batch, warnings


def _is_one_short_line(text: str, options: ParseOptions) -> bool:
    """Such a string needs no chunks, threads or progress meter."""
    is_plain = options.format in ("auto", TEXT.name) and not options.skip_bad
    return is_plain and len(text) <= _SHORT_TEXT and "\n" not in text and "\r" not in text
