"""The > marks with which an email quotes another."""

import re

from mstlink.corpora.formats.spacing import QUOTE_MARKS, is_blank

_MARKS = re.compile(QUOTE_MARKS.pattern.encode(), re.MULTILINE)
_NO_QUOTE = re.compile(rb"[=<:_()]|\.<| ?[$.-]?\d")  # a comparison, an arrow or an emoticon


def unquoted(text: bytes, newlines: str) -> tuple[bytes, list[int]]:
    """The text with spaces for the marks, and how deeply each line is quoted, if any is.

    Only wrapped lines are judged by their neighbours, since other text may be cut at any line.
    """
    if b">" not in text or not _MARKS.search(text):
        return text, []
    lines = text.split(b"\n")
    matches = list(map(_MARKS.match, lines))
    has_words = [
        match is not None and not is_blank(line.decode(errors="replace"))
        for line, match in zip(lines, matches, strict=True)
    ]
    depths = [0] * len(lines)
    for number, (line, match) in enumerate(zip(lines, matches, strict=True)):
        if match is None or (newlines == "sentence" and has_words[number]):
            continue
        is_among_quotes = (
            newlines != "break" and sum(has_words[max(number - 1, 0) : number + 2]) > 1
        )
        if is_among_quotes or not _NO_QUOTE.match(line, match.end()):
            depths[number] = match[0].count(b">")
            lines[number] = b" " * match.end() + line[match.end() :]
    return b"\n".join(lines), depths
