"""What the tagger and the lemmatizer know of words from outside the treebank's annotation."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mstlink.corpora.arrays import Ints
from mstlink.corpora.column import Column
from mstlink.engine.known_words import USAGES, KnownWordsStage
from mstlink.kernels.text.spelling import hash_uncased
from mstlink.stages.common.containers import KeyTable
from mstlink.stages.text.lexicon import Lexicon
from mstlink.storage.checks import require


@dataclass(frozen=True, eq=False)
class WordCounts:
    """How common words are in raw text, and their capitals: see engine/known_words.pxd."""

    table: KeyTable  # by the attribute `uncased`
    n_usages: int = USAGES  # a word's value is its frequency times this, plus its usage

    def __post_init__(self) -> None:
        require(0 < self.n_usages <= 1 << 24, "word counts")
        require(self.table.limit <= 64 * self.n_usages, "word counts")


@dataclass(frozen=True, eq=False)
class KnownWords:
    counts: WordCounts
    lexicon: Lexicon | None = None

    def stage(self) -> KnownWordsStage:
        return KnownWordsStage(self)

    def frequencies(self, words: Column) -> Ints:
        """The number of binary digits in each word's count in raw text, or -1 if it is unknown."""
        keys = hash_uncased(words)
        frequencies = self.counts.table.find(keys) // np.int32(self.counts.n_usages)
        if self.lexicon:
            frequencies[(frequencies < 0) & (self.lexicon.forms.find(keys) > 0)] = 0
        return frequencies
