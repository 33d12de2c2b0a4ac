"""Builds the lemmatizer's tables: a treebank's dictionary, and a user's lexicon."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from mstlink.corpora.arrays import Array, Hashes, Ints
from mstlink.corpora.column import Column
from mstlink.kernels.common.joint_keys import joint_keys
from mstlink.kernels.text.casing import casings_of
from mstlink.kernels.text.spelling import hash_uncased
from mstlink.kernels.words.words import Words
from mstlink.stages.common.containers import KeyTable, Lists
from mstlink.stages.text.edit_scripts import EditScripts
from mstlink.stages.text.lemmatizer import LemmaDictionary
from mstlink.stages.text.lexicon import Lexicon
from mstlink.training.candidates import BackoffLevel, learn_candidates
from mstlink.training.text.edit_scripts import affix_levels, rare_words, scripts_between

_SETTLED_SHARE = 0.97
_MIN_SCRIPT_SHARE = 0.01  # of the words with a suffix
_COUNT_GRADES = (1, 2, 4, 16)
_COUNTED = (("uncased", "upos"), ("uncased",), ("upos",), ())  # of a word, with its lemma
_MAX_ENTRIES = 32  # of one form in a lexicon


def learn_dictionary(
    words: Words, scripts: EditScripts, gold: Ints, lemmas: Hashes, casings: Ints
) -> LemmaDictionary:
    """Each word has its `gold` script, and its lemma's attribute `uncased` and casing."""
    # Affixes have 0 for every digit, so they cannot tell where a script's own digits belong.
    has_digit = np.array([any(map(str.isdigit, affix)) for affix in scripts.affixes])
    regular = rare_words(words) & ~(has_digit[2 * gold] | has_digit[2 * gold + 1])
    # An abbreviation or a typo is no example, or `Sept.` would turn `Sts.` into `Stsember`.
    all_feats = words.column("feats").strings()
    is_respelled = np.array(["Abbr=Yes" in feats or "Typo=Yes" in feats for feats in all_feats])
    regular &= (gold == 0) | ~is_respelled
    # Nor does a new word that ends in a stop take any ending.
    has_stop = np.array([form.endswith(".") for form in words.column("form").strings()])
    levels = [
        BackoffLevel("uncased upos", min_count=3, max_classes=4),
        BackoffLevel("uncased", min_count=1 << 30, max_classes=3),
        BackoffLevel("suffix1", min_count=1, examples=has_stop & (gold == 0)),
        *affix_levels(scripts, gold, regular, " upos", _MIN_SCRIPT_SHARE),
    ]
    table, lists = learn_candidates(levels, words, gold)
    count_keys = [joint_keys([lemmas, *(words[name] for name in names)]) for names in _COUNTED]
    keys, counts = np.unique(np.concatenate(count_keys), return_counts=True)
    return LemmaDictionary(
        _commonest(joint_keys([words["uncased"], words["tag"]]), gold, _SETTLED_SHARE),
        table,
        Lists(
            np.append(lists.bounds, lists.bounds[-1] + 1).astype(np.int32),
            np.append(lists.items, np.int32(0)),
        ),
        KeyTable.of(keys, np.searchsorted(_COUNT_GRADES, counts, "right")),
        _commonest(joint_keys([lemmas, words["upos"]]), casings, 0),
    )


def _commonest(keys: Array, values: Ints, min_share: float) -> KeyTable:
    """Maps each key to its commonest value, if that makes up at least this share of its values."""
    keys, numbers, totals = np.unique(keys, return_inverse=True, return_counts=True)
    pairs, counts = np.unique(numbers << 32 | values, return_counts=True)
    order = np.lexsort((-counts, pairs >> 32))
    best = order[np.diff(pairs[order] >> 32, prepend=-1) > 0]
    kept = counts[best] >= min_share * totals
    return KeyTable.of(keys[kept], pairs[best][kept] & 0xFFFFFFFF)


def lexicon_of(forms: Column, lemmas: Column, tags: Column) -> Lexicon:
    """Every lemma is also entered as a form of itself."""
    forms, lemmas, tags = map(Column.join, ([forms, lemmas], [lemmas, lemmas], [tags, tags]))
    scripts, script_ids = scripts_between(forms, lemmas)
    tag_hashes, casings = tags.hashes(), casings_of(lemmas)
    rows = np.column_stack([script_ids, tag_hashes, casings]).astype(np.uint32)
    _, examples, entries = np.unique(
        rows.view("V12").ravel(), return_index=True, return_inverse=True
    )
    keys = hash_uncased(forms).astype(np.uint64)
    pairs = np.unique(keys << np.uint64(32) | entries.astype(np.uint64))
    keys, starts = np.unique(pairs >> np.uint64(32), return_index=True)
    items = pairs.astype(np.uint32).tolist()
    numbers: dict[tuple[int, ...], int] = {(): 0}
    list_ids = [
        numbers.setdefault(tuple(items[start:end][:_MAX_ENTRIES]), len(numbers))
        for start, end in pairwise([*starts.tolist(), len(items)])
    ]
    table = KeyTable.of(keys, np.array(list_ids))
    lists = Lists.of(list(numbers))
    return Lexicon(
        table, lists, scripts, script_ids[examples], tag_hashes[examples], casings[examples]
    )
