"""The text as the tokenizer reads it, and the way back to the user's own characters.

Beyond the normalised spelling that every stage reads, one character stands for each class of
symbols. A treebank has few of them, and what it teaches of one then holds for all.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

import numpy as np

from mstlink.corpora.arrays import Array, Ints
from mstlink.corpora.text.normalisation import ESCAPES, normalised_characters

CURRENCY, EMOJI, FOOTNOTE = "$", "☺", "†"
_PICTOGRAPH = re.compile(
    "[\u2190-\u21ff\u2300-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]"
)
_SKIN_TONES = range(0x1F3FB, 0x1F400)
_KEYCAP, _ACCENT = "\u20e3", "\u0301"  # one is read as the other, before which no token starts
_JOINER = 0x200D
_FLAG_LETTERS = range(0x1F1E6, 0x1F200)  # a flag is two of them
_ESCAPE = re.compile("|".join(map(re.escape, ESCAPES)).encode())
_NO_REPLACEMENT = np.zeros((1, 2), int)


@dataclass(frozen=True, eq=False)
class NormalisedText:
    data: bytes
    # The start and the end of each replacement, in `data` and in the original. Both begin with an
    # empty one at 0, so that every offset comes after some replacement.
    replacements: Array
    originals: Array

    @classmethod
    def of(cls, text: bytes) -> NormalisedText:
        """`text` is composed (NFC). White space stays as it is."""
        edits = [(*match.span(), ESCAPES[match[0].decode()]) for match in _ESCAPE.finditer(text)]
        if not text.isascii():
            edits = sorted(edits + _character_edits(text))
        if not edits:
            return cls.unchanged(text)
        pieces, originals = [], [(0, 0)]
        for start, end, replacement in edits:
            pieces += [text[originals[-1][1] : start], replacement.encode()]
            originals.append((start, end))
        bounds = np.cumsum([0, 0, *map(len, pieces)])
        data = b"".join([*pieces, text[originals[-1][1] :]])
        return cls(data, bounds.reshape(-1, 2), np.array(originals))

    @classmethod
    def unchanged(cls, text: bytes) -> NormalisedText:
        return cls(text, _NO_REPLACEMENT, _NO_REPLACEMENT)

    def read_spans(self, spans: Array) -> Array:
        """From offsets in the original to those in `data`."""
        shifts = (self.replacements - self.originals)[:, 1]
        moved: Array = spans + shifts[np.searchsorted(self.originals[:, 1], spans, "right") - 1]
        return moved

    def original_spans(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """Of tokens. An invisible character joins the token before it, or else the one after."""
        shifts = (self.originals - self.replacements)[:, 1].astype(np.int32)
        original_ends = ends + shifts[np.searchsorted(self.replacements[:, 1], ends, "right") - 1]
        # The last replacement before each start, and not counting an empty one at the start.
        before = np.searchsorted(self.replacements.sum(axis=1), 2 * starts) - 1
        original_starts = starts + shifts[np.maximum(before, 0)]
        original_starts[1:] = np.maximum(original_starts[1:], original_ends[:-1])
        return original_starts, original_ends


def _character_edits(text: bytes) -> list[tuple[int, int, str]]:
    """The start and end, in bytes, of each character that is replaced, and its replacement."""
    values = np.frombuffer(text, np.uint8)
    starts = np.flatnonzero(values >= 0xC0)
    codes = np.frombuffer(values[values >= 0x80].tobytes().decode().encode("utf-32-le"), "<u4")
    distinct, numbers = np.unique(codes, return_inverse=True)
    changes = np.array([_replacement(code) is not None for code in distinct.tolist()])[numbers]
    edits: list[tuple[int, int, str]] = []
    in_emoji, previous, previous_end = False, 0, -1
    for start, code in zip(starts[changes].tolist(), codes[changes].tolist(), strict=True):
        replacement = _replacement(code) or ""
        in_emoji = in_emoji and start == previous_end
        ends_flag = code in _FLAG_LETTERS and previous in _FLAG_LETTERS
        if in_emoji and (previous == _JOINER or code in _SKIN_TONES or ends_flag):
            replacement, previous = "", 0
        else:
            in_emoji = replacement == EMOJI or (in_emoji and not replacement)
            previous = code
        previous_end = start + len(chr(code).encode())
        edits.append((start, previous_end, replacement))
    return edits


@lru_cache(1 << 16)
def _replacement(code: int) -> str | None:
    character = chr(code)
    if character.isspace():
        return None
    if character == _KEYCAP:
        return _ACCENT
    if unicodedata.category(character) == "Sc":
        return CURRENCY
    is_raised = unicodedata.decomposition(character).startswith("<super>")
    if character == "‡" or (is_raised and not character.isalpha()):
        return FOOTNOTE
    plain = normalised_characters(character)
    if plain == character:
        return EMOJI if _PICTOGRAPH.match(character) else None
    is_unit = unicodedata.category(character) == "So" and plain.isalnum()  # such as ㎞
    return None if is_unit or plain.startswith(" ") else plain.replace(" ", "")


@lru_cache(1 << 16)
def as_read(form: str) -> str:
    """A token as the tokenizer would read it. One of only invisible characters stays as it is."""
    if form.isascii() and form.isalnum():
        return form
    composed = unicodedata.normalize("NFC", form)
    return NormalisedText.of(composed.encode()).data.decode() or composed


@lru_cache(1 << 16)
def as_typed(words: str, form: str) -> str:
    """The words of a multiword token, in the characters and the case that its `form` has."""
    if form.isupper():
        words = "".join(letter.upper()[0] for letter in words)
    # The user's characters for each character that was read. Of a ligature, the first has it all.
    read, typed = "", [""]
    for character in form:
        plain = _replacement(ord(character))
        plain = "" if unicodedata.combining(character) else character if plain is None else plain
        read += plain
        typed += [character, *[""] * (len(plain) - 1)] if plain else [typed.pop() + character]
    leading, *typed = typed
    pieces = list(words)
    matcher = SequenceMatcher(a=_folded(read), b=_folded(words), autojunk=False)
    for start, word_start, size in matcher.get_matching_blocks():
        pieces[word_start : word_start + size] = typed[start : start + size]
    result = leading + "".join(pieces)
    return result if all(result.split("\t")) else words


def _folded(text: str) -> str:
    """In lower case and without accents, with a character for each character."""
    return "".join(unicodedata.normalize("NFD", letter.lower())[0] for letter in text)
