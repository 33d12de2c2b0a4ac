"""Tells the lines that have tokens from those that are blank."""

import re

from mstlink.corpora.io.lines import with_padded_lf
from mstlink.corpora.text.normalisation import INVISIBLE

QUOTE_MARKS = re.compile(r"^[ \t]{0,3}>(?:[ \t]{0,3}>)*")  # of an email


def is_blank(line: str) -> bool:
    """Whether a line has no token."""
    line = QUOTE_MARKS.sub("", line, count=1) if ">" in line[:4] else line
    return not (line if line.isascii() else INVISIBLE.sub("", line)).strip()


def text_length(lines: bytes) -> int:
    """The length of whole lines without the blank ones at their end."""
    lines = with_padded_lf(lines)
    end = len(lines)
    while end:
        start = lines.rfind(b"\n", 0, end - 1) + 1
        if not is_blank(lines[start:end].decode(errors="replace")):
            break
        end = start
    return end
