"""From plain text to words: cuts tokens, ends sentences and expands multiword tokens."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np

from mstlink.corpora.arrays import Ints
from mstlink.corpora.column import Column
from mstlink.corpora.formats._text_rows import TextRows
from mstlink.corpora.formats.columns import CONLLU_COLUMNS
from mstlink.corpora.formats.documents import Documents
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.rows import Rows
from mstlink.corpora.text.nfc import composed, composed_column, original_offsets
from mstlink.engine.tokenizer import TokenizerStage
from mstlink.kernels.words.words import Words
from mstlink.stages.common.classifier import Classifier
from mstlink.stages.common.containers import KeyTable
from mstlink.stages.common.workspaces import per_thread
from mstlink.stages.text.edit_scripts import EditScriptClassifier
from mstlink.stages.text.expander import Expander
from mstlink.stages.text.hyphenation import Unhyphenated
from mstlink.stages.text.known_words import KnownWords
from mstlink.stages.text.normalised_text import NormalisedText, as_read, as_typed
from mstlink.stages.text.pieces import Tokens, pieces_of
from mstlink.stages.text.protected import Protected
from mstlink.storage.checks import require

_WHITE_SPACE = re.compile(r"\s{2,}|[^\S \xa0]")
_NO_SPANS = np.zeros((0, 2), np.int32)


class TextOptions(Protocol):
    @property
    def normalise_spaces(self) -> bool: ...

    @property
    def protected(self) -> Protected | None: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Tokenizer:
    # The trigrams that make a plain gap ambiguous. With None, the language has no spaces.
    exceptions: KeyTable | None
    # For a word, a bit for each place where it may be cut. Above those keys, the trigrams in
    # which any word may be cut.
    word_cuts: KeyTable | None = None
    token_splitter: Classifier
    sentence_splitter: Classifier
    transcript_splitter: Classifier | None = None
    mwt_expander: Expander | EditScriptClassifier | None
    known_words: KnownWords
    abbreviations: KeyTable | None  # the class of each
    names_speakers_first: bool = False  # whether `"Why?" Clara asked.` is one sentence
    protected: Protected | None = None
    normalises: bool = True  # whether it reads the normalised spelling of the text
    reads_case_style: bool = True  # whether a capital counts differently among many, or among none

    def __post_init__(self) -> None:
        for splitter in (self.token_splitter, self.sentence_splitter, self.transcript_splitter):
            if splitter:
                require(len(splitter.candidate_classes) == 2, "tokenizer candidates")
                require(len(splitter.class_components) == 2, "tokenizer classes")

    def protecting(self, more: Protected) -> Tokenizer:
        return replace(self, protected=self._protected_with(more))

    def tokenize(self, chunk: Chunk, options: TextOptions) -> Rows:
        """Bare CoNLL-U for a chunk of text or of documents."""
        assert chunk.format.read_documents
        documents = chunk.format.read_documents(chunk)
        return _rows(documents, self._tokens(chunk, options, documents.text, 0), chunk, options)

    def pieces(self, chunk: Chunk, options: TextOptions) -> Iterator[Rows]:
        """The same rows, some thousands at a time."""
        assert chunk.format.read_documents
        tokenize = partial(self._tokens, chunk, options)
        for part, tokens in pieces_of(chunk.format.read_documents(chunk), tokenize):
            yield _rows(part, tokens, chunk, options)

    def _protected_with(self, more: Protected | None) -> Protected | None:
        return self.protected + more if self.protected and more else self.protected or more

    def _tokens(self, chunk: Chunk, options: TextOptions, original: bytes, first: int) -> Tokens:
        """The tokens from the byte `first` on, where a sentence starts. The rest is context."""
        protected = self._protected_with(options.protected)
        joined = Unhyphenated.of(original, self.known_words, protected)
        places, forms = self._cut(joined.text if joined else original, protected)
        if joined:
            joined.restore(places)
        stage, is_split = self._stage, chunk.options.newlines == "sentence"
        words = stage.words(forms)
        if not first:
            return Tokens(places, stage.end_sentences(0, is_split), forms, words)
        n_before = int(np.searchsorted(places[:, 1], first, "right"))
        bounds = stage.end_sentences(n_before, is_split) - np.int32(n_before)
        n_lines = original.count(b"\v", 0, first) + original.count(b"\n", 0, first)
        places = np.maximum(places[n_before:] - np.array([first, first, n_lines, 0], np.int32), 0)
        return Tokens(places, bounds, forms[n_before:], words[n_before:])

    def _cut(self, original: bytes, protected: Protected | None) -> tuple[Ints, Column]:
        """The tokens' places and forms."""
        text = composed(original)
        normalised = NormalisedText.of(text) if self.normalises else NormalisedText.unchanged(text)
        spans = normalised.read_spans(protected.spans(text)) if protected else _NO_SPANS
        places = self._stage.cut(normalised.data, normalised.replacements, spans)
        starts, ends = places[:, 0], places[:, 1]
        if normalised.data is not text:
            starts[:], ends[:] = normalised.original_spans(starts, ends)
        if text is not original:
            places[:, :2] = original_offsets(places[:, :2], text, original)
        forms = Column(original, starts.copy(), ends.copy())
        return places, _with_single_spaces(forms) if len(spans) else forms

    def expand(self, forms: Column, bounds: Ints) -> Column:
        """Each token's words, separated by tabs. `bounds` are those of sentences or paragraphs."""
        read = (
            Column.of(map(as_read, forms.strings())) if self.normalises else composed_column(forms)
        )
        words = self._stage.words(forms, Words({"form": read}, bounds))
        if self.protected:
            return forms.where(np.array(list(map(self.protected.covers, forms.strings()))), words)
        return words

    @per_thread
    def _stage(self) -> TokenizerStage:
        return TokenizerStage(self, as_typed if self.normalises else None)


def _with_single_spaces(forms: Column) -> Column:
    """A protected token may have any white space inside it."""
    distinct, numbers = forms.distinct()
    return Column.of(_WHITE_SPACE.sub(" ", form) for form in distinct.strings())[numbers]


def _rows(documents: Documents, tokens: Tokens, chunk: Chunk, options: TextOptions) -> Rows:
    prefix = b"%d-" % chunk.input_number if chunk.input_number > 1 else b""
    rows = TextRows(documents, tokens, prefix, not options.normalise_spaces)
    text, cells, lines, bounds, text_bounds, ranges, spans = rows.results()
    places = spans + np.int64(documents.first_character)
    return Rows(text, cells, lines, bounds, text_bounds, ranges, CONLLU_COLUMNS, chunk.path, places)
