"""Gives the words of a sentence in capitals, Title Case or lower case their usual casing."""

from typing import NamedTuple

import numpy as np

from mstlink.corpora.arrays import Array, Ints, Mask, bounds_of, run_indices
from mstlink.corpora.column import Column
from mstlink.kernels.text.casing import (
    CAPITALISED,
    CAPITALS,
    LOWER_CASE,
    MIXED,
    NO_LETTERS,
    casings_of,
    recase,
)
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.text.word_counts import USUAL_CASINGS, WordCounts

# A title's number says how many of its capitalised words are usually in lower case.
_STYLES = Column.of(["plain", "lower", "capitals", "title1", "title2", "title3"])
_PLAIN, _LOWER, _CAPITALS, _TITLE = range(4)
PLAIN = _STYLES.hashes()[_PLAIN]  # as the attribute `style` has it
_SHORT_LENGTHS = Attributes({"form": Column.of(["a", "an", "the"])}, bounds_of([3]))["length"]


class Copies(NamedTuple):
    """A treebank's sentences, followed by copies of some that are typed in another style."""

    words: Attributes
    origins: Ints  # for each word, its index in the treebank


def with_casing(words: Column, casings: Array) -> Column:
    data, bounds = recase(words, np.ascontiguousarray(casings, np.int32))
    return Column(data, bounds[:-1], bounds[1:])


def is_long(words: Attributes) -> Mask:
    """Title Case may leave a word in lower case if it has up to three characters."""
    return ~np.isin(words["length"], _SHORT_LENGTHS)


def first_words(casings: Ints, bounds: Ints) -> Mask:
    """Marks the first word with a letter in each sentence."""
    lettered = np.flatnonzero(casings != NO_LETTERS)
    first = np.zeros(len(casings), bool)
    first[lettered[np.diff(run_indices(bounds)[lettered], prepend=-1) > 0]] = True
    return first


def recased(forms: Column, bounds: Ints, counts: WordCounts) -> dict[str, Column]:
    """The columns `form`, as a plain sentence would have it, and `style`, as it was typed."""
    casings = casings_of(forms)
    first = first_words(casings, bounds)
    words = Attributes({"form": forms}, bounds)
    usual = USUAL_CASINGS[counts.usage(words["uncased"])]
    sentences = run_indices(bounds)

    def count(words: Mask) -> Array:
        return np.bincount(sentences[words], minlength=len(bounds) - 1)

    lower = casings == LOWER_CASE
    unusual = count((casings == CAPITALISED) & (usual == LOWER_CASE) & ~first)
    lacks_capital = first.copy()  # which a word in a script without capitals does not
    capitalised = with_casing(forms[first], np.full(first.sum(), CAPITALISED))
    lacks_capital[first] = casings_of(capitalised) != casings[first]
    styles = np.select(
        [
            count(casings == CAPITALS) > 2 * count(lower),
            unusual > 2 * count(lower & is_long(words)),
            (count(lower) == count(casings != NO_LETTERS)) & (count(lacks_capital) > 0),
        ],
        [_CAPITALS, _TITLE + np.minimum(unusual, 3) - 1, _LOWER],
        _PLAIN,
    )[sentences]
    wanted = np.where((styles == _CAPITALS) & (usual == MIXED), CAPITALISED, usual)
    wanted[first & (wanted != CAPITALS)] = CAPITALISED
    changes = np.select(
        [styles == _CAPITALS, styles >= _TITLE, styles == _LOWER],
        [casings == CAPITALS, casings == CAPITALISED, lower],
        False,
    )
    if changes.any():
        forms = with_casing(forms, np.where(changes, wanted, MIXED))
    return {"form": forms, "style": _STYLES[styles]}
