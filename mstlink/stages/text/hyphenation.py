"""Puts together the words that are hyphenated at the ends of wrapped lines."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from mstlink.corpora.arrays import Array, Ints
from mstlink.corpora.column import Column
from mstlink.corpora.text.normalisation import normalised
from mstlink.stages.text.known_words import KnownWords
from mstlink.stages.text.protected import Protected

# A hyphen, a soft one or U+2010, and then a line end inside a paragraph.
_BREAK = re.compile(rb"(-|\xc2\xad|\xe2\x80\x90)([ \t\r]*\v[ \t\r]*)")
_SOFT_HYPHEN = "\u00ad".encode()
_LETTERS = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f])*")
_CONTEXT_BYTES = 80
_RARER = 5  # binary digits, by which a whole word may be rarer than its rarer part


@dataclass(frozen=True, eq=False)
class Unhyphenated:
    text: bytes
    offsets: Array  # in `text`, of each place where a line end was taken out
    removed: Array  # the number of bytes that were taken out before each, and in all

    @classmethod
    def of(
        cls, text: bytes, known_words: KnownWords, protected: Protected | None
    ) -> Unhyphenated | None:
        """The line end always goes. So does the hyphen, if the whole is the likelier word."""
        if b"\v" not in text:
            return None
        breaks, parts = [], []
        for match in _BREAK.finditer(text):
            before = text[max(match.start() - _CONTEXT_BYTES, 0) : match.start()]
            after = text[match.end() : match.end() + _CONTEXT_BYTES]
            left = _letters(before.decode(errors="ignore")[::-1])[::-1]
            right = _letters(after.decode(errors="ignore"))
            if left and right:
                breaks.append(match)
                parts.append((left, right))
        if not breaks:
            return None
        words = Column.of(normalised(word) for a, b in parts for word in (a + b, a, b))
        frequencies = known_words.frequencies(words).reshape(-1, 3).tolist()
        pieces, removed = [], [0]
        end = 0
        for match, (left, right), counts in zip(breaks, parts, frequencies, strict=True):
            is_one = match[1] == _SOFT_HYPHEN or _is_one_word(left, right, *counts)
            if protected and match[1] != _SOFT_HYPHEN and protected.covers(f"{left}-{right}"):
                is_one = False
            start = match.start(1 if is_one else 2)
            pieces.append(text[end:start])
            end = match.end()
            removed.append(removed[-1] + end - start)
        offsets = np.cumsum(list(map(len, pieces)))
        return cls(b"".join([*pieces, text[end:]]), offsets, np.array(removed, np.int32))

    def restore(self, places: Ints) -> None:
        """Moves rows of a token's start, end and line back to the original text."""
        n_before = np.searchsorted(self.offsets, places[:, 0], "right")
        places[:, 0] += self.removed[n_before]
        places[:, 1] += self.removed[np.searchsorted(self.offsets, places[:, 1])]
        places[:, 2] += n_before


def _letters(text: str) -> str:
    match = _LETTERS.match(text)
    return match[0] if match else ""


def _is_one_word(left: str, right: str, of_whole: int, of_left: int, of_right: int) -> bool:
    """From the frequencies of the whole and its parts, each -1 if the word is unknown."""
    if right[0].isupper() != (left.isupper() and right.isupper()) or len(left) == 1:
        return False  # anti-American; x-ray
    if left.isupper() and right.islower():
        return False  # US-based
    of_parts = min(of_left, of_right)
    return of_parts < 0 or (of_whole >= 0 and of_whole + _RARER >= of_parts)
