"""A trained model: text or words in, labelled trees out."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from io import BytesIO
from typing import Any, TypeVar

import numpy as np

from mstlink.attributes import BLANK, Attributes
from mstlink.compacting import shrink
from mstlink.corpora.batch import Batch
from mstlink.corpora.chunks import Chunk, read_chunks
from mstlink.corpora.column import Column
from mstlink.corpora.errors import InputError, warn
from mstlink.corpora.files import PathLike, Source, as_sources, open_output
from mstlink.corpora.options import check_at_least
from mstlink.corpora.reading import batch_of, batch_of_words
from mstlink.corpora.sentence import Sentence
from mstlink.features.links import LinkTable
from mstlink.modelfile import VERSION, read_model, write_model
from mstlink.stages.classifier import Classifier
from mstlink.stages.factors import Factors
from mstlink.stages.labeller import Labeller
from mstlink.stages.lexicon import Lexicon, Summary
from mstlink.stages.morphology import Morphology
from mstlink.stages.parser import MAX_WORDS, Parser
from mstlink.stages.pruner import Profiles, Pruner
from mstlink.stages.rewriter import Rewriter
from mstlink.stages.tagger import Tagger
from mstlink.stages.tokenizer import Tokenizer
from mstlink.stages.word_table import WordTable, columns_from
from mstlink.tables import KeyTable, Lists
from mstlink.threads import ordered_map
from mstlink.weights import Weights

Result = TypeVar("Result")
_WORD_FIELDS = ("form", "lemma", "upos", "xpos", "feats")


@dataclass(frozen=True, eq=False, repr=False)
class Pipeline:
    """Made by `mstlink.train` or `mstlink.load`. It never changes, so threads may share it."""

    tokenizer: Tokenizer | None
    word_tables: Mapping[str, WordTable]
    morphology: Morphology
    parser: Parser
    labeller: Labeller
    tagsets: Mapping[str, Sequence[str]]  # the UPOS and XPOS values of the training data
    blank_fields: Sequence[str]  # the columns that the training data left empty
    about: Mapping[str, Any]
    compacted: bool = False

    def save(self, path: PathLike) -> None:
        write_model(path, self, compress=self.compacted)

    def compact(self, max_size: int | None = None) -> Pipeline:
        """A copy with coarser weights and perhaps fewer links, whose file fits `max_size` bytes."""
        return shrink(replace(self, compacted=True), max_size)

    def info(self) -> dict[str, Any]:
        """What the model can do and how it was made, as plain data."""
        stages = {
            "tokenizer": self.tokenizer,
            "tagger": self.morphology.tagger,
            "lemmatizer": self.morphology.lemmatizer,
            "pruner": self.parser.pruner,
            "parser": self.parser,
            "labeller": self.labeller,
        }
        factors = self.parser.factors
        return {
            "format_version": VERSION,
            "stages": [name for name, stage in stages.items() if stage],
            "decoder": "projective" if self.parser.projective else "nonprojective",
            "templates": {part: len(texts) for part, texts in factors.templates.items()},
            "weights": factors.layout.size,
            "links": {role: int(np.count_nonzero(t.entries)) for role, t in factors.links.items()},
            "word_tables": list(self.word_tables),
            "compacted": self.compacted,
            "labels": sorted(self.labeller.labels),
            **json.loads(json.dumps(self.about)),
        }

    def parse(
        self, text: str | Iterable[Sequence[str]], *, newlines: str = "auto"
    ) -> list[Sentence]:
        """The parsed sentences of a text, or of some lists of words."""
        if isinstance(text, str):
            stream = BytesIO(text.encode(errors="surrogatepass"))
            return list(self.parse_files(stream, format="text", newlines=newlines))
        sentences = list(text)
        if any(isinstance(words, str) for words in sentences):
            raise TypeError("Give one string of text, or a list of words for each sentence.")
        batch, doubts = self.annotate(batch_of_words(sentences, Chunk(b"", "tokens", "<words>")))
        for doubt in doubts.values():
            warn(doubt)
        return list(batch)

    def parse_files(
        self,
        inputs: Source | Sequence[Source],
        *,
        format: str = "auto",
        encoding: str | None = None,
        newlines: str = "auto",
        retag: bool = False,
        jobs: int = 1,
    ) -> Iterator[Sentence]:
        """Streams the parsed sentences of files in any format."""
        chunks = _chunks(inputs, format, encoding, newlines)
        for batch in self.map_parsed(lambda batch: batch, chunks, retag=retag, jobs=jobs):
            yield from batch

    def write_parsed(
        self,
        inputs: Source | Sequence[Source],
        output: Source,
        *,
        format: str = "auto",
        encoding: str | None = None,
        newlines: str = "auto",
        retag: bool = False,
        jobs: int = 1,
    ) -> None:
        """Parses files into one, which appears only when all of it is written."""
        chunks = _of_one_format(_chunks(inputs, format, encoding, newlines))
        with open_output(output) as stream:
            for text in self.map_parsed(Batch.to_bytes, chunks, retag=retag, jobs=jobs):
                stream.write(text)

    def map_parsed(
        self,
        finish: Callable[[Batch], Result],
        chunks: Iterable[Chunk],
        *,
        retag: bool = False,
        jobs: int = 1,
    ) -> Iterator[Result]:
        """`finish` of each chunk once it is parsed, in order. Each kind of doubt is voiced once."""
        check_at_least(1, jobs=jobs)

        def work(chunk: Chunk) -> tuple[Result, dict[str, str]]:
            batch, doubts = self.annotate(self.words_of(chunk), retag)
            return finish(batch), doubts

        voiced: set[str] = set()
        for result, doubts in ordered_map(work, chunks, jobs):
            for kind in sorted(doubts.keys() - voiced):
                voiced.add(kind)
                warn(doubts[kind])
            yield result

    def words_of(self, chunk: Chunk) -> Batch:
        if chunk.format != "text":
            return batch_of(chunk)
        if self.tokenizer is None:
            cause = "this is plain text, and the model has no tokenizer"
            remedy = "Give tagged CoNLL-U, or train without --tags gold"
            raise InputError(chunk.path, chunk.first_line, cause, remedy)
        return self.tokenizer.tokenize(chunk)

    def annotate(self, batch: Batch, retag: bool = False) -> tuple[Batch, dict[str, str]]:
        """The batch with its tags and trees, and warnings by their kind."""
        if not len(batch):
            return batch, {}
        words = Attributes(batch, batch.bounds)
        batch = batch.with_columns(columns_from(self.word_tables, words))
        batch, columns = self._tag(batch, words := words.retagged(batch), retag)
        words = words.retagged(batch.with_columns(columns))
        heads = self.parser.attach(words)
        doubts = self._doubts(batch, columns)
        return batch.with_trees(heads, self.labeller.label(words, heads)), doubts

    def _tag(self, batch: Batch, words: Attributes, retag: bool) -> tuple[Batch, dict[str, Column]]:
        """The batch with tags where they are due, and the columns for the parser to read.

        A word with only one of UPOS and XPOS keeps its columns, but the parser is shown the rest.
        """
        blank = Column.blank(len(batch))
        columns = {
            name: blank if name in self.blank_fields else batch[name] for name in _WORD_FIELDS
        }
        untagged = batch["upos"].is_blank() & batch["xpos"].is_blank()
        lacking = untagged.copy()
        for name, tagset in self.tagsets.items():
            if "_" not in tagset:
                lacking |= batch[name].is_blank()
        wants_tags = not {"upos", "xpos"} <= set(self.blank_fields)
        if self.morphology.tagger is None and wants_tags and (retag or untagged.all()):
            cause = (
                f"{'retagging needs' if retag else 'these words have no tags, and need'} a tagger"
            )
            remedy = "This model has none: give it tagged words, or train without --tags gold"
            raise batch.error(0, cause, remedy)
        if not (retag or lacking.any()):
            return batch, columns
        written = {}
        for name, predicted in self.morphology.predict(words).items():
            empty = batch[name].is_blank()
            columns[name] = predicted.where(retag | (lacking & empty), batch[name])
            if retag or untagged.any():
                written[name] = predicted.where(retag | (untagged & empty), batch[name])
        return batch.with_columns(written), columns

    @cached_property
    def _known_tags(self) -> dict[str, KeyTable]:
        return {name: KeyTable.of(Column.of(tags).hashes()) for name, tags in self.tagsets.items()}

    def _doubts(self, batch: Batch, columns: Mapping[str, Column]) -> dict[str, str]:
        doubts: dict[str, str] = {}
        for name, known in self._known_tags.items():
            hashes = columns[name].hashes()
            for word in np.flatnonzero(known.find(hashes) < 0)[:1]:
                tag = columns[name][word : word + 1].strings()[0]
                what = "is missing" if hashes[word] == BLANK else f"{tag!r} is unknown to the model"
                remedy = "Pass --retag" if self.morphology.tagger else "Use its treebank's tags"
                doubts.setdefault(
                    "tags",
                    f"{batch.place(word)}: the {name.upper()} tag {what}. Unknown tags make trees "
                    f"worse, and later ones are not reported. {remedy}.",
                )
        for sentence in np.flatnonzero(np.diff(batch.bounds) > MAX_WORDS)[:1]:
            doubts["length"] = (
                f"{batch.place(batch.bounds[sentence])}: this sentence has over {MAX_WORDS} words. "
                "Such sentences are parsed in pieces, which are then joined into one tree."
            )
        return doubts


def _chunks(
    inputs: Source | Sequence[Source], format: str, encoding: str | None, newlines: str
) -> Iterator[Chunk]:
    for source in as_sources(inputs):
        yield from read_chunks(source, format, encoding, newlines)


def _of_one_format(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """Refuses inputs whose outputs no reader could take from one file."""
    first = None
    for chunk in chunks:
        written = "conllu" if chunk.format in ("text", "tokens", "conllx") else chunk.format
        if (first := first or written) != written:
            cause = f"this file would be written as {written}, and those before it as {first}"
            raise InputError(chunk.path, chunk.first_line, cause, "Parse it into a file of its own")
        yield chunk


_RECORDS = (
    *(Pipeline, Tokenizer, Morphology, Tagger, Rewriter, Parser, Pruner, Labeller),
    *(
        Profiles,
        Factors,
        Classifier,
        Lexicon,
        Summary,
        LinkTable,
        KeyTable,
        Lists,
        Weights,
        WordTable,
    ),
)


def load(path: PathLike) -> Pipeline:
    """Opens a model file."""
    pipeline = read_model(path, _RECORDS)
    if not isinstance(pipeline, Pipeline):
        raise InputError(str(path), None, "this model holds no pipeline", "Train it again")
    return pipeline
