"""The words that have composed vectors. A rarer word shares the row of its ending."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias, TypeVar

import numpy as np

from mstlink.corpora.arrays import Ints
from mstlink.corpora.text.normalisation import normalised
from mstlink.embeddings.forms import ROOT

if TYPE_CHECKING:
    from mstlink.embeddings.spool import Part

Ending: TypeAlias = tuple[str | bool, ...]
Key = TypeVar("Key")

ROOT_ROW, UNKNOWN_ROW, FIRST_ENDING = range(3)
_UNKNOWN = "<UNK>"
_ROWS_PER_ENDING = 40
_COUNTED_PER_ROW = 4  # words whose counts are held at once
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True, eq=False, repr=False)
class RowVocabulary:
    """The rows are the root, the unknown word, the endings, and the words, commonest first.

    A word is in lower case. An ending is written as one form that has it, and has no count.
    """

    forms: list[str]
    counts: list[int]
    first_word: int

    def __len__(self) -> int:
        return len(self.forms)

    @classmethod
    def count(cls, parts: Iterable[Part], max_rows: int, min_count: int) -> RowVocabulary:
        """Memory stays bounded, as the counts of the rarest words are dropped along the way."""
        words, endings = Counter[str](), Counter[Ending]()
        examples: dict[Ending, str] = {}
        for part in parts:
            forms = part.strings["forms"]
            counts = np.bincount(part.numbers["forms"], minlength=len(forms)).tolist()
            for form, count in zip(forms[1:], counts[1:], strict=True):  # 0 is the root
                word = lower_case(form)
                words[word] += count
                if count == 1:  # such words are the most like those that will have no row
                    ending = _ending_of(form, word)
                    endings[ending] += 1
                    examples.setdefault(ending, form)
            words = _pruned(words, _COUNTED_PER_ROW * max_rows)
            endings = _pruned(endings, max_rows)
            examples = {ending: examples[ending] for ending in endings}
        common_endings = endings.most_common(max_rows // _ROWS_PER_ENDING)
        forms = [ROOT, _UNKNOWN, *(examples[e] for e, n in common_endings if n >= min_count)]
        kept = {w: n for w, n in words.most_common(max_rows - len(forms)) if n >= min_count}
        return cls([*forms, *kept], [0] * len(forms) + list(kept.values()), len(forms))

    def rows(self, forms: Sequence[str]) -> Ints:
        rows = []
        for form in forms:
            word = lower_case(form)
            if form == ROOT:
                rows.append(ROOT_ROW)
            elif word in self._word_rows:
                rows.append(self._word_rows[word])
            else:
                rows.append(self._ending_rows.get(_ending_of(form, word), UNKNOWN_ROW))
        return np.array(rows, np.int32)

    @cached_property
    def _word_rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.forms) if row >= self.first_word}

    @cached_property
    def _ending_rows(self) -> dict[Ending, int]:
        examples = self.forms[FIRST_ENDING : self.first_word]
        endings = map(_ending_of, examples, map(lower_case, examples))
        return {ending: row for row, ending in enumerate(endings, FIRST_ENDING)}


def lower_case(form: str) -> str:
    """As the attribute `lower`, which takes one letter at a time and makes every digit 0."""
    if form.isascii() and form.isalpha():
        return form.lower()
    return _DIGIT.sub("0", _plain(form).replace("İ", "i").replace("Σ", "σ").lower())


def _plain(form: str) -> str:
    """A link's form has no escapes, so one in ASCII is normalised already."""
    return form if form.isascii() else normalised(form)


def _ending_of(form: str, word: str) -> Ending:
    """What the attributes `suffix2` and `casing` know of a form, whose lower case is `word`."""
    form = _plain(form)
    capitals = sum(map(str.isupper, form))
    letters = sum(map(str.isalpha, form))
    return word[-2:], form[:1].isupper(), capitals > 1, capitals == letters, "0" in word


def _pruned(counts: Counter[Key], limit: int) -> Counter[Key]:
    """The commonest half, if there are more than `limit`."""
    return Counter(dict(counts.most_common(limit // 2))) if len(counts) > limit else counts
