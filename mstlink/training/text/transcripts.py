"""Trains the splitter of transcripts, on text from which the stops have been taken out."""

from __future__ import annotations

import numpy as np

from mstlink.corpora.arrays import Ints, bounds_of, run_indices
from mstlink.corpora.column import Column
from mstlink.engine.sentence_ends import add_context
from mstlink.engine.tokenizer import tokens_of
from mstlink.features.templates import built_in
from mstlink.stages.common.classifier import Classifier
from mstlink.stages.text.known_words import WordCounts
from mstlink.training.classifiers import binary_classifier, fit_classifier, last_of

_EPOCHS = 3
_RUN_SENTENCES = 10  # that are read as one transcript
_STOPS = set(".?!。।؟")


def train_transcript_splitter(
    forms: Column, bounds: Ints, word_counts: WordCounts, seed: int
) -> Classifier:
    """From the tokens of some sentences."""
    forms, bounds = _without_stops(forms, bounds)
    tokens = tokens_of(forms, np.append(bounds[:-1:_RUN_SENTENCES], bounds[-1]))
    add_context(tokens, forms.data, None, word_counts)
    untrained = binary_classifier(built_in("raw_text")["transcript"], len(tokens), "end")
    return fit_classifier(untrained, tokens, last_of(tokens.bounds), last_of(bounds), _EPOCHS, seed)


def _without_stops(forms: Column, bounds: Ints) -> tuple[Column, Ints]:
    """Every other run of sentences loses its other marks too, as speech recognisers write."""
    distinct, numbers = forms.distinct()
    read = distinct.strings()
    is_stop = np.array([set(form) <= _STOPS for form in read], bool)[numbers]
    is_mark = np.array([not any(map(str.isalnum, form)) for form in read], bool)[numbers]
    sentences = run_indices(bounds)
    kept = ~(is_stop | (is_mark & (sentences // _RUN_SENTENCES % 2 == 1)))
    lengths = np.bincount(sentences[kept])
    return Column.of(read)[numbers[kept]], bounds_of(lengths[lengths > 0])
