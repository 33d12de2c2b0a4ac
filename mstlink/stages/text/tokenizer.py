"""From plain text to words: cuts tokens, ends sentences and expands multiword tokens."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mstlink.corpora.arrays import Array, Hashes, Ints, Mask
from mstlink.corpora.batch import Batch
from mstlink.corpora.column import Column
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.rows import Rows
from mstlink.corpora.records import stored_as
from mstlink.corpora.text.nfc import composed, composed_column, original_offsets
from mstlink.features.templates import built_in
from mstlink.kernels.text import token_boundaries
from mstlink.kernels.text.tokens import cut_tokens, write_conllu
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.common.classifier import Classifier, binary_classifier
from mstlink.stages.common.lexicon import AmbiguityClasses, usual_casing
from mstlink.stages.common.tables import KeyTable, joint_hashes
from mstlink.stages.text.edit_scripts import EditScriptClassifier
from mstlink.stages.text.running_text import RunningText
from mstlink.storage.checks import require

_EPOCHS = 8
# Where this share of tokens starts at a plain gap, the language is written without spaces.
_UNSPACED_SHARE = 0.2


@stored_as(
    "Tokenizer",
    exceptions="exceptions",
    token_splitter="cutter",
    sentence_splitter="splitter",
    usual_casing="usual",
    mwt_expander="expander",
)
@dataclass(frozen=True, eq=False)
class Tokenizer:
    # The trigrams that make a plain gap ambiguous. With None, every gap is ambiguous.
    exceptions: KeyTable | None
    token_splitter: Classifier
    sentence_splitter: Classifier
    usual_casing: AmbiguityClasses
    mwt_expander: EditScriptClassifier | None

    def __post_init__(self) -> None:
        for splitter in (self.token_splitter, self.sentence_splitter):
            require(len(splitter.candidate_classes) == 2, "tokenizer candidates")

    @classmethod
    def train(cls, text: RunningText, no_spaces: bool, seed: int) -> Tokenizer:
        templates = built_in("raw_text")
        all_gaps = _gaps(text.tokens.data, None)
        irregular = (all_gaps["plain"] > 0) & (_starts_token(all_gaps, text) != all_gaps["spaced"])
        exceptions = None
        if not no_spaces and irregular.sum() < _UNSPACED_SHARE * len(text.tokens):
            exceptions = KeyTable.of(np.unique(all_gaps["trigram"][irregular]))
        ambiguous_gaps = _gaps(text.tokens.data, exceptions)
        cuts = _starts_token(ambiguous_gaps, text).astype(np.int32)
        token_splitter = binary_classifier(templates["tokenizer"], len(ambiguous_gaps), "cut")
        token_splitter = token_splitter.fit(
            ambiguous_gaps, np.zeros_like(cuts), cuts, _EPOCHS, seed
        )

        tokens = _token_attributes(text.tokens, text.paragraph_bounds)
        casing, tokens["usual"] = usual_casing(tokens, text.sentence_bounds[:-1])
        sentence_splitter = binary_classifier(templates["splitter"], len(tokens), "end").fit(
            tokens, _last_of(tokens.bounds), _last_of(text.sentence_bounds), _EPOCHS, seed
        )
        expander = None
        if b"\t" in text.words.data:
            expander = EditScriptClassifier.expander(tokens, text.words, seed)
        return cls(exceptions, token_splitter, sentence_splitter, casing, expander)

    def tokenize(self, chunk: Chunk) -> Batch:
        """Bare CoNLL-U for a chunk of text or of JSON Lines."""
        assert chunk.format.read_documents
        documents = chunk.format.read_documents(chunk)
        text = composed(documents.text)
        places = self._cut(text)
        tokens = _token_attributes(Column(text, *places[:2]), _runs(places[3]))
        bounds = self._sentence_bounds(tokens)
        if text is not documents.text:
            moved = original_offsets(places[:2], text, documents.text)
            places = np.vstack([moved, places[2:]], dtype=np.int32)
        starts, ends, lines, _ = places
        lines[:] = documents.file_lines(starts, lines)
        words = self._words(Column(documents.text, starts, ends), tokens)
        headings = documents.sentence_headings(starts[bounds[:-1]])
        prefix = b"%d-" % chunk.input_number if chunk.input_number > 1 else b""
        conllu, sizes = write_conllu(documents.text, places, bounds, words, headings, prefix)
        spans = np.repeat(documents.spans(starts, ends), sizes, axis=0)
        return Batch(Rows.converted(conllu, chunk.path, np.repeat(lines, sizes), spans))

    def split(self, forms: Column, paragraphs: Ints) -> Ints:
        """The sentence bounds among tokens that were cut elsewhere. Their data is the text."""
        return self._sentence_bounds(_token_attributes(forms, paragraphs))

    def expand(self, forms: Column, bounds: Ints) -> Column:
        """Each token's words, separated by tabs. `bounds` are those of sentences or paragraphs."""
        return self._words(forms, Attributes({"form": composed_column(forms)}, bounds))

    def _words(self, forms: Column, tokens: Attributes) -> Column:
        if self.mwt_expander is None:
            return forms
        expanded = self.mwt_expander.apply(tokens)
        return forms.where(expanded.hashes() == tokens["form"], expanded)

    def _cut(self, text: bytes) -> Ints:
        ambiguous_gaps = _gaps(text, self.exceptions)
        cuts = self.token_splitter.predict(ambiguous_gaps, np.zeros(len(ambiguous_gaps), np.int32))
        against_spacing = cuts != ambiguous_gaps["spaced"]
        return cut_tokens(text, ambiguous_gaps["offset"][against_spacing].astype(np.int32))

    def _sentence_bounds(self, tokens: Attributes) -> Ints:
        tokens["usual"] = self.usual_casing.of(tokens["lower"])
        last = self.sentence_splitter.predict(tokens, _last_of(tokens.bounds))
        return np.flatnonzero(np.append(1, last)).astype(np.int32)


def _gaps(text: bytes, exceptions: KeyTable | None) -> Attributes:
    rows = token_boundaries.find_gaps(text, exceptions.entries if exceptions else None)
    items = Attributes({}, _runs(rows[:, token_boundaries.NAMES.index("paragraph")]))
    for name, values in zip(token_boundaries.NAMES, rows.T, strict=True):
        items[name] = values
    return items


def _starts_token(items: Attributes, text: RunningText) -> Mask:
    return np.isin(items["offset"], text.tokens.starts)


def _token_attributes(forms: Column, bounds: Ints) -> Attributes:
    tokens = Attributes({"form": forms}, bounds)
    spaced: Hashes = joint_hashes([np.append(forms.starts[1:], -1)[: len(forms)] != forms.ends])
    tokens["spaced"] = spaced
    return tokens


def _runs(values: Array) -> Ints:
    """The bounds of the runs of equal values."""
    changes = np.diff(values.astype(np.int64), prepend=-1, append=-1)
    return np.flatnonzero(changes if len(values) else [1]).astype(np.int32)


def _last_of(bounds: Ints) -> Ints:
    """1 for the last item of each run, and 0 for the others."""
    last = np.zeros(bounds[-1], np.int32)
    last[bounds[1:] - 1] = 1
    return last
