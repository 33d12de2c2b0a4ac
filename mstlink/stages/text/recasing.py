"""Gives the words of a sentence in capitals, Title Case or lower case their usual casing."""

from typing import NamedTuple

import numpy as np

from mstlink.corpora.arrays import Array, Ints
from mstlink.corpora.column import Column
from mstlink.kernels.text.casing import (
    CAPITALISED,
    CAPITALS,
    CAPITALS_STYLE,
    LOWER_CASE,
    MIXED,
    PLAIN_STYLE,
    casings_of,
    first_words,
    recase,
    sentence_styles,
)
from mstlink.kernels.text.spelling import hash_uncased
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.text.word_counts import USUAL_CASINGS, WordCounts

# A title's number says how many of its capitalised words are usually in lower case.
_STYLES = Column.of(["plain", "lower", "capitals", "title1", "title2", "title3"])
# For each style, the casing that it forces on words, so that their own is hidden.
_HIDING_CASINGS = np.array([-1, LOWER_CASE, CAPITALS, CAPITALISED, CAPITALISED, CAPITALISED])
PLAIN = _STYLES.hashes()[PLAIN_STYLE]  # as the attribute `style` has it


class Copies(NamedTuple):
    """A treebank's sentences, followed by copies of some that are typed in another style."""

    words: Attributes
    origins: Ints  # for each word, its index in the treebank


def with_casing(words: Column, casings: Array) -> Column:
    data, bounds = recase(words, np.ascontiguousarray(casings, np.int32))
    return Column(data, bounds[:-1], bounds[1:])


def recased(forms: Column, bounds: Ints, counts: WordCounts) -> dict[str, Column]:
    """The columns `form`, as a plain sentence would have it, and `style`, as it was typed."""
    casings = casings_of(forms)
    usual = np.full(len(forms), MIXED, np.int32)
    capitalised = np.flatnonzero(casings == CAPITALISED)
    usual[capitalised] = _usual_casings(forms[capitalised], counts)
    styles = sentence_styles(forms, bounds, casings, usual)
    index = np.flatnonzero(casings == _HIDING_CASINGS[styles])
    if len(index):
        wanted = _usual_casings(forms[index], counts)
        wanted[(styles[index] == CAPITALS_STYLE) & (wanted == MIXED)] = CAPITALISED
        wanted[first_words(casings, bounds)[index] & (wanted != CAPITALS)] = CAPITALISED
        forms = forms.replaced(index, with_casing(forms[index], wanted))
    return {"form": forms, "style": _STYLES[styles]}


def _usual_casings(words: Column, counts: WordCounts) -> Ints:
    """`MIXED` for an unknown word."""
    return USUAL_CASINGS[counts.usage(hash_uncased(words))]
