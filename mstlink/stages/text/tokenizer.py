"""From plain text to words: cuts tokens, ends sentences and expands multiword tokens."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain

import numpy as np

from mstlink.corpora.arrays import Ints, Mask
from mstlink.corpora.batch import Batch
from mstlink.corpora.column import Column
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.rows import Rows
from mstlink.corpora.formats.spacing import is_joined
from mstlink.corpora.records import Added, stored_as
from mstlink.corpora.text.nfc import composed, composed_column, original_offsets
from mstlink.features.templates import built_in
from mstlink.kernels.text.casing import CAPITALS, MIXED, casings_of
from mstlink.kernels.text.tokens import cut_tokens, write_conllu
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.common.classifier import Classifier, binary_classifier
from mstlink.stages.common.lexicon import AmbiguityClasses, usual_casing
from mstlink.stages.common.tables import KeyTable
from mstlink.stages.text.abbreviations import find_abbreviations
from mstlink.stages.text.boundary_attributes import (
    add_gap_context,
    before_plain_word,
    gap_attributes,
    in_context,
    runs_of,
    token_attributes,
)
from mstlink.stages.text.edit_scripts import EditScriptClassifier
from mstlink.stages.text.normalised_text import NormalisedText, as_read, as_typed
from mstlink.stages.text.perturbed_text import Perturber
from mstlink.stages.text.running_text import GoldText, Paragraph, RunningText
from mstlink.storage.checks import require

_TOKEN_EPOCHS = 8
_SENTENCE_EPOCHS = 5
_MIN_COPIED_SENTENCES = 400  # a smaller treebank gets more than one perturbed copy
# Where this share of tokens starts at a plain gap, the language is written without spaces.
_UNSPACED_SHARE = 0.2


@stored_as(
    "Tokenizer",
    exceptions="exceptions",
    token_splitter="cutter",
    sentence_splitter="splitter",
    usual_casing="usual",
    mwt_expander="expander",
    abbreviations=Added(2, "abbreviations"),
    words_are_tokens=Added(2, "words_are_tokens"),
)
@dataclass(frozen=True, eq=False)
class Tokenizer:
    # The trigrams that make a plain gap ambiguous. With None, every gap is ambiguous.
    exceptions: KeyTable | None
    token_splitter: Classifier
    sentence_splitter: Classifier
    usual_casing: AmbiguityClasses
    mwt_expander: EditScriptClassifier | None
    abbreviations: KeyTable | None = None  # the class of each; None in format version 1
    words_are_tokens: bool = False  # `don't` is then written as two tokens, and has no range

    def __post_init__(self) -> None:
        for splitter in (self.token_splitter, self.sentence_splitter):
            require(len(splitter.candidate_classes) == 2, "tokenizer candidates")

    @classmethod
    def train(
        cls, text: RunningText, no_spaces: bool, seed: int, raw_text: Iterable[bytes] = ()
    ) -> Tokenizer:
        """`raw_text` is blocks of whole lines, in which to count abbreviations."""
        templates = built_in("raw_text")
        original = GoldText.of([*chain.from_iterable(text.passages)])
        classes = find_abbreviations(original, raw_text)
        abbreviations = KeyTable.of(Column.of(classes).hashes(), np.array([*classes.values()]))
        gold, is_copy = _with_copies(text.passages, classes, seed)

        tokens = token_attributes(gold.tokens, gold.paragraph_bounds)
        uncounted = np.append(gold.sentence_bounds[:-1], np.flatnonzero(is_copy).astype(np.int32))
        casing, tokens["usual"] = usual_casing(tokens, uncounted)
        tokens = in_context(tokens, abbreviations)
        sentence_splitter = binary_classifier(templates["splitter"], len(tokens), "end").fit(
            tokens, _last_of(tokens.bounds), _last_of(gold.sentence_bounds), _SENTENCE_EPOCHS, seed
        )

        exceptions = None if no_spaces else _irregular_trigrams(original)
        gaps = gap_attributes(gold.tokens.data, exceptions)
        add_gap_context(gaps, gold.tokens.data, abbreviations, casing)
        cuts = _starts_token(gaps, gold).astype(np.int32)
        token_splitter = binary_classifier(templates["tokenizer"], len(gaps), "cut")
        token_splitter = token_splitter.fit(gaps, np.zeros_like(cuts), cuts, _TOKEN_EPOCHS, seed)

        expander = None
        if b"\t" in text.words.data:
            tokens = token_attributes(original.tokens, original.paragraph_bounds)
            expander = EditScriptClassifier.expander(tokens, text.words, seed)
        return cls(exceptions, token_splitter, sentence_splitter, casing, expander, abbreviations)

    @property
    def is_version_1(self) -> bool:
        """Such a tokenizer reads characters as they are typed, and records no white space."""
        return self.abbreviations is None

    def tokenize(self, chunk: Chunk, normalise_spaces: bool = False) -> Batch:
        """Bare CoNLL-U for a chunk of text or of documents."""
        assert chunk.format.read_documents
        documents = chunk.format.read_documents(chunk)
        if normalise_spaces:
            documents = replace(documents, originals=None)
        text = composed(documents.text)
        normalised = (
            NormalisedText.unchanged(text) if self.is_version_1 else NormalisedText.of(text)
        )
        places = self._cut(normalised)
        starts, ends, lines, paragraphs = places
        read = Column(normalised.data, starts.copy(), ends.copy())
        tokens = token_attributes(read, runs_of(paragraphs))
        is_split = chunk.options.newlines == "sentence"
        bounds = tokens.bounds if is_split else self._sentence_bounds(tokens)
        places[:2] = normalised.original_spans(starts, ends)
        if text is not documents.text:
            places[:2] = original_offsets(places[:2], text, documents.text)
        lines[:] = documents.file_lines(starts, lines)
        forms = Column(documents.text, starts, ends)
        words = self._words(forms, tokens)
        if self.words_are_tokens and words is not forms:
            places, bounds = _cut_into_words(places, bounds, forms, words)
            starts, ends, lines, paragraphs = places
            forms = words = Column(documents.text, starts, ends)
        miscs = documents.spacing(forms, paragraphs)
        headings = documents.sentence_headings(starts[bounds[:-1]])
        prefix = b"%d-" % chunk.input_number if chunk.input_number > 1 else b""
        conllu, sizes = write_conllu(documents.text, places, bounds, words, miscs, headings, prefix)
        spans = documents.spans(starts, ends).repeat(sizes, axis=0)
        rows = Rows.converted(conllu, chunk.path, lines.repeat(sizes), spans)
        return Batch(rows, known_doc_ids={0: chunk.doc_id})

    def split(self, forms: Column, paragraphs: Ints) -> Ints:
        """The sentence bounds among tokens that were cut elsewhere. Their data is the text."""
        if not self.is_version_1:
            forms = _as_read(forms)
        return self._sentence_bounds(token_attributes(forms, paragraphs))

    def expand(self, forms: Column, bounds: Ints) -> Column:
        """Each token's words, separated by tabs. `bounds` are those of sentences or paragraphs."""
        read = composed_column(forms) if self.is_version_1 else _as_read(forms)
        return self._words(forms, Attributes({"form": read}, bounds))

    def _cut(self, text: NormalisedText) -> Ints:
        gaps = gap_attributes(text.data, self.exceptions)
        if self.abbreviations is not None:
            add_gap_context(gaps, text.data, self.abbreviations, self.usual_casing)
        cuts = self.token_splitter.predict(gaps, np.zeros(len(gaps), np.int32))
        against_spacing = gaps["offset"][cuts != gaps["spaced"]].astype(np.int32)
        return cut_tokens(text.data, against_spacing[~text.splits_character(against_spacing)])

    def _sentence_bounds(self, tokens: Attributes) -> Ints:
        tokens["usual"] = self.usual_casing.of(tokens["lower"])
        candidate_lists = _last_of(tokens.bounds)
        if self.abbreviations is not None:
            tokens = in_context(tokens, self.abbreviations)
            candidate_lists[before_plain_word(tokens) & (candidate_lists == 0)] = -1
        last = self.sentence_splitter.predict(tokens, candidate_lists)
        return np.flatnonzero(np.append(1, last)).astype(np.int32)

    def _words(self, forms: Column, tokens: Attributes) -> Column:
        """`forms` are as the user typed them, and `tokens` as they were read."""
        if self.mwt_expander is None:
            return forms
        expanded = self.mwt_expander.apply(tokens)
        is_word = expanded.hashes() == tokens["form"]
        words = forms.where(is_word, expanded)
        if self.is_version_1 or words is forms:
            return words
        multiword = np.flatnonzero(~is_word)
        typed_otherwise = forms[multiword].hashes() != tokens["form"][multiword]
        casings = casings_of(forms[multiword])
        retyped = multiword[typed_otherwise | (casings == CAPITALS) | (casings == MIXED)]
        spelled = Column.of(map(as_typed, words[retyped].strings(), forms[retyped].strings()))
        return words.replaced(retyped, spelled)


def _cut_into_words(places: Ints, bounds: Ints, forms: Column, words: Column) -> tuple[Ints, Ints]:
    """The places and sentence bounds of the words. A token that they do not spell stays whole."""
    multiword = np.flatnonzero(words.ends - words.starts > forms.ends - forms.starts)
    spellings = (forms.starts[multiword].tolist(), forms[multiword].strings())
    cuts: list[int] = []
    for start, form, parts in zip(*spellings, words[multiword].strings(), strict=True):
        if parts.replace("\t", "") == form:
            sizes = map(len, parts.encode().split(b"\t")[:-1])
            cuts += [start + size for size in accumulate(sizes)]
    starts = np.sort(np.append(forms.starts, cuts))
    owners = np.searchsorted(forms.starts, starts, "right") - 1
    places = places.take(owners, axis=1)
    places[:2] = starts, np.sort(np.append(forms.ends, cuts))
    return places, np.searchsorted(owners, bounds).astype(np.int32)


def _with_copies(
    passages: Sequence[Sequence[Paragraph]], abbreviations: Mapping[str, int], seed: int
) -> tuple[GoldText, Mask]:
    """The text with perturbed copies, and which tokens are in a copy.

    A copy follows its passage, so that jackknifing leaves both out together. It is one paragraph,
    like a text that has lost its line ends.
    """
    joined = [[*chain.from_iterable(passage)] for passage in passages]
    perturber = Perturber([*chain.from_iterable(joined)], abbreviations, seed)
    n_copies = math.ceil(_MIN_COPIED_SENTENCES / sum(map(len, joined)))
    paragraphs: list[Paragraph] = []
    is_copy = []
    for passage, sentences in zip(passages, joined, strict=True):
        paragraphs += [*passage, *(perturber.copy(sentences) for _ in range(n_copies))]
        is_copy += [False] * len(passage) + [True] * n_copies
    gold = GoldText.of(paragraphs)
    return gold, np.repeat(is_copy, np.diff(gold.paragraph_bounds))


def _irregular_trigrams(gold: GoldText) -> KeyTable | None:
    """Of the plain gaps where the spacing misleads; None if the language has too many."""
    gaps = gap_attributes(gold.tokens.data, None)
    irregular = (gaps["plain"] > 0) & (_starts_token(gaps, gold) != gaps["spaced"])
    if irregular.sum() >= _UNSPACED_SHARE * len(gold.tokens):
        return None
    return KeyTable.of(np.unique(gaps["trigram"][irregular]))


def _starts_token(gaps: Attributes, gold: GoldText) -> Mask:
    return np.isin(gaps["offset"], gold.tokens.starts)


def _as_read(forms: Column) -> Column:
    """Normalised tokens, with a space between those that had any."""
    spaces = np.where(is_joined(forms), "", " ").tolist()
    pairs = zip(map(as_read, forms.strings()), spaces, strict=True)
    return Column.of(chain.from_iterable(pairs))[::2]


def _last_of(bounds: Ints) -> Ints:
    """1 for the last item of each run, and 0 for the others."""
    last = np.zeros(bounds[-1], np.int32)
    last[bounds[1:] - 1] = 1
    return last
