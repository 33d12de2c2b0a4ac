"""Finds where a treebank cuts tokens against their spacing, often enough to show it is no typo."""

from __future__ import annotations

from collections import Counter, defaultdict

import numpy as np

from mstlink.corpora.arrays import Mask
from mstlink.engine.gaps import LAST_POSITION
from mstlink.engine.tokenizer import gaps_of
from mstlink.kernels.words.words import Words
from mstlink.stages.common.containers import KeyTable
from mstlink.training.text.running_text import GoldText

# Where this share of tokens starts at a plain gap, the language is written without spaces.
_UNSPACED_SHARE = 0.2
MIN_CUTS, MIN_SHARE = 3, 0.9  # of one word, and of the times that it occurs
_MIN_WORDS, _MIN_TRIGRAM_SHARE = 3, 0.3  # that are cut in one trigram, and of the trigram's times


def evidence_of(gold: GoldText, no_spaces: bool) -> tuple[KeyTable | None, KeyTable]:
    """A `Tokenizer`'s `exceptions` and `word_cuts`."""
    gaps = gaps_of(gold.tokens.data)
    irregular = (gaps["plain"] > 0) & (starts_token(gaps, gold) != gaps["spaced"])
    if no_spaces or irregular.sum() >= _UNSPACED_SHARE * len(gold.tokens):
        return None, _word_cuts(gaps_of(gold.tokens.data, is_unspaced=True), gold)
    trigrams = np.unique(gaps["trigram"][irregular & (gaps["position"] == 0)])
    return KeyTable.of(trigrams), _word_cuts(gaps, gold)


def starts_token(gaps: Words, gold: GoldText) -> Mask:
    return np.isin(gaps["offset"], gold.tokens.starts)


def _word_cuts(gaps: Words, gold: GoldText) -> KeyTable:
    in_word = gaps["position"] > 0
    is_cut = in_word & starts_token(gaps, gold)
    words, positions, trigrams = gaps["word"], gaps["position"], gaps["trigram"]
    n_words = Counter(words[positions == 1].tolist())
    n_trigrams = Counter(trigrams[in_word & np.isin(trigrams, trigrams[is_cut])].tolist())
    cuts = zip(*(column[is_cut].tolist() for column in (words, positions, trigrams)), strict=True)
    table: dict[int, int] = defaultdict(int)
    by_trigram = defaultdict(list)
    for (word, position, trigram), count in Counter(cuts).items():
        by_trigram[trigram].append(count)
        if count >= max(MIN_CUTS, MIN_SHARE * n_words[word]) and position <= LAST_POSITION:
            table[word] |= 1 << position
    # No typo looks like `n't`, so one word is enough for a clitic with an apostrophe.
    has_mark = np.array(["'" in form for form in gold.tokens.strings()], bool)
    marked = set(trigrams[is_cut & np.isin(gaps["offset"], gold.tokens.starts[has_mark])].tolist())
    for trigram, counts in by_trigram.items():
        is_general = len(counts) >= _MIN_WORDS or trigram in marked
        if is_general and sum(counts) >= _MIN_TRIGRAM_SHARE * n_trigrams[trigram]:
            table[trigram + (1 << 32)] = 0
    return KeyTable.of(np.array(list(table), np.uint64), np.array(list(table.values())))
