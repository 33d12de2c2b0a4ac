"""Trains the tokenizer, or borrows one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from mstlink.corpora.arrays import bounds_of
from mstlink.corpora.column import Column
from mstlink.corpora.errors import InputError, warn
from mstlink.corpora.treebank import Treebank
from mstlink.engine.sentence_ends import add_context
from mstlink.engine.tokenizer import add_gap_context, add_unspaced_context, gaps_of, tokens_of
from mstlink.features.templates import built_in
from mstlink.loading import load
from mstlink.log import log
from mstlink.pipelines.pipeline import Pipeline
from mstlink.stages.common.classifier import Classifier
from mstlink.stages.common.containers import KeyTable
from mstlink.stages.text.known_words import KnownWords
from mstlink.stages.text.tokenizer import Tokenizer
from mstlink.training.classifiers import binary_classifier, fit_classifier, last_of
from mstlink.training.options import TrainingOptions
from mstlink.training.text.abbreviations import find_abbreviations
from mstlink.training.text.cut_evidence import evidence_of, starts_token
from mstlink.training.text.expanding import train_expander
from mstlink.training.text.hyphenated_clitics import hyphenated_clitics
from mstlink.training.text.known_words import raw_blocks
from mstlink.training.text.perturbed_text import Perturber
from mstlink.training.text.raw_sample import tokenised_sample
from mstlink.training.text.running_text import GoldText, Paragraph, RunningText
from mstlink.training.text.transcripts import train_transcript_splitter

_TOKEN_EPOCHS, _TOKEN_COPIES = 5, 3
_SENTENCE_EPOCHS = 5
_MIN_COPIED_SENTENCES, _MAX_COPIES = 3000, 7  # a smaller treebank gets several perturbed copies


def tokenizer_maker(
    gold: Treebank, options: TrainingOptions, base: Pipeline | None, known_words: KnownWords | None
) -> Callable[[], Tokenizer | None]:
    """Makes its checks now, and leaves the training to the function that it returns."""
    if options.tokenizer_from:
        tokenizer = load(options.tokenizer_from).tokenizer
        if not tokenizer:
            remedy = "Borrow from a model trained without --tags gold"
            raise InputError(
                str(options.tokenizer_from), None, "this model has no tokenizer", remedy
            )
        return lambda: tokenizer
    if base:
        return lambda: base.tokenizer
    if known_words is None:  # as with --tags gold
        return lambda: None
    text = RunningText.of(gold.sentences, options.no_spaces)
    if text.inferred_spacing and not options.no_spaces:
        warn(
            "The treebank does not say where its spaces are (SpaceAfter=No or # text), so the "
            "tokenizer will split only at spaces and punctuation. Borrow a better one with "
            "--tokenizer-from MODEL, or pass --no-spaces if the language is written without them."
        )

    def train() -> Tokenizer:
        log.info("Training the tokenizer")
        return train_tokenizer(
            text, known_words, options.no_spaces, options.seed, partial(raw_blocks, options)
        )

    return train


def train_tokenizer(
    text: RunningText,
    known_words: KnownWords,
    no_spaces: bool,
    seed: int,
    raw_text: Callable[[], Iterable[bytes]] = tuple,
    silver: Sequence[Paragraph] = (),
) -> Tokenizer:
    """`raw_text` gives blocks of whole lines. `silver` has sentences that a teacher found."""
    original = GoldText.of([*chain.from_iterable(text.passages)])
    classes = find_abbreviations(original, raw_text())
    abbreviations = KeyTable.of(Column.of(classes).hashes(), np.array([*classes.values()]))
    sentences = [s for passage in text.passages for paragraph in passage for s in paragraph]
    perturber = Perturber(sentences, classes, hyphenated_clitics(text, raw_text()), seed)
    paragraphs = [*_with_copies(text.passages, perturber, 1), *silver]
    sentence_splitter = _sentence_splitter(
        GoldText.of(paragraphs), abbreviations, known_words, seed
    )
    exceptions, word_cuts = evidence_of(original, no_spaces)
    gold = GoldText.of(_with_copies(text.passages, perturber, _TOKEN_COPIES))
    gaps = gaps_of(gold.tokens.data, exceptions, word_cuts, exceptions is None)
    add_gap_context(gaps, gold.tokens.data, abbreviations, known_words.counts)
    cuts = starts_token(gaps, gold).astype(np.int32)
    templates = built_in("raw_text")["tokenizer"]
    if exceptions is None:
        add_unspaced_context(gaps, gold.tokens.data, known_words)
        templates = [*templates, *built_in("raw_text")["unspaced"]]
    token_splitter = binary_classifier(templates, len(gaps), "cut")
    token_splitter = fit_classifier(
        token_splitter, gaps, np.zeros_like(cuts), cuts, _TOKEN_EPOCHS, seed
    )

    tokenizer = Tokenizer(
        exceptions=exceptions,
        word_cuts=word_cuts,
        token_splitter=token_splitter,
        sentence_splitter=sentence_splitter,
        mwt_expander=None,
        known_words=known_words,
        abbreviations=abbreviations,
        names_speakers_first=perturber.names_speakers_first,
    )

    raw_tokens, raw_lengths = tokenised_sample(tokenizer, raw_text(), seed)
    if b"\t" in text.words.data:
        expander = train_expander(text, raw_tokens, known_words, seed)
        tokenizer = replace(tokenizer, mwt_expander=expander)
    forms = Column.join([original.tokens, raw_tokens])
    bounds = bounds_of(np.append(np.diff(original.sentence_bounds), raw_lengths))
    transcript_splitter = train_transcript_splitter(forms, bounds, known_words.counts, seed)
    return replace(tokenizer, transcript_splitter=transcript_splitter)


def _with_copies(
    passages: Sequence[Sequence[Paragraph]], perturber: Perturber, least: int
) -> list[Paragraph]:
    """The text with perturbed copies. A copy is one paragraph, like a text without line ends."""
    joined = [[*chain.from_iterable(passage)] for passage in passages]
    n_copies = math.ceil(_MIN_COPIED_SENTENCES / sum(map(len, joined)))
    n_copies = min(max(n_copies, least), _MAX_COPIES)
    paragraphs: list[Paragraph] = []
    for passage, sentences in zip(passages, joined, strict=True):
        paragraphs += [*passage, *(perturber.copy(sentences) for _ in range(n_copies))]
    return paragraphs


def _sentence_splitter(
    gold: GoldText, abbreviations: KeyTable, known_words: KnownWords, seed: int
) -> Classifier:
    tokens = tokens_of(gold.tokens, gold.paragraph_bounds)
    add_context(tokens, gold.tokens.data, abbreviations, known_words.counts)
    untrained = binary_classifier(built_in("raw_text")["splitter"], len(tokens), "end")
    lists, ends = last_of(tokens.bounds), last_of(gold.sentence_bounds)
    return fit_classifier(untrained, tokens, lists, ends, _SENTENCE_EPOCHS, seed)
