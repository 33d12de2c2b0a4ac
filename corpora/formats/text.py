"""Plain text, whose lines are either paragraphs or wrapped to a width."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from mstlink.corpora.formats.conll import CONLLU
from mstlink.corpora.formats.documents import Documents
from mstlink.corpora.formats.format import Chunk, Format
from mstlink.corpora.io.lines import check_text, sample_of

_LINE_WRAP = re.compile(rb"(?<=\S)([ \t]*)\n(?=[ \t]*\S)")
_STOP = re.compile("[.?!。！？।؟]")
_CONTINUED_LINE = re.compile(r"[\w,][ \t]*\n[ \t]*[a-z]")


def _read_documents(chunk: Chunk) -> Documents:
    return Documents(
        text=chunk.data,
        starts=np.zeros(1, np.int32),
        headings=[""],
        first_line=chunk.first_line,
        first_character=chunk.first_character,
    )


TEXT = Format(
    name="text",
    recognises=lambda sample: True,
    read_documents=_read_documents,
    written_as=CONLLU,
    by_lines=True,
    running_text=True,
)


def text_chunk(text: str, origin: Chunk) -> Chunk:
    """A string as a chunk of text, in which every character keeps its offset."""
    if text.startswith("\ufeff"):
        text = " " + text[1:]
    plain = text.replace("\r\n", " \n").replace("\r", "\n")
    data = paragraph_lines(plain.encode(errors="surrogatepass"), origin.options.newlines)
    check_text(data, origin.path, origin.first_line, wrapped=True)
    return replace(origin, data=data + b"\n", format=TEXT)


def paragraph_lines(text: bytes, newlines: str) -> bytes:
    """The same length of text, with a line for each paragraph.

    A line end inside a paragraph becomes a vertical tab, which is a space to the tokenizer and
    still counts as a line.
    """
    text = text.replace(b"\v", b" ")
    return _LINE_WRAP.sub(b"\\1\v", text) if newlines_of(text, newlines) == "space" else text


def newlines_of(text: bytes, newlines: str) -> str:
    """`break` or `space`: as given or, for `auto`, as detected from the text."""
    if newlines != "auto":
        return newlines
    return "space" if b"\n" in text and is_wrapped(sample_of(text)) else "break"


def newlines_doubt(text: bytes) -> str:
    """A warning, if the text gives reason to doubt what `auto` makes of its line ends."""
    if b"\n" not in text:
        return ""
    sample = sample_of(text)
    n_lines = sum(bool(line.strip()) for line in sample.split("\n"))
    has_stops = 8 * len(_STOP.findall(sample)) >= n_lines
    if is_wrapped(sample):
        if not has_stops:
            return (
                "its lines look wrapped, so they are joined. Pass --newlines break if each line "
                "ends a sentence, or --newlines space if not."
            )
    elif has_stops and 3 * len(_CONTINUED_LINE.findall(sample)) > max(n_lines, 3):
        return (
            "each line end is taken to end a sentence. Pass --newlines space if the lines are "
            "wrapped, or --newlines break if not."
        )
    return ""


def is_wrapped(sample: str) -> bool:
    """Whether prose is broken into lines of a set width, so that a line end is only a space."""
    lines = [line.strip() for line in sample.split("\n")]
    joins = [(line, following) for line, following in pairwise(lines) if line and following]
    width = max(map(len, lines))
    inside_sentences = sum(
        len(line) > 0.6 * width and (line[-1].isalnum() or line[-1] == ",") for line, _ in joins
    )
    continued = any(following[0].islower() or not following[0].isascii() for _, following in joins)
    return 30 <= width <= 132 and continued and 2 * inside_sentences >= len(joins)
