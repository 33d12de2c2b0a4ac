"""A trained model: text or words in, labelled trees out. A subclass supplies the trees."""

from __future__ import annotations

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from mstlink.corpora.annotations import stale_annotations, with_offsets
from mstlink.corpora.batch import Batch, batch_of
from mstlink.corpora.errors import UnfitInputError, UsageError
from mstlink.corpora.formats.chunking import smaller
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.text import TEXT, text_chunk
from mstlink.corpora.io.files import PathLike, Source, all_files
from mstlink.corpora.io.outputs import names_folder
from mstlink.corpora.options import flag_of, split_options
from mstlink.corpora.reading import batch_of_sentences
from mstlink.corpora.sentence import Sentence, sentences_in
from mstlink.runs.parse_options import ParseKeywords, ParseOptions
from mstlink.runs.run_stats import ProgressMeter, RunStats
from mstlink.runs.streaming import chunks_of, meter_for, stream_through
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.text.preprocessor import Preprocessor
from mstlink.storage.modelfile import VERSION, model_pieces, write_model

if TYPE_CHECKING:
    from mstlink.pipelines.explaining import Explanation
    from mstlink.runs.parsing import WriteKeywords

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Pipeline(ABC):
    """Made by `mstlink.train` or `mstlink.load`. It never changes, so threads may share it."""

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
        """For `info`: the `stages` after the front's, the `labels`, and anything else."""

    def explain(self, sentence: Sentence, word: int) -> Explanation:
        """The features that put a word, counted from 1, under its head and not the runner-up."""
        raise UsageError("Only a model made by `mstlink train` has features to explain.")

    def compact(self, max_size: int | str | None = None) -> Pipeline:
        """A copy with coarser weights and perhaps fewer links, whose file fits `max_size`."""
        raise UsageError("Only a model made by `mstlink train` can be compacted.")

    def save(self, path: PathLike) -> None:
        write_model(path, self, compress=self.compacted)

    def __repr__(self) -> str:
        return f"<Pipeline: {', '.join(self.info()['stages'])}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the model's file, so another process needs no access to it."""
        from mstlink.loading import from_bytes

        return from_bytes, (b"".join(model_pieces(self)),)

    def info(self) -> dict[str, Any]:
        """What the model can do and how it was made, as plain data."""
        own = self.describe()
        return {
            "format_version": VERSION,
            **own,
            "stages": [*self.preprocessor.stages, *own["stages"]],
            "word_tables": list(self.preprocessor.word_tables),
            "compacted": self.compacted,
            **json.loads(json.dumps(self.metadata)),
        }

    def parse(self, text: str | Iterable[Any], **options: Unpack[ParseKeywords]) -> list[Sentence]:
        """The parsed sentences of a text, or of lists of words, `TokenList`s or `Sentence`s."""
        chosen, meter = ParseOptions(**options), ProgressMeter()
        if isinstance(text, str) and (chosen.skip_bad or chosen.format not in ("auto", TEXT.name)):
            stream = BytesIO(text.encode(errors="surrogatepass"))
            options["encoding"] = None
            options["format"] = TEXT.name if chosen.format == "auto" else chosen.format
            return list(self.parse_files(stream, **options))
        if isinstance(text, str):
            chunks = smaller(text_chunk(text, Chunk(b"", TEXT, options=chosen)))
            return list(self._sentences(chunks, chosen, meter))
        batch, warnings = self.annotate(batch_of_sentences(text), chosen)
        meter.recall(RunStats(warnings=warnings))
        return list(sentences_in(batch))

    def parse_files(
        self, inputs: Source | Sequence[Source], **options: Unpack[ParseKeywords]
    ) -> Iterator[Sentence]:
        """Streams the parsed sentences of files and folders in any format."""
        chosen, sources = ParseOptions(**options), all_files(inputs)
        return self._sentences(chunks_of(sources, chosen), chosen, meter_for(sources))

    def write_parsed(
        self,
        inputs: Source | Sequence[Source],
        output: Source,
        *,
        compress: str | None = None,
        **options: Unpack[WriteKeywords],
    ) -> RunStats:
        """Parses files into one, which appears when it is whole, or into a folder of shards.

        The output is a folder if it is one already, or if its name ends with a slash.
        """
        from mstlink.runs.parsing import parse_to_file, parse_to_folder
        from mstlink.runs.sharding import ShardOptions

        sharding, others = split_options(ShardOptions, options)
        chosen, sources = ParseOptions(**others), all_files(inputs, output)
        if isinstance(output, str | os.PathLike) and names_folder(output):
            return parse_to_folder(self, sources, Path(output), chosen, sharding, compress)
        for name, value in {**vars(sharding), "compress": compress}.items():
            if value is not None:
                raise UsageError(f"{flag_of(name)} is for shards. Name a folder, as in -o DIR/.")
        return parse_to_file(self, sources, output, chosen)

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
        """All of a thread's work on one chunk."""
        parsed, warnings = self.annotate(batch := self.words_of(chunk), options)
        return finish(parsed), RunStats.of(chunk, batch, warnings)

    def words_of(self, chunk: Chunk) -> Batch:
        if not chunk.format.needs_tokenizer:
            return batch_of(chunk)
        if self.preprocessor.tokenizer is None:
            cause = "this is plain text, and the model has no tokenizer"
            remedy = "Give CoNLL-U, or use a model that was trained to read text"
            raise UnfitInputError(chunk.path, chunk.first_line, cause, remedy)
        return self.preprocessor.tokenizer.tokenize(chunk)

    def annotate(self, batch: Batch, options: ParseOptions) -> tuple[Batch, dict[str, str]]:
        """The batch with its tags and trees, and warnings by their kind."""
        if not len(batch):
            return batch, {}
        stale = stale_annotations(batch, options.confidence, options.k_best is not None)
        batch, words, warnings = self.preprocessor.prepare(batch, options.retag)
        batch, more = self.add_trees(batch, words, options)
        return with_offsets(batch) if options.offsets else batch, stale | warnings | more
