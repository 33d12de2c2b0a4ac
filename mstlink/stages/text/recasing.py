"""Gives the words of a sentence in capitals, Title Case or lower case their usual casing."""

from typing import NamedTuple

import numpy as np

from mstlink.corpora.arrays import Array, Ints, Mask, bounds_of
from mstlink.corpora.column import Column
from mstlink.kernels.text.casing import (
    CAPITALISED,
    CAPITALS,
    LOWER_CASE,
    MIXED,
    NO_LETTERS,
    casings_of,
    first_words,
    recase,
)
from mstlink.kernels.text.spelling import hash_uncased
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.text.word_counts import USUAL_CASINGS, WordCounts

# A title's number says how many of its capitalised words are usually in lower case.
_STYLES = Column.of(["plain", "lower", "capitals", "title1", "title2", "title3"])
_PLAIN, _LOWER, _CAPITALS, _TITLE = range(4)
# For each style, the casing that it forces on words, so that their own is hidden.
_HIDING_CASINGS = np.array([-1, LOWER_CASE, CAPITALS, CAPITALISED, CAPITALISED, CAPITALISED])
PLAIN = _STYLES.hashes()[_PLAIN]  # as the attribute `style` has it
_SHORT_LENGTHS = Attributes({"form": Column.of(["a", "an", "the"])}, bounds_of([3]))["length"]


class Copies(NamedTuple):
    """A treebank's sentences, followed by copies of some that are typed in another style."""

    words: Attributes
    origins: Ints  # for each word, its index in the treebank


def with_casing(words: Column, casings: Array) -> Column:
    data, bounds = recase(words, np.ascontiguousarray(casings, np.int32))
    return Column(data, bounds[:-1], bounds[1:])


def is_long(words: Column) -> Mask:
    """Title Case may leave a word in lower case if it has up to three characters."""
    lengths = Attributes({"form": words}, bounds_of([len(words)]))["length"]
    return np.asarray(np.not_equal.outer(lengths, _SHORT_LENGTHS).all(axis=1))


def recased(forms: Column, bounds: Ints, counts: WordCounts) -> dict[str, Column]:
    """The columns `form`, as a plain sentence would have it, and `style`, as it was typed."""
    casings = casings_of(forms)
    first = first_words(casings, bounds)
    styles = np.repeat(_styles(forms, bounds, casings, first, counts), np.diff(bounds))
    index = np.flatnonzero(casings == _HIDING_CASINGS[styles])
    if len(index):
        wanted = _usual_casings(forms[index], counts)
        wanted[(styles[index] == _CAPITALS) & (wanted == MIXED)] = CAPITALISED
        wanted[first[index] & (wanted != CAPITALS)] = CAPITALISED
        forms = forms.replaced(index, with_casing(forms[index], wanted))
    return {"form": forms, "style": _STYLES[styles]}


def _usual_casings(words: Column, counts: WordCounts) -> Ints:
    """`MIXED` for an unknown word."""
    return USUAL_CASINGS[counts.usage(hash_uncased(words))]


def _styles(forms: Column, bounds: Ints, casings: Ints, first: Mask, counts: WordCounts) -> Array:
    """The style of each sentence."""

    def count(words: Mask) -> Array:
        return np.add.reduceat(words, bounds[:-1], dtype=np.int32)

    lower = casings == LOWER_CASE
    unusual = (casings == CAPITALISED) & ~first
    unusual[unusual] = _usual_casings(forms[unusual], counts) == LOWER_CASE
    n_lower, n_unusual = count(lower), count(unusual)
    against_title = lower & np.repeat(n_unusual > 0, np.diff(bounds))
    against_title[against_title] = is_long(forms[against_title])
    lacks_capital = first & lower  # which a word in a script without capitals does not
    capitalised = with_casing(forms[lacks_capital], np.full(lacks_capital.sum(), CAPITALISED))
    lacks_capital[lacks_capital] = casings_of(capitalised) != LOWER_CASE
    return np.select(
        [
            count(casings == CAPITALS) > 2 * n_lower,
            n_unusual > 2 * count(against_title),
            (n_lower == count(casings != NO_LETTERS)) & (count(lacks_capital) > 0),
        ],
        [_CAPITALS, _TITLE + np.minimum(n_unusual, 3) - 1, _LOWER],
        _PLAIN,
    )
