"""Tells the line ends that only wrap a paragraph from those that end a heading or a list's item.

A line is wrapped if it is full: the next line's first word would hardly have fitted on it. The
lines of a list may be full by chance, so a run of full lines must also read as prose. A line
that ends in the middle of a word is always wrapped. Nothing beyond a blank line is looked at, so a
text may be cut there.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

_MIN_WIDTH, _MAX_WIDTH = 30, 132
_WIDE = 50  # few lists have items as long as this
_NEIGHBOURS = 3  # on each side of a line, whose longest gives the width
_FULL = 0.8  # of the width, since letters differ in width and a wrapped line may have been edited
_MIN_WRAPS = 0.2  # the share of a wrapped text's line ends that fall inside a sentence
_LIST_MARKER = re.compile(r"(?:[-*+•‣▪►●◦]|\(?(?:\d{1,2}(?:\.\d+)*|[^\W\d])[.)]|\[\d+\])\s")
_FINAL_STOP = re.compile(r"""[.?!:…。！？।؟]["'”’»)\]]*(?:\[\w+\])*$""")
_HYPHENATED = re.compile(r"[^\W\d_][-‐\u00ad]$")
_INNER_STOP = re.compile(r"\w[.?!,] |[。，、]")


def is_wrapped(lines: Sequence[str]) -> bool:
    """Whether enough of these stripped lines are wrapped in mid-sentence."""
    n_ends = sum(bool(line and following) for line, following in pairwise(lines))
    wrapped = [line for line, wraps in zip(lines, wraps_of(lines), strict=True) if wraps]
    n_inside = sum(line[-1].isalnum() or line[-1] in ",-‐\u00ad" for line in wrapped)
    return n_inside > 0 and n_inside >= _MIN_WRAPS * n_ends


def wraps_of(lines: Sequence[str]) -> list[bool]:
    """For each stripped line, whether its paragraph goes on in the next."""
    wraps = [False] * len(lines)
    start = 0
    for end, line in enumerate([*lines, ""]):
        if not line:
            wraps[start:end] = _wraps_in_block(lines[start:end])
            start = end + 1
    return wraps


def _wraps_in_block(lines: Sequence[str]) -> list[bool]:
    if len(lines) < 2:
        return [False] * len(lines)
    # A URL overflows the width, and an unwrapped paragraph says nothing of it.
    lengths = [0 if len(line) > _MAX_WIDTH or _is_url(line) else len(line) for line in lines]
    wraps = [False] * len(lines)
    start = 0
    for at, line in enumerate(lines):
        width = max(lengths[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1])
        following = lines[at + 1] if at + 1 < len(lines) else ""
        is_full = _FULL * width <= _length_with_next_word(line, following)
        may_wrap = following and width >= _MIN_WIDTH and len(line) <= _MAX_WIDTH
        if not (may_wrap and is_full) or _LIST_MARKER.match(following):
            if at > start and _is_prose(lines[start : at + 1], max(lengths[start : at + 1])):
                wraps[start:at] = [True] * (at - start)
            start = at + 1
    for at, (line, following) in enumerate(pairwise(lines)):
        if _HYPHENATED.search(line[-3:]) and following[0].islower():
            wraps[at] = True
    return wraps


def _is_url(line: str) -> bool:
    return " " not in line and "/" in line


def _length_with_next_word(line: str, following: str) -> int:
    return len(line) + 1 + len(following.partition(" ")[0])


def _is_prose(lines: Sequence[str], width: int) -> bool:
    """Whether full lines, and the one after them, are a paragraph rather than a list."""
    n_capitalised = sum(line[0].isupper() for line in lines[1:])
    all_capitalised = n_capitalised == len(lines) - 1 and not lines[0].isupper()
    if all_capitalised and (width < _WIDE or len(lines) > 3):
        return False
    if _FINAL_STOP.search(lines[-1]):
        return width >= _WIDE or not lines[0][0].islower() or len(lines) > 4
    if not lines[0][0].islower() and any(map(_INNER_STOP.search, lines)):
        return not all_capitalised
    # With no punctuation, only a margin that is kept exactly shows a paragraph.
    lengths = map(_length_with_next_word, lines, lines[1:])
    return width >= _WIDE + 10 and len(lines) > 3 and min(lengths) > width
