"""The teacher marks the ends of sentences where the base model's splitter is unsure of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from random import Random

import numpy as np

from mstlink.corpora.arrays import Array, bounds_of
from mstlink.corpora.column import Column
from mstlink.corpora.reading import read_batches
from mstlink.corpora.sentence import Sentence, sentences_in
from mstlink.engine.sentence_ends import add_context
from mstlink.engine.tokenizer import tokens_of
from mstlink.log import bar
from mstlink.pipelines.geometry import GeometryPipeline
from mstlink.runs.threads import ordered_map
from mstlink.stages.text.normalised_text import as_read
from mstlink.stages.text.tokenizer import Tokenizer
from mstlink.teaching.choosing import Draw
from mstlink.training.classifiers import last_of
from mstlink.training.network.learning import one_thread
from mstlink.training.text.running_text import GoldText, Paragraph, SpacedToken

_MAX_WORDS = 70  # of a passage, which is no longer than those that the teacher learned from
_POOL = 30  # times as many words as are wanted are judged
_TEMPERATURE = 0.25  # of the splitter's probabilities
_GROUP = 100  # passages that the teacher reads at once

# A few sentences in a row: for each token, its form, the space after it, and its words.
Passage = tuple[tuple[str, str, tuple[str, ...]], ...]


def doubtful_passages(
    parsed: Path, n_parsed: int, tokenizer: Tokenizer, n_words: int, seed: int
) -> list[Passage]:
    """From shards of `n_parsed` words."""
    random = Random(seed)
    chosen = Draw[Passage](n_words, random)
    for batch in read_batches(parsed):
        if random.random() * n_parsed > _POOL * n_words:
            continue
        passages = list(_passages(sentences_in(batch)))
        if passages:
            for passage, doubt in zip(passages, _doubts(passages, tokenizer), strict=True):
                chosen.offer(passage, len(passage), 1e-4 + doubt**2)
    return chosen.items()


def _passages(sentences: Iterable[Sentence]) -> Iterator[Passage]:
    passage: Passage = ()
    for sentence in sentences:
        forms = sentence.forms
        tokens = tuple(
            (as_read(token.form), " " * token.space_after, tuple(forms[i] for i in token.words))
            for token in sentence.tokens
        )
        if passage and ("# newpar" in sentence.comments or len(passage + tokens) > _MAX_WORDS):
            yield passage
            passage = ()
        if len(tokens) <= _MAX_WORDS:
            passage += tokens
    if passage:
        yield passage


def _doubts(passages: Sequence[Passage], tokenizer: Tokenizer) -> list[float]:
    """For each passage, the chance that the splitter's least sure choice is wrong."""
    text = GoldText.of([[[SpacedToken(*token[:2]) for token in passage]] for passage in passages])
    tokens = tokens_of(text.tokens, text.paragraph_bounds)
    add_context(tokens, text.tokens.data, tokenizer.abbreviations, tokenizer.known_words.counts)
    splitter = tokenizer.sentence_splitter.kernel().on(tokens, last_of(tokens.bounds))
    probs = splitter.probabilities(splitter.predict(), np.array([_TEMPERATURE]))[0]
    doubts: list[float] = (1 - np.minimum.reduceat(probs, tokens.bounds[:-1])).tolist()
    return doubts


def marked(passages: Sequence[Passage], teacher: GeometryPipeline, jobs: int) -> list[Paragraph]:
    """Each passage in the teacher's sentences."""
    groups = [passages[start : start + _GROUP] for start in range(0, len(passages), _GROUP)]
    mark = partial(_marked_group, teacher)
    with one_thread():  # for each of the jobs
        return list(chain.from_iterable(ordered_map(mark, bar("Sentence ends", groups), jobs)))


def _marked_group(teacher: GeometryPipeline, group: Sequence[Passage]) -> list[Paragraph]:
    words = [[word for _, _, words in passage for word in words] for passage in group]
    forms = teacher.encoder.spelled(Column.of(word for each in words for word in each))
    bounds = bounds_of(list(map(len, words)))
    end_probs = teacher.predictor.parse({"form": forms}, bounds).end_probs
    paragraphs = []
    for passage, first in zip(group, bounds.tolist(), strict=False):
        last_words = first + np.cumsum([len(token[2]) for token in passage]) - 1
        paragraphs.append(_in_sentences(passage, end_probs[last_words] > 0.5))
    return paragraphs


def _in_sentences(passage: Passage, is_end: Array) -> Paragraph:
    bounds = [0, *(np.flatnonzero(is_end[:-1]) + 1).tolist(), len(passage)]
    tokens = [SpacedToken(form, space) for form, space, _ in passage]
    return [tokens[start:end] for start, end in pairwise(bounds)]
