"""The words and regular expressions that a user keeps from being cut."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np

from mstlink.corpora.arrays import Array
from mstlink.corpora.errors import ArgumentTypeError, InputError
from mstlink.corpora.io.files import PathLike, name_of
from mstlink.corpora.io.lines import numbered_lines

Entries: TypeAlias = "PathLike | Sequence[str | re.Pattern[str]]"

_BETWEEN_SLASHES = re.compile(r"/(.+)/(i?)")
_FLAGS = {re.IGNORECASE: "i", re.ASCII: "a", re.VERBOSE: "x"}
# No match starts or ends inside a word, in a script that shows where its words end.
_IN_WORD = r"(?![\p{Han}\p{Hira}\p{Kana}\p{Thai}\p{Laoo}\p{Khmr}\p{Mymr}ー])\w"
_EDGE = rf"(?!(?<={_IN_WORD}){_IN_WORD})"


@dataclass(frozen=True)
class Protected:
    words: Sequence[str] = ()
    patterns: Sequence[str] = ()

    @classmethod
    def of(cls, entries: Entries | Protected) -> Protected:
        """From a file with an entry on each line, or from such entries. /.../ is a pattern."""
        if isinstance(entries, Protected):
            return entries
        lines: Iterable[tuple[int, object]]
        if isinstance(entries, str | os.PathLike):
            name, lines = name_of(entries), numbered_lines(entries)
        else:
            name, lines = "protect", enumerate(entries, 1)
        words, patterns = [], []
        for number, entry in lines:
            if isinstance(entry, re.Pattern) and isinstance(entry.pattern, str):
                flags = "".join(letter for flag, letter in _FLAGS.items() if entry.flags & flag)
                pattern = f"(?{flags}:{entry.pattern}{chr(10) * ('x' in flags)})"
            elif not isinstance(entry, str):
                raise ArgumentTypeError(f"protect has {entry!r}. Give strings or patterns.")
            elif match := _BETWEEN_SLASHES.fullmatch(entry.strip()):
                pattern = f"(?{match[2]}:{match[1]})"
            else:
                if "\t" in entry.strip():
                    raise InputError(
                        name, number, "this line has a tab", "Give one entry on a line"
                    )
                if entry.strip() and not entry.startswith("# "):
                    words.append(" ".join(unicodedata.normalize("NFC", entry).split()))
                continue
            _check(pattern, name, number)
            patterns.append(unicodedata.normalize("NFC", pattern))
        return cls(tuple(words), tuple(patterns))

    def __add__(self, other: Protected) -> Protected:
        words, patterns = [*self.words, *other.words], [*self.patterns, *other.patterns]
        return Protected(tuple(dict.fromkeys(words)), tuple(dict.fromkeys(patterns)))

    @cached_property
    def _expressions(self) -> list[Any]:
        return _compiled(tuple(self.words), tuple(self.patterns))

    def covers(self, token: str) -> bool:
        return any(expression.fullmatch(token) for expression in self._expressions)

    def spans(self, text: bytes) -> Array:
        """The start and end, in bytes, of each match in a text with a paragraph on each line.

        Of two matches that overlap, the earlier stays, or else the longer.
        """
        spans = []
        line_start = 0
        for line in text.split(b"\n"):
            paragraph = line.decode().replace("\v", " ")
            at, offset = 0, line_start
            for start, end in sorted(self._matches(paragraph), key=lambda s: (s[0], -s[1])):
                if start >= at:
                    first = offset + len(paragraph[at:start].encode())
                    at, offset = end, first + len(paragraph[start:end].encode())
                    spans.append((first, offset))
            line_start += len(line) + 1
        return np.array(spans, np.int32).reshape(-1, 2)

    def _matches(self, paragraph: str) -> Iterator[tuple[int, int]]:
        """Without any white space at their ends."""
        for expression in self._expressions:
            for match in expression.finditer(paragraph):
                if stripped := match[0].strip():
                    start = match.start() + match[0].index(stripped)
                    yield start, start + len(stripped)


@lru_cache(16)
def _compiled(words: tuple[str, ...], patterns: tuple[str, ...]) -> list[Any]:
    """Each pattern stands alone, so that its groups keep their numbers."""
    import regex

    spellings = {word.replace(*marks) for word in words for marks in ("'’", "’'")}
    phrases = sorted((word for word in spellings if " " in word), key=len, reverse=True)
    if phrases:
        choices = "|".join(r"\s+".join(map(re.escape, phrase.split())) for phrase in phrases)
        patterns += (f"(?:{choices})",)
    expressions = [regex.compile(f"{_EDGE}{pattern}{_EDGE}") for pattern in patterns]
    if spellings:
        expressions.append(regex.compile(rf"{_EDGE}\L<words>{_EDGE}", words=spellings))
    return expressions


def _check(pattern: str, name: str, line: int) -> None:
    import regex

    try:
        regex.compile(pattern)
    except regex.error as error:
        cause = f"this is not a regular expression ({str(error).partition(' at position')[0]})"
        raise InputError(name, line, cause, "Mend it, or write a word without slashes") from error
