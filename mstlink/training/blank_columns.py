"""Fills a column that one treebank leaves blank from those that have it.

A model that was trained on both would otherwise write `_` for text that is like the first.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mstlink.corpora.arrays import Array, Mask
from mstlink.corpora.column import Column
from mstlink.corpora.errors import counted
from mstlink.corpora.treebank import Treebank
from mstlink.kernels.common.joint_keys import joint_keys
from mstlink.kernels.words.words import Words
from mstlink.log import log
from mstlink.stages.common.containers import by_frequency

# For each column, the attributes by which a like word is looked for, the most telling first.
_LIKENESS = {
    "xpos": ["lower upos feats", "upos feats", "lower upos", "suffix3 upos", "upos"],
    "feats": ["lower upos xpos", "suffix3 upos xpos", "upos xpos", "upos"],
    "lemma": ["form upos xpos", "form upos"],
}
_BLANK_SHARE = 0.95  # of a file's words, for its column to count as blank. Many have no features.


def with_blanks_filled(gold: Treebank) -> Treebank:
    """A word gets the commonest value among like words."""
    files = gold.paths.distinct()[1]
    for name, levels in _LIKENESS.items():
        is_blank = gold[name].is_blank()
        shares = np.bincount(files, is_blank) / np.bincount(files)
        if name == "xpos":  # which no word should lack
            wanted = is_blank & (shares.min() < 1 - _BLANK_SHARE)
        else:
            wanted = is_blank & (shares[files] > _BLANK_SHARE) & (shares.min() < 0.8)
        if wanted.any() and len(shares) > 1:
            n_words = counted(int(wanted.sum()), "word")
            log.info(f"{name.upper()} is blank in {n_words}, which get that of like words")
            column = _filled(Words.of(gold), gold[name], wanted, levels)
            gold = gold.with_columns({name: column})
    return gold


def _filled(words: Words, column: Column, wanted: Mask, levels: Sequence[str]) -> Column:
    examples = np.flatnonzero(~wanted)
    sources: Array = np.arange(len(column))
    for level in reversed(levels):
        keys = joint_keys(words[name] for name in level.split())
        commonest = examples[by_frequency(joint_keys([keys, column.hashes()])[examples])[0]]
        known, firsts = np.unique(keys[commonest], return_index=True)
        places = np.minimum(np.searchsorted(known, keys), len(known) - 1)
        found = wanted & (known[places] == keys)
        sources[found] = commonest[firsts[places[found]]]
    return column[sources]
