"""Chooses the sentences that are worth a teacher's time.

Each is drawn at random with a weight (Efraimidis and Spirakis, 2006), so ordinary sentences keep a
share. The weight favours those on which the base model is unsure, the kinds that prose lacks, and
small sources over large ones.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import Generic, TypeVar

from mstlink.corpora.reading import read, read_batches
from mstlink.corpora.sentence import Sentence
from mstlink.pipelines.pipeline import Pipeline

Item = TypeVar("Item")
_MAX_WORDS = 60  # of a sentence
_MIN_LETTERED = 0.5  # the share of its words that have a letter, which a table's row lacks
_SCARCE_WEIGHT = 3
_POOL = 3  # times as many words as are wanted are given to the base model to judge
_SURE_WEIGHT = 0.02  # beside the nats of surprise for each word
_MIN_SOURCE_SHARE = 0.01  # a smaller source counts as this large
_SHORT = 12  # words
_QUOTES = set('"“„«»‘—–「')


class Draw(Generic[Item]):
    """A weighted sample of distinct items, of about `n_words` words, in bounded memory."""

    def __init__(self, n_words: int, random: Random) -> None:
        self._n_words, self._random = n_words, random
        self._kept: dict[Item, tuple[float, int]] = {}  # each item's key and size
        self._size, self._bar = 0, math.inf

    def offer(self, item: Item, size: int, weight: float) -> None:
        key = self._random.expovariate(weight)
        if key < self._bar and item not in self._kept:
            self._kept[item] = key, size
            self._size += size
            if self._size > 2 * self._n_words:
                self._trim()

    def items(self) -> list[Item]:
        """In random order."""
        self._trim()
        items = list(self._kept)
        self._random.shuffle(items)
        return items

    def _trim(self) -> None:
        ranked = sorted(self._kept.items(), key=lambda pair: pair[1])
        self._kept, self._size = {}, 0
        for item, (key, size) in ranked:
            if self._size >= self._n_words:
                self._bar = key
                break
            self._kept[item] = key, size
            self._size += size


def chosen_sentences(
    parsed: Path, base: Pipeline, n_words: int, seed: int, jobs: int
) -> Iterator[list[str]]:
    """The words of each, from the shards that the base model parsed."""
    random = Random(seed)
    source_weights = _source_weights(parsed)
    pool = Draw[str](_POOL * n_words, random)
    for sentence in read(parsed):
        forms = sentence.forms
        n_lettered = sum(not form.isnumeric() and form[0].isalnum() for form in forms)
        if 1 < len(forms) <= _MAX_WORDS and n_lettered >= _MIN_LETTERED * len(forms):
            weight = source_weights[sentence.doc_id] * (
                _SCARCE_WEIGHT if _is_scarce(sentence) else 1
            )
            pool.offer("\t".join(forms), len(forms), weight)
    chosen = Draw[str](n_words, random)
    words = (forms.split("\t") for forms in pool.items())
    for sentence in base.parse_lazily(words, confidence=True, jobs=jobs):
        surprise = -math.log(max(sentence.tree_prob or 0, 1e-6)) / len(sentence)
        chosen.offer("\t".join(sentence.forms), len(sentence), _SURE_WEIGHT + surprise)
    return (forms.split("\t") for forms in chosen.items())


def as_conllu(sentences: Iterable[list[str]]) -> Iterator[bytes]:
    for forms in sentences:
        rows = (f"{number}\t{form}" + "\t_" * 8 + "\n" for number, form in enumerate(forms, 1))
        yield ("".join(rows) + "\n").encode()


def _source_weights(parsed: Path) -> dict[str | None, float]:
    """Each file's share of the sample grows as the square root of its size."""
    sizes = Counter[str | None]()
    for batch in read_batches(parsed):
        for index, doc_id in enumerate(batch.doc_ids):
            sizes[doc_id] += int(batch.bounds[index + 1] - batch.bounds[index])
    return {
        name: max(size / sizes.total(), _MIN_SOURCE_SHARE) ** -0.5 for name, size in sizes.items()
    }


def _is_scarce(sentence: Sentence) -> bool:
    """A question, a command, a headline or a line of dialogue."""
    forms = sentence.forms
    if {"?", "？", "؟"}.intersection(forms[-2:]):
        return True
    if len(forms) > 2 * _SHORT:
        return False
    if "Mood=Imp" in sentence.feats[sentence.heads.index(0)] or forms[0] in _QUOTES:
        return True
    return 3 <= len(forms) <= _SHORT and forms[-1][0].isalpha() and "VERB" in sentence.upos
